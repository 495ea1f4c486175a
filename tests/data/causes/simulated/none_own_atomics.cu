// First cause: none
// Each thread updates only its own element.
//> let n = simulated ? 16384 : 1<<26
//> buffer float x[n] = uniform(0,1)
//> buffer float y[n] = 0
//> launch k<<<n/256,256>>>(x,y)
__global__ void k(const float*x,float*y){int i=blockIdx.x*256+threadIdx.x;
 atomicAdd(&y[i],x[i]*.5f); atomicAdd(&y[i],x[i]*.25f);}
