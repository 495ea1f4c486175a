// tex1Dfetch reads a buffer of any shape as one row, and gives 0 beyond its end.
//> buffer short2 a[2][3][4] = {short(i), short(-i)}
//> buffer int b[32]
//> texture flat = a
//> launch fetch<<<1, 32>>>(flat, b)
//> expect b = i < 24 ? 2 * i : 0
__global__ void fetch(cudaTextureObject_t flat, int* b) {
  const short2 pair = tex1Dfetch<short2>(flat, threadIdx.x);
  b[threadIdx.x] = pair.x - pair.y;
}
