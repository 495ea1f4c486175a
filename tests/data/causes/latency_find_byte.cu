// First cause: latency
// The early exit leaves each thread one byte in flight at a time, too little to fill the memory system.
//> let blocks = simulated ? 2 : 1056
//> let n = blocks * 256 * (simulated ? 128 : 768)
//> buffer unsigned char text[n] = randint(32, 127)
//> buffer int first[blocks * 256]
//> scratch first
//> launch find_byte<<<blocks, 256>>>(text, first, n, 0)
__global__ void find_byte(const unsigned char* text, int* first, int n, int wanted) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = gridDim.x * blockDim.x;
  int i = t;
  while (i < n) {
    int c = text[i]; // guilty
    if (c == wanted) break;
    i += stride;
  }
  first[t] = min(i, n);
}
