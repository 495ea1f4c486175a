// First cause: none
// A cache absorbs the stride, whatever other buffers there are.
//> let n = simulated ? 16384 : 1<<26
//> buffer float x[3*n] = uniform(0,1)
//> buffer float y[n]
//> buffer float unused[8*n] = 0
//> launch k<<<n/256,256>>>((const float3*)x,y)
__global__ void k(const float3*p,float*y){int i=blockIdx.x*256+threadIdx.x;
 float3 v=p[i];
 y[i]=v.x*v.x+v.y*v.y+v.z*v.z;}
