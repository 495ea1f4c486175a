// HopperTest puts this before the other files here. Every kernel gets 16,384 random words, as many zeros
// for its output, eight numbers and a tensor map.
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>

struct alignas(64) Map { unsigned long long bytes[16]; };
struct Numbers { int at[8]; };
typedef unsigned long long u64;

#define PARAMETERS const unsigned* in, unsigned* out, Numbers numbers, const __grid_constant__ Map map
#define KERNEL(name) extern "C" __global__ void name(PARAMETERS)
#define T (int(threadIdx.x))
#define I (int(blockIdx.x * blockDim.x + threadIdx.x))
#define N(i) (numbers.at[i])
#define PTX(...) asm volatile(__VA_ARGS__ : "memory")
#define BARE(text) asm volatile(text ::: "memory")
#define S(pointer) unsigned(__cvta_generic_to_shared(pointer))

// Spellings of PTX 8.6, and older ones that do the same.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define NEWER(spelling, older) spelling
#else
#define NEWER(spelling, older) older
#endif

// Macros, so that faults have the line of the caller in unoptimised code too.
#define INIT(barrier, count) PTX("mbarrier.init.shared::cta.b64 [%0], %1;" :: "r"(S(barrier)), "r"(count))
#define ARRIVE(barrier) PTX("mbarrier.arrive.shared::cta.b64 _, [%0];" :: "r"(S(barrier)))
#define EXPECT(barrier, bytes) PTX("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" :: "r"(S(barrier)), "r"(bytes))
#define WAIT(barrier, parity) PTX("{ .reg .pred p; again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra again; }" :: "r"(S(barrier)), "r"(parity))
#define FENCE_PROXY() BARE("fence.proxy.async;")
#define SYNC_CLUSTER() BARE("barrier.cluster.arrive; barrier.cluster.wait;")
#define FINISH_STORES() BARE("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;")
#define SPECIAL(name) [] { unsigned value; asm("mov.u32 %0, %%" name ";" : "=r"(value)); return value; }()

__device__ inline unsigned inBlock(const void* own, unsigned rank) {
  unsigned address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(S(own)), "r"(rank));
  return address;
}

// Dynamic shared memory, from a multiple of 1,024 on.
__device__ inline unsigned* alignedShared() {
  extern __shared__ unsigned pool[];
  return pool + (1024 - S(pool) % 1024) % 1024 / 4;
}
