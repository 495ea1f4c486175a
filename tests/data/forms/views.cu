// Textures, surfaces and pointers take turns on the same memory, across swaps.
//> buffer float a[5][7] = i
//> buffer float b[5][7]
//> buffer int table[40] = 3 * i
//> texture from = a, point, border
//> surface to = b
//> texture other = b, point, border
//> texture fetched = table
//> buffer float seen[5][7] = tex2D<float>(from, col + 1.5f, row + 0.5f)
//> variant buffers swap
//> repeat 3
//>   launch shift<<<5, 7>>>(from, to, fetched)
//>   launch twice<<<5, 7>>>(b)
//>   launch count<<<1, 40>>>(table)
//>   swap a, b
//> end
//> variant in a graph
//> graph
//> repeat 3
//>   launch shift<<<5, 7>>>(from, to, fetched)
//>   swap a, b
//>   launch twice<<<5, 7>>>(a)
//>   launch count<<<1, 40>>>(table)
//> end
//> scratch b, table
//> expect a = 2 * ((col < 6 ? 2 * ((col < 5 ? 2 * (a[i + (col < 4 ? 3 : 0)] * (col < 4) + 3) : 0) + 4) : 0) + 5)
//> expect seen = col < 6 ? i + 1 : 0
__global__ void shift(cudaTextureObject_t from, cudaSurfaceObject_t to, cudaTextureObject_t fetched) {
  const float value = tex2D<float>(from, threadIdx.x + 1.5f, blockIdx.x + 0.5f);
  surf2Dwrite(value + tex1Dfetch<int>(fetched, 1), to, 4 * threadIdx.x, blockIdx.x);
}
__global__ void twice(float* x) { x[blockIdx.x * 7 + threadIdx.x] *= 2; }
__global__ void count(int* table) { ++table[threadIdx.x]; }
