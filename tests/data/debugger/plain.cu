// Kernels such as a course has.
// The test compares what SHOW prints in the optimised run with what the debugger shows on that line.
// Numbers are exact in their types, so that fusing a product changes none.
//> buffer int in[256] = (i * 37 + 11) % 23 - 5
//> buffer float out[256] = 0
//> variant indices
//> launch indices<<<2, 40>>>(in, out)
//> variant guarded
//> launch guarded<<<1, 32>>>(in, out)
//> variant bothBranches
//> launch bothBranches<<<1, 32>>>(in, out)
//> variant nestedBranches
//> launch nestedBranches<<<1, 32>>>(in, out)
//> variant sums
//> launch sums<<<1, 32>>>(in, out)
//> variant nestedLoops
//> launch nestedLoops<<<1, 32>>>(in, out)
//> variant gridStride
//> launch gridStride<<<1, 32>>>(in, out)
//> variant collatz
//> launch collatz<<<1, 32>>>(in, out)
//> variant swaps
//> launch swaps<<<1, 32>>>(in, out)
//> variant inlinedCalls
//> launch inlinedCalls<<<1, 32>>>(in, out)
//> variant nestedCalls
//> launch nestedCalls<<<1, 32>>>(in, out)
//> variant structs
//> launch structs<<<1, 32>>>(in, out)
//> variant vectors
//> launch vectors<<<1, 32>>>(in, out)
//> variant localArrays
//> launch localArrays<<<1, 32>>>(in, out)
//> variant pointers
//> launch pointers<<<1, 32>>>(in, out)
//> variant transposed
//> launch transposed<<<1, dim3(8, 8)>>>(in, out)
//> variant tiledProduct
//> launch tiledProduct<<<dim3(2, 2), dim3(4, 4)>>>(in, out)
//> variant treeSum
//> launch treeSum<<<1, 64, 256>>>(in, out)
//> variant shuffles
//> launch shuffles<<<1, 32>>>(in, out)
//> variant histogram
//> launch histogram<<<1, 48>>>(in, out)
//> variant constants
//> launch constants<<<1, 32>>>(in, out)
//> variant widths
//> launch widths<<<1, 32>>>(in, out)

#define SHOW(e)                                                                      \
  printf("%d|%d|%d|%s|%.17g\n", blockIdx.y * gridDim.x + blockIdx.x,                 \
         (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, __LINE__, #e, \
         (double)(e))

struct Particle {
  float2 place;
  int ids[3];
  bool alive;
};

__constant__ float weights[3] = {0.25f, 0.5f, 0.25f};
__device__ int table[4] = {7, 11, 13, 17};

__device__ __forceinline__ int twice(int v) {
  int doubled = v * 2;
  SHOW(v); SHOW(doubled);
  return doubled;
}

__device__ __forceinline__ int fourTimes(int v) {
  int half = twice(v);
  SHOW(v); SHOW(half);
  return twice(half);
}

__device__ __noinline__ float moved(Particle p, float by) {
  p.place.x += by;
  SHOW(p.place.x); SHOW(p.ids[2]); SHOW(by);
  return p.place.x;
}

__global__ void indices(const int* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = in[i] * 0.5f;
  SHOW(i); SHOW(value); SHOW(in[i]);
  out[i] = value;
  SHOW(out[i]);
}

__global__ void guarded(const int* in, float* out) {
  int i = threadIdx.x;
  bool inside = i < 20;
  SHOW(inside);
  if (inside) {
    int value = in[i];
    SHOW(value);
  }
}

__global__ void bothBranches(const int* in, float* out) {
  int i = threadIdx.x, picked;
  if (in[i] % 2 == 0) {
    picked = i;
    SHOW(picked);
  } else {
    picked = -i;
    SHOW(picked);
  }
  SHOW(picked);
}

__global__ void nestedBranches(const int* in, float* out) {
  int i = threadIdx.x, kind = 0;
  if (i > 7) {
    kind = 1;
    if (in[i] > 3 && i % 3 != 0)
      kind = 2;
    else if (i == 9)
      kind = 3;
    SHOW(kind);
  }
  int sign = in[i] < 0 ? -kind : kind;
  SHOW(kind); SHOW(sign);
}

__global__ void sums(const int* in, float* out) {
  float sum = 0;
  for (int k = 0; k < 3; ++k) {
    sum += in[threadIdx.x + k];
    SHOW(k); SHOW(sum);
  }
  SHOW(sum);
}

__global__ void nestedLoops(const int* in, float* out) {
  int total = threadIdx.x;
  for (int a = 0; a < 2; ++a) {
    for (int b = a; b < 2; ++b) {
      total += a * 10 + b;
      SHOW(a); SHOW(b); SHOW(total);
    }
  }
}

__global__ void gridStride(const int* in, float* out) {
  for (int i = threadIdx.x; i < 70; i += blockDim.x) {
    out[i] = in[i] + 1;
    SHOW(i); SHOW(out[i]);
  }
}

__global__ void collatz(const int* in, float* out) {
  unsigned n = threadIdx.x % 5 + 1;
  int steps = 0;
  while (n != 1) {
    n = n % 2 ? 3 * n + 1 : n / 2;
    ++steps;
    SHOW(n); SHOW(steps);
  }
  SHOW(steps);
}

__global__ void swaps(const int* in, float* out) {
  int a = threadIdx.x, b = in[a];
  for (int round = 0; round < 3; ++round) {
    int kept = a;
    a = b;
    b = kept;
    SHOW(a); SHOW(b); SHOW(kept);
  }
}

__global__ void inlinedCalls(const int* in, float* out) {
  int i = threadIdx.x;
  int both = twice(i) + twice(in[i]);
  SHOW(both);
}

__global__ void nestedCalls(const int* in, float* out) {
  int i = threadIdx.x, result = 0;
  if (i % 4 == 1) result = fourTimes(i);
  SHOW(result);
}

__global__ void structs(const int* in, float* out) {
  int i = threadIdx.x;
  Particle p{{i * 0.5f, -1}, {i, in[i], 7 - i}, i % 3 == 0};
  float after = moved(p, 2);
  SHOW(p.place.x); SHOW(p.place.y); SHOW(p.ids[1]); SHOW(p.alive); SHOW(after);
}

__global__ void vectors(const int* in, float* out) {
  int4 four = reinterpret_cast<const int4*>(in)[threadIdx.x];
  float3 scaled = make_float3(four.x * 2, four.y * 4, four.w * 0.25f);
  SHOW(four.x); SHOW(four.z); SHOW(scaled.y); SHOW(scaled.z);
}

__global__ void localArrays(const int* in, float* out) {
  int i = threadIdx.x;
  float sums[2][3] = {};
  for (int k = 0; k < 3; ++k) {
    sums[i % 2][k] = in[i + k];
    SHOW(sums[0][k]); SHOW(sums[1][0]);
  }
}

__global__ void pointers(const int* in, float* out) {
  const int* row = in + 4 * threadIdx.x;
  int own = 5;
  int* place = &own;
  *place += row[1];
  ++row;
  SHOW(*row); SHOW(row[-1]); SHOW(row - in); SHOW(own); SHOW(*place);
}

__global__ void transposed(const int* in, float* out) {
  __shared__ float tile[8][9];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * 8 + x];
  SHOW(tile[y][x]);
  __syncthreads();
  SHOW(x); SHOW(y); SHOW(tile[x][y]);
}

__global__ void tiledProduct(const int* in, float* out) {
  __shared__ float a[4][4], b[4][4];
  int row = blockIdx.y * 4 + threadIdx.y, col = blockIdx.x * 4 + threadIdx.x;
  float sum = 0;
  for (int tile = 0; tile < 8; tile += 4) {
    a[threadIdx.y][threadIdx.x] = in[row * 8 + tile + threadIdx.x];
    b[threadIdx.y][threadIdx.x] = in[64 + (tile + threadIdx.y) * 8 + col];
    __syncthreads();
    for (int k = 0; k < 4; ++k) sum += a[threadIdx.y][k] * b[k][threadIdx.x];
    SHOW(row); SHOW(col); SHOW(sum); SHOW(b[3][threadIdx.x]);
    __syncthreads();
  }
  out[row * 8 + col] = sum;
}

__global__ void treeSum(const int* in, float* out) {
  extern __shared__ int part[];
  int t = threadIdx.x;
  part[t] = in[t];
  for (int half = 32; half > 4; half /= 2) {
    __syncthreads();
    if (t < half) {
      part[t] += part[t + half];
      SHOW(half); SHOW(part[t]);
    }
  }
}

__global__ void shuffles(const int* in, float* out) {
  int value = in[threadIdx.x];
  for (int d = 1; d < 8; d *= 2) {
    int other = __shfl_up_sync(~0u, value, d);
    if (threadIdx.x >= d) value += other;
    SHOW(other); SHOW(value);
  }
  unsigned odd = __ballot_sync(~0u, value & 1);
  SHOW(odd);
}

__global__ void histogram(const int* in, float* out) {
  __shared__ unsigned bins[4];
  __shared__ int first;
  int t = threadIdx.x;
  if (t < 4) bins[t] = 0;
  if (t == 0) first = in[0];
  __syncthreads();
  atomicAdd(&bins[in[t] & 3], 1);
  __syncthreads();
  SHOW(bins[t % 4]); SHOW(first);
}

__global__ void constants(const int* in, float* out) {
  constexpr int kTaps = 3;
  const int t = threadIdx.x;
  float smooth = 0;
  for (int k = 0; k < kTaps; ++k) smooth += weights[k] * in[t + k];
  SHOW(kTaps); SHOW(smooth); SHOW(weights[t % 3]); SHOW(table[t % 4]);
}

__global__ void widths(const int* in, float* out) {
  signed char small = in[threadIdx.x] * 20;
  unsigned short wrapped = -in[threadIdx.x];
  long long wide = (1ll << 40) * in[threadIdx.x];
  size_t size = threadIdx.x;
  SHOW(small); SHOW(wrapped); SHOW(wide); SHOW(size); SHOW(small + wrapped); SHOW(threadIdx.x - 1 < 5);
}
