// Each kind of memory, and each width of access.

#include "corpus.cuh"

__constant__ int primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
__device__ const char text[] = "simulated";
__device__ short grid[3][2] = {{-1, 2}, {-3, 4}, {-5, 6}};
__device__ short* middle = grid[1];
__device__ unsigned scratch[512];

struct Padded { char tag; double value; short count; };

__device__ __noinline__ unsigned through(const unsigned* p) { return *p + 1; }

KERNEL(vector_add) { out[I] = bits(R(I) + R(I + 512)); }

KERNEL(grid_stride) {
  for (int i = I; i < 4001; i += gridDim.x * blockDim.x) out[i] = bits(2.5f * R(i) + R(4095 - i));
}

KERNEL_3D(indices) {
  int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[block * 60 + thread] = __ballot_sync(thread < 32 ? ALL : ALL >> 4, threadIdx.y == blockIdx.y) + gridDim.z;
}

KERNEL(narrow_accesses) {
  const signed char* bytes = (const signed char*)in;
  ((short*)out)[I] = bytes[I * 3] * ((const unsigned short*)in)[I];
  ((char*)out)[2048 + I] = ((const short*)in)[I] >> 9;
}

KERNEL(vector_accesses) {
  uint4 v = ((const uint4*)in)[I];
  float2 f = ((const float2*)in->reals)[I];
  uchar4 c = ((const uchar4*)in)[I];
  ((uint4*)out)[I] = make_uint4(v.w, v.z + c.x, v.y + c.w, v.x ^ bits(f.x * f.y));
  ((double2*)(out + 2048))[I] = make_double2(f.x, f.y);
}

KERNEL(cache_hints) {
  __stcs(out + I, __ldg(&W(I)) + __ldcg(&W(I + 1)) + __ldcs(&W(I + 2)) + __ldca(&W(I + 3)));
}

KERNEL(module_variables) {
  scratch[I] += W(I);
  out[I] = primes[W(I) % 8] * text[I % 10] + middle[I % 4 - 2] + scratch[I];
}

KERNEL(local_array_sort) {
  unsigned a[12];
  for (int k = 0; k < 12; ++k) a[k] = W(I * 7 + k);
  for (int k = 1; k < 12; ++k)
    for (int j = k; j > 0 && a[j - 1] > a[j]; --j) {
      unsigned moved = a[j];
      a[j] = a[j - 1];
      a[j - 1] = moved;
    }
  out[I] = a[W(I) % 12];
}

KERNEL(generic_addresses) {
  __shared__ unsigned shared[128];
  unsigned local = I * 3;
  shared[T] = W(I) / 2;
  const unsigned* places[] = {&local, &shared[T], &W(I), (const unsigned*)&primes[T % 8]};
  const unsigned* p = places[W(I) % 4];
  out[I] = through(p) + 2 * __isShared(p) + 4 * __isLocal(p);
}

KERNEL(padded_structs) {
  __shared__ Padded cells[128];
  Padded own;
  own.tag = T, own.value = R(I), own.count = W(I);
  cells[T] = own;
  __syncthreads();
  Padded other = cells[127 - T];
  out[I] = other.tag + bits(other.value) + other.count;
}

KERNEL(dynamic_shared_reverse) {
  extern __shared__ unsigned dynamic[];
  __shared__ unsigned fixed[128];
  for (int k = T; k < 1024; k += 128) dynamic[k] = W(k + blockIdx.x);
  fixed[T] = T;
  __syncthreads();
  out[I] = dynamic[1023 - 8 * T] + fixed[T ^ 77];
}

KERNEL(byte_copies) {
  unsigned char local[23];
  memset(local, T, sizeof local);
  memcpy(local + W(I) % 5, (const char*)in + I, W(I + 1) % 17);
  unsigned hash = 0;
  for (unsigned char byte : local) hash = hash * 33 + byte;
  out[I] = hash;
}

KERNEL(counted_transpose) {
  __shared__ unsigned tile[32][33];
  int x = LANE, r = blockIdx.x / 2 * 32, c = blockIdx.x % 2 * 32;
  for (int y = T / 32; y < 32; y += 4) tile[y][x] = W((r + y) * 64 + c + x);
  __syncthreads();
  for (int y = T / 32; y < 32; y += 4) out[(c + y) * 64 + r + x] = tile[x][y];
}

KERNEL(tiled_product) {
  __shared__ float a[8][16], b[16][16];
  int row = T / 16, col = T % 16;
  float sum = 0;
  for (int start = 0; start < 64; start += 16) {
    a[row][col] = R((blockIdx.x * 8 + row) * 64 + start + col);
    for (int k = row; k < 16; k += 8) b[k][col] = R(2048 + (start + k) * 16 + col);
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += a[row][k] * b[k][col];
    __syncthreads();
  }
  out[I] = bits(sum);
}

KERNEL(counted_stencil) {
  __shared__ int window[128 + 6];
  for (int k = T; k < 134; k += 128) {
    int at = blockIdx.x * 128 + k - 3;
    window[k] = at < 0 ? 0 : W(at) >> 8;
  }
  __syncthreads();
  for (int k = 0; k < 7; ++k) out[I] += window[T + k] * (k - 3);
}

KERNEL(counted_sparse_rows) {
  float sum = 0;
  for (unsigned k = 0; k < W(I) % 9; ++k) sum += R(I + k) * R(W(I * 5 + k) % 4096);
  out[I] = bits(sum);
}
