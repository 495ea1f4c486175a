// First cause: atomics
// One global address, from blocks of one warp.
//> let n = simulated ? 16384 : 1<<26
//> buffer float x[n] = uniform(0,1)
//> buffer float o[1] = 0
//> launch h<<<n/32,32>>>(x,o)
__global__ void h(const float*x,float*o){ atomicAdd(o,x[blockIdx.x*32+threadIdx.x]); } // guilty
