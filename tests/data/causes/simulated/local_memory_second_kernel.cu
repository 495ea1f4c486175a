// First cause: local_memory
// The smaller launch spills.
//> let n = simulated ? 16384 : 1<<26
//> buffer float x[n] = uniform(0,1)
//> buffer float y[n]
//> launch big<<<n/256,256>>>(x,y)
//> launch loc<<<n/1024,256>>>(x,y,5)
__global__ void big(const float*x,float*y){int i=blockIdx.x*256+threadIdx.x; y[i]=x[i];}
__global__ void __launch_bounds__(1024,2) loc(const float*x,float*y,int m){int i=blockIdx.x*256+threadIdx.x; float v[64]; // guilty
#pragma unroll
 for(int j=0;j<64;j++) v[j]=x[(i+j*32)%4096];
#pragma unroll 1
 for(int t=0;t<m;t++){
#pragma unroll
  for(int j=0;j<64;j++) v[j]=v[j]*v[(j+7)%64]*.5f+.1f; }
 float s=0;
#pragma unroll
 for(int j=0;j<64;j++) s+=v[j];
 y[i]=s;}
