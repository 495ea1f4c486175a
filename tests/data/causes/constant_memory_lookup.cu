// First cause: constant_memory
// Each lane looks its own value up in a table in constant memory.
//> let n = simulated ? 1024 : 1 << 22
//> buffer unsigned x[n] = i * 2654435761LL % 4294967291LL
//> fill table = i * 7 + 3
//> scratch x
//> launch substitute<<<n / 256, 256>>>(x)
__constant__ unsigned table[256];
__global__ void substitute(unsigned* x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned h = x[i];
  for (int round = 0; round < 8; ++round)
    h = (h >> 3) ^ table[h & 255]; // guilty
  x[i] = h;
}
