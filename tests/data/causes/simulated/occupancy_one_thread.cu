// First cause: occupancy, at the launch
// One thread does all the work.
//> let n = simulated ? 16384 : 1<<26
//> buffer float x[n] = uniform(0,1)
//> buffer float y[1]
//> launch k<<<1,1>>>(x,y,n)
__global__ void k(const float*x,float*y,int n){float s=0; for(int i=0;i<n;i++) s+=x[i]; *y=s;}
