// Built-in names, beside kernels that have the same ones.
//> tune BLOCKS = sm_count
//> buffer short six[2][3][1][2][2][5] = index(1) * 100 + index(5) + 10 * index(4)
//> buffer long long sizes[size(six, 5)]
//> let whole = size(six)
//> launch size<<<1, 1>>>(sizes, whole, size(six, 1), sm_count - BLOCKS)
//> launch index<<<1, whole>>>(six)
//> expect sizes = i == 0 ? 120 : i == 1 ? 3 : 0
//> expect six = i / 20 % 3 * 100 + i % 10 / 5 * 10 + col + size(sizes)
__global__ void size(long long* out, int whole, int second, int none) {
  for (int i = 0; i < 5; ++i) out[i] = i == 0 ? whole : i == 1 ? second : none;
}
__global__ void index(short* six) { six[threadIdx.x] += 5; }
