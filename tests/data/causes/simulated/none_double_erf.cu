// First cause: none
// The library converts to float inside erf, but the data is double.
//> let n = simulated ? 16384 : 1<<24
//> buffer double x[n] = uniform(1,2)
//> buffer double y[n]
//> variant pw
//> launch k<<<n/256,256>>>(x,y)
__global__ void k(const double*x,double*y){int i=blockIdx.x*256+threadIdx.x;
 y[i]=erf(x[i]);}
