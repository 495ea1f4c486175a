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

// Each kernel below takes a report, a zero that the compiler cannot see, and a number of rounds.
// The operands are zeros because they draw the least power, so that no other data can do better.
// A kernel that the target or the compiler lacks is left out.

/// Says how many operations or bytes a thread gets through in a round. `result` is never kNever,
/// and only keeps the work alive.
__device__ void report(long long* amount, long long eachRound, unsigned result) {
  if (result == kNever || (blockIdx.x == 0 && threadIdx.x == 0)) *amount = eachRound;
}

/// Independent chains of `step`, which does `operations` for each thread on WORDS registers.
template <int CHAINS, int WORDS, class Word = unsigned, class Step>
__device__ void repeat(long long* amount, unsigned zero, unsigned rounds, int operations,
                       Step step) {
  constexpr int kSteps = WORDS == 1 ? 32 : 4;
  Word chains[CHAINS][WORDS];
  for (int k = 0; k < CHAINS * WORDS; ++k) chains[k / WORDS][k % WORDS] = zero * (threadIdx.x + k);
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < kSteps * CHAINS; ++k) step(chains[k % CHAINS]);
  }
  Word sum = 0;
  for (int k = 0; k < CHAINS * WORDS; ++k) sum += chains[k / WORDS][k % WORDS];
  report(amount, kSteps * CHAINS * operations, sum);
}

#define MEASURING(name)                                \
  extern "C" __global__ void __launch_bounds__(256, 2) \
      name(long long* amount, unsigned zero, unsigned rounds)

MEASURING(shared_loads) {
  constexpr int kLoads = 8;
  __shared__ uint4 tile[kLoads][256];
  for (int k = 0; k < kLoads; ++k) tile[k][threadIdx.x] = make_uint4(zero, zero, zero, zero);
  __syncthreads();
  unsigned seen = 0;
#pragma unroll 2
  for (unsigned round = 0; round < rounds; ++round) {
    for (int k = 0; k < kLoads; ++k) seen |= folded(tile[k][threadIdx.x + round * zero]);
  }
  report(amount, kLoads * sizeof(uint4), seen);
}

MEASURING(int32) {
  repeat<8, 1>(amount, zero, rounds, 2, [=](unsigned* x) { *x = *x * *x + zero; });
}

#if __CUDA_ARCH__ >= 530
MEASURING(fp16) {
  repeat<8, 1>(amount, zero, rounds, 4, [=](unsigned* x) {
    asm("fma.rn.f16x2 %0, %0, %1, %1;" : "+r"(*x) : "r"(zero));
  });
}
#endif

/// For each lane of the warp that works out the product.
__device__ constexpr int productOperations(int m, int n, int k) { return 2 * m * n * k / 32; }

#define FOUR(d, at) "+r"(d[at]), "+r"(d[at + 1]), "+r"(d[at + 2]), "+r"(d[at + 3])
#define SIXTEEN(d, at) FOUR(d, at), FOUR(d, at + 4), FOUR(d, at + 8), FOUR(d, at + 12)

#if defined(__CUDA_ARCH_FEAT_SM90_ALL)

/// Each of a warpgroup's four warps has 16 of the product's 64 rows. A comes from registers, and B
/// from shared memory.
template <class Product>
__device__ void repeatInWarpgroups(long long* amount, unsigned zero, unsigned rounds, int depth,
                                   Product product) {
  constexpr int kProducts = 8;
  __shared__ __align__(128) uint4 b[256];
  b[threadIdx.x] = make_uint4(zero, zero, zero, zero);
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  // In units of 16 bytes: where B starts, and the steps between its blocks of 8 rows by 16 bytes,
  // along the depth and along the columns.
  const unsigned long long descriptor =
      (__cvta_generic_to_shared(b) & 0x3FFFF) >> 4 | 8ULL << 16 | 16ULL << 32;
  unsigned sums[64] = {};
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int k = 0; k < kProducts; ++k) product(sums, descriptor);
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  }
  report(amount, kProducts * productOperations(16, 128, depth), sums[0]);
}

#define WARPGROUP_PRODUCTS(name, depth, types, scales)                                           \
  MEASURING(name) {                                                                              \
    repeatInWarpgroups(amount, zero, rounds, depth, [=](unsigned* d, unsigned long long b) {     \
      asm volatile("wgmma.mma_async.sync.aligned.m64n128k" #depth "." types                      \
                   "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15,"      \
                   " %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30," \
                   " %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45," \
                   " %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60," \
                   " %61, %62, %63}, {%64, %64, %64, %64}, %65, " scales ";"                     \
                   : SIXTEEN(d, 0), SIXTEEN(d, 16), SIXTEEN(d, 32), SIXTEEN(d, 48)               \
                   : "r"(zero), "l"(b));                                                         \
    });                                                                                          \
  }

WARPGROUP_PRODUCTS(hopper_tf32, 8, "f32.tf32.tf32", "1, 1, 1")
WARPGROUP_PRODUCTS(hopper_fp16, 16, "f32.f16.f16", "1, 1, 1, 0")
WARPGROUP_PRODUCTS(hopper_bf16, 16, "f32.bf16.bf16", "1, 1, 1, 0")
WARPGROUP_PRODUCTS(hopper_fp8, 32, "f32.e4m3.e4m3", "1, 1, 1")
WARPGROUP_PRODUCTS(hopper_int8, 32, "s32.s8.s8", "1")

/// The shape that older cards have runs at half the rate here.
MEASURING(hopper_fp64) {
  const double operand = zero;
  repeat<4, 4, double>(amount, zero, rounds, productOperations(16, 8, 8), [=](double* d) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64"
        "{%0, %1, %2, %3}, {%4, %4, %4, %4}, {%4, %4}, {%0, %1, %2, %3};"
        : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
        : "d"(operand));
  });
}

#elif __CUDA_ARCH__ == 900

// The products below fall well short of what Hopper can do, and NVRTC 11.8 crashes on them.

#elif __CUDA_ARCH__ >= 800

#define WARP_PRODUCTS(name, depth, types)                                                  \
  MEASURING(name) {                                                                        \
    repeat<8, 4>(amount, zero, rounds, productOperations(16, 8, depth), [=](unsigned* d) { \
      asm volatile("mma.sync.aligned.m16n8k" #depth ".row.col." types                      \
                   "{%0, %1, %2, %3}, {%4, %4, %4, %4}, {%4, %4}, {%0, %1, %2, %3};"       \
                   : FOUR(d, 0)                                                            \
                   : "r"(zero));                                                           \
    });                                                                                    \
  }

WARP_PRODUCTS(tensor_tf32, 8, "f32.tf32.tf32.f32")
WARP_PRODUCTS(tensor_fp16, 16, "f32.f16.f16.f32")
WARP_PRODUCTS(tensor_bf16, 16, "f32.bf16.bf16.f32")
WARP_PRODUCTS(tensor_int8, 32, "s32.s8.s8.s32")
#if __CUDA_ARCH__ == 890 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
WARP_PRODUCTS(tensor_fp8, 32, "f32.e4m3.e4m3.f32")
#endif

MEASURING(tensor_fp64) {
  const double operand = zero;
  repeat<8, 2, double>(amount, zero, rounds, productOperations(8, 8, 4), [=](double* d) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%2}, {%0, %1};"
                 : "+d"(d[0]), "+d"(d[1])
                 : "d"(operand));
  });
}

#elif __CUDA_ARCH__ >= 750

MEASURING(tensor_fp16) {
  repeat<8, 4>(amount, zero, rounds, productOperations(16, 8, 8), [=](unsigned* d) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
        "{%0, %1, %2, %3}, {%4, %4}, {%4}, {%0, %1, %2, %3};"
        : FOUR(d, 0)
        : "r"(zero));
  });
}

MEASURING(tensor_int8) {
  repeat<8, 2>(amount, zero, rounds, productOperations(8, 8, 16), [=](unsigned* d) {
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%2}, {%0, %1};"
                 : "+r"(d[0]), "+r"(d[1])
                 : "r"(zero));
  });
}

#elif __CUDA_ARCH__ >= 700

MEASURING(tensor_fp16) {
  // Each quarter of the warp works out a product of its own.
  repeat<4, 8>(amount, zero, rounds, 4 * productOperations(8, 8, 4), [=](unsigned* d) {
    asm volatile(
        "mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32"
        "{%0, %1, %2, %3, %4, %5, %6, %7}, {%8, %8}, {%8, %8}, {%0, %1, %2, %3, %4, %5, %6, %7};"
        : FOUR(d, 0), FOUR(d, 4)
        : "r"(zero));
  });
}

#endif
