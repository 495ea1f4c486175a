// First cause: none
// A few of its atomics collide, by chance.
//> let n = simulated ? 65536 : 1<<28
//> buffer unsigned char x[n] = randint(0,256)
//> buffer unsigned h[256] = 0
//> launch s<<<n/16384,256>>>((const uchar4*)x,h,n/4)
__global__ void s(const uchar4*x,unsigned*h,int n){ __shared__ unsigned b[256]; b[threadIdx.x]=0; __syncthreads();
 for(int i=blockIdx.x*256+threadIdx.x;i<n;i+=gridDim.x*256){ uchar4 v=x[i];
  atomicAdd(&b[v.x],1);atomicAdd(&b[v.y],1);atomicAdd(&b[v.z],1);atomicAdd(&b[v.w],1);}
 __syncthreads();
 atomicAdd(&h[threadIdx.x],b[threadIdx.x]); }
