// The kernels behind Measure. Each is launched with as many blocks as the host finds best.

/// The buffer holds a pattern that never makes this, so the store only keeps the loads alive.
constexpr unsigned kNever = 0x9e3779b9;

__device__ unsigned folded(uint4 v) { return v.x ^ v.y ^ v.z ^ v.w; }

/// Values that do not repeat, since a GPU may compress those that do.
extern "C" __global__ void scramble(uint4* data, long long count) {
  for (long long at = blockIdx.x * 1LL * blockDim.x + threadIdx.x; at < count;
       at += gridDim.x * 1LL * blockDim.x) {
    const unsigned x = static_cast<unsigned>(at) * 2654435761u;
    data[at] = make_uint4(x, x * 31, x * 131, x ^ x * 31 ^ x * 131);
  }
}

/// Each block takes 4 vectors a thread, so the grid covers the buffer exactly.
extern "C" __global__ void copy(const uint4* __restrict__ from, uint4* __restrict__ to) {
  const long long first = blockIdx.x * 4LL * blockDim.x + threadIdx.x;
  uint4 held[4];
  for (int k = 0; k < 4; ++k) held[k] = __ldcs(from + first + k * blockDim.x);
  for (int k = 0; k < 4; ++k) __stcs(to + first + k * blockDim.x, held[k]);
}

/// Likewise, but the blocks go round the first `tiles` of those stretches again and again.
extern "C" __global__ void read(uint4* data, unsigned tiles, unsigned rounds) {
  unsigned seen = 0;
  unsigned tile = blockIdx.x % tiles;
  for (unsigned round = 0; round < rounds; ++round) {
    const uint4* first = data + tile * 4LL * blockDim.x + threadIdx.x;
    for (int k = 0; k < 4; ++k) seen |= folded(__ldcg(first + k * blockDim.x));
    tile = tile + 1 == tiles ? 0 : tile + 1;
  }
  if (seen == kNever) data->x = 0;
}

__device__ long long nanoseconds() {
  long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

/// 1024 operations a thread and round. The first thread reports its cycles and nanoseconds.
template <class Real>
__device__ void multiplyAdd(long long* clocks, Real factor, unsigned rounds) {
  const long long firstCycle = clock64();
  const long long start = nanoseconds();
  Real chains[8];
  for (int k = 0; k < 8; ++k) chains[k] = Real(threadIdx.x + k);
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (int step = 0; step < 64; ++step) {
      for (Real& value : chains) value = fma(value, factor, Real(0.75));
    }
  }
  Real sum = 0;
  for (Real value : chains) sum += value;
  if (sum < 0 || (blockIdx.x == 0 && threadIdx.x == 0)) {
    clocks[0] = clock64() - firstCycle;
    clocks[1] = nanoseconds() - start;
  }
}

extern "C" __global__ void fp32(long long* clocks, float factor, unsigned rounds) {
  multiplyAdd(clocks, factor, rounds);
}

extern "C" __global__ void fp64(long long* clocks, float factor, unsigned rounds) {
  multiplyAdd<double>(clocks, factor, rounds);
}

extern "C" __global__ void empty() {}
