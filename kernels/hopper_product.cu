// C = A * B' on Hopper's tensor cores, in bfloat16 with float sums. B is stored transposed, as a
// layer's weights are. Any m will do. TMA needs rows of whole 16 bytes, so n and k must be
// multiples of 8.
//
// Each block stays on its SM and makes one tile of C after another. Its warps have two roles:
//   The producer, one thread, has TMA copy slices of A and B into a ring of stages.
//   The consumers, two groups of four warps, multiply each stage with wgmma.
// A stage has two barriers. "full" says that its bytes have arrived, and "empty" that all
// consumers are done with them. Take either wait out, and see what the simulator says.

//> options -arch=sm_90a
//> let m = simulated ? 200 : 4096
//> let n = simulated ? 264 : 4096
//> let k = simulated ? 200 : 4096
//> buffer bf16 a[m][k] = uniform(-1, 1)
//> buffer bf16 b[n][k] = uniform(-1, 1)
//> buffer bf16 c[m][n]
//> tensormap a_map = a, box(BM, BK), swizzle(128)
//> tensormap b_map = b, box(BN, BK), swizzle(128)
//> tensormap c_map = c, box(16, 64), swizzle(128)
//> let blocks = simulated ? 2 : sm_count
//> launch product<<<blocks, THREADS, sizeof(Shared)>>>(a_map, b_map, c_map, m, n, k)
//> expect c = dot(a + row * k, b + col * k, k) rtol 1e-2 atol 1e-2
//> work bytes = 2.0 * m * k + 2.0 * n * k + 2.0 * m * n, flops = 2.0 * m * n * k

#include <cuda.h>
#include <cuda_bf16.h>

using bf16 = __nv_bfloat16;
constexpr int BM = 128, BN = 256;  // a tile of C
constexpr int BK = 64;             // a slice's row is 128 bytes, the width of the swizzle
constexpr int STAGES = 4;
constexpr int BAND = 8;  // rows of tiles that are made together
constexpr int CONSUMER_WARPS = 8, THREADS = 32 * (CONSUMER_WARPS + 1);

struct Stage {
  bf16 a[BM][BK], b[BN][BK];
};

struct Shared {
  Stage stages[STAGES];
  bf16 boxes[CONSUMER_WARPS][2][16][64];  // parts of C on their way out
  unsigned long long full[STAGES], empty[STAGES];
};

__device__ float dot(const bf16* x, const bf16* y, int k) {
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += float(x[i]) * float(y[i]);
  return sum;
}

__device__ unsigned address(const void* shared) { return __cvta_generic_to_shared(shared); }

// Barriers. A phase ends when all arrivals, and all expected bytes, have come.

__device__ void init(void* barrier, int arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address(barrier)), "r"(arrivals));
}

__device__ void arrive(void* barrier) {
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address(barrier)) : "memory");
}

__device__ void arrive_expecting(void* barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
               ::"r"(address(barrier)), "r"(bytes) : "memory");
}

__device__ void wait(void* barrier, int phase) {
  for (int over = 0; !over;)
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2;"
                 "  selp.b32 %0, 1, 0, p; }"
                 : "=r"(over) : "r"(address(barrier)), "r"(phase & 1) : "memory");
}

// TMA. What lies outside a matrix is read as 0, and is not written.

__device__ void load(void* to, const CUtensorMap& map, int row, int col, void* barrier) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
               " [%0], [%1, {%2, %3}], [%4];"
               ::"r"(address(to)), "l"(&map), "r"(col), "r"(row), "r"(address(barrier)) : "memory");
}

__device__ void store(const CUtensorMap& map, int row, int col, const void* from) {
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
               "cp.async.bulk.commit_group;"
               ::"l"(&map), "r"(col), "r"(row), "r"(address(from)) : "memory");
}

// wgmma. An operand is its address, the 1,024 bytes from 8 rows to the next 8, and its swizzle.

__device__ unsigned long long operand(const bf16* first) {
  return (address(first) & 0x3FFFF) >> 4 | (1024ull >> 4) << 32 | 1ull << 62;
}

// The instruction names each of a thread's 128 sums.
#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)
#define SUMS SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48), \
             SIXTEEN(64), SIXTEEN(80), SIXTEEN(96), SIXTEEN(112)
#define TEN(t) "%" #t "0, %" #t "1, %" #t "2, %" #t "3, %" #t "4, " \
               "%" #t "5, %" #t "6, %" #t "7, %" #t "8, %" #t "9, "

// Starts d += a * b' for 64 rows of a, 256 rows of b and 16 columns. Four warps share the work.
__device__ void multiply(float (&d)[128], const bf16* a, const bf16* b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 {"
               TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(11)
               "%120, %121, %122, %123, %124, %125, %126, %127}, %128, %129, 1, 1, 1, 0, 0;"
               : SUMS : "l"(operand(a)), "l"(operand(b)) : "memory");
}

// Stores a warp's 16 rows, 64 columns at a time. Of every 8 columns a lane has two, in two rows.
__device__ void store_rows(const float (&d)[128], bf16 (&boxes)[2][16][64], const CUtensorMap& c,
                           int top, int left) {
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int part = 0; part < BN / 64; ++part) {
    auto& box = boxes[part % 2];
    asm volatile("cp.async.bulk.wait_group.read 1;" ::: "memory");  // TMA is done with this box
    __syncwarp();
#pragma unroll
    for (int i = 0; i < 32; i += 2) {
      // The swizzle moves each 16 bytes by its row, so that the lanes use different banks.
      const int row = lane / 4 + i % 4 * 4, col = (i / 4 ^ row % 8) * 8 + lane % 4 * 2;
      reinterpret_cast<__nv_bfloat162&>(box[row][col]) =
          __floats2bfloat162_rn(d[part * 32 + i], d[part * 32 + i + 1]);
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");  // so that TMA sees those writes
    __syncwarp();
    if (lane == 0) store(c, top, left + part * 64, box);
  }
}

__global__ void __launch_bounds__(THREADS, 1)
product(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
        const __grid_constant__ CUtensorMap c, int m, int n, int k) {
  extern __shared__ __align__(1024) char bytes[];
  Shared& s = *reinterpret_cast<Shared*>(bytes);
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  if (threadIdx.x < STAGES) {
    init(&s.full[threadIdx.x], 1);
    init(&s.empty[threadIdx.x], CONSUMER_WARPS);
    asm volatile("fence.proxy.async;" ::: "memory");
  }
  __syncthreads();

  // Tiles are numbered down one band after another, so that the blocks share much in L2.
  const int down = (m + BM - 1) / BM, across = (n + BN - 1) / BN, slices = (k + BK - 1) / BK;
  const auto corner = [&](int tile) {
    const int first = tile / (BAND * across) * BAND, height = min(BAND, down - first);
    tile -= first * across;
    return int2{tile / height * BN, (first + tile % height) * BM};
  };

  int step = 0;  // counts the slices of all tiles: each is in stage step % STAGES
  if (warp == CONSUMER_WARPS) {
    for (int tile = blockIdx.x; lane == 0 && tile < down * across; tile += gridDim.x) {
      const auto [left, top] = corner(tile);
      for (int slice = 0; slice < slices; ++slice, ++step) {
        const int at = step % STAGES;
        if (step >= STAGES) wait(&s.empty[at], step / STAGES - 1);
        arrive_expecting(&s.full[at], sizeof(Stage));
        load(s.stages[at].a, a, top, slice * BK, &s.full[at]);
        load(s.stages[at].b, b, left, slice * BK, &s.full[at]);
      }
    }
  } else {
    for (int tile = blockIdx.x; tile < down * across; tile += gridDim.x) {
      float d[128] = {};
      for (int slice = 0; slice < slices; ++slice, ++step) {
        const Stage& stage = s.stages[step % STAGES];
        wait(&s.full[step % STAGES], step / STAGES);
        asm volatile("wgmma.fence.sync.aligned;" : SUMS :: "memory");
#pragma unroll
        for (int i = 0; i < BK; i += 16) multiply(d, &stage.a[warp / 4 * 64][i], &stage.b[0][i]);
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
        // This slice is still being multiplied, but the one before it is then done.
        asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
        if (slice > 0 && lane == 0) arrive(&s.empty[(step - 1) % STAGES]);
      }
      asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS :: "memory");
      if (lane == 0) arrive(&s.empty[(step - 1) % STAGES]);
      const auto [left, top] = corner(tile);
      store_rows(d, s.boxes[warp], c, top + warp * 16, left);
    }
    asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");  // shared memory ends with the block
  }
}
