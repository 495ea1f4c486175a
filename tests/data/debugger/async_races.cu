// Each variant has one race, in the second of three passes. `who` tells the thread and the pass.
//> options -arch=sm_90a
//> buffer int x[192] = i
//> buffer int y[256] = 0
//> variant cluster
//> launch exchange<<<4, 32>>>(y) cluster(2)
//> variant unwaited
//> launch load<<<1, 64>>>(x, y, 4, true)
//> variant early
//> launch load<<<1, 64>>>(x, y, 33, false)
//> variant drained
//> launch store<<<1, 64>>>(y, true)
//> variant unfenced
//> launch store<<<1, 64>>>(y, false)
//> variant product
//> launch multiply<<<1, 160>>>(y)
//> variant library
//> launch gather<<<1, 64>>>(x, y)

#include <cooperative_groups.h>
#include <cuda/barrier>

__global__ void exchange(int* y) {
  __shared__ int box[3][32];
  const auto cluster = cooperative_groups::this_cluster();
  int* theirs = cluster.map_shared_rank(box[0], cluster.block_rank() ^ 1);
  int t = threadIdx.x, who = 0;
  for (int pass = 0; pass < 3; ++pass) box[pass][t] = -1;
  cluster.sync();
  for (int pass = 0; pass < 3 && blockIdx.x == 2; ++pass) {
    who = 1000 * blockIdx.x + 4 * t + pass;
    theirs[32 * pass + t] = who;  // sends
  }
  who = 1000 * blockIdx.x + 4 * t + 1;
  if (blockIdx.x == 3 && t == 1) y[0] = box[1][t];  // receives
  cluster.sync();
}

#define SHARED(pointer) "r"(unsigned(__cvta_generic_to_shared(pointer)))

__global__ void load(const int* x, int* y, int reader, bool afterwards) {
  __shared__ alignas(128) int tile[3][64];
  __shared__ unsigned long long full;
  int t = threadIdx.x, who = 10 * t + 1;
  if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" :: SHARED(&full) : "memory");
  __syncthreads();
  if (t == 0) asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 768;" :: SHARED(&full) : "memory");
  for (int pass = 0; pass < 3 && t == 0; ++pass) {
    who = 10 * t + pass;
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 256, [%2];" :: SHARED(tile[pass]), "l"(x + 64 * pass), SHARED(&full) : "memory");  // fills
  }
  if (afterwards) __syncthreads();
  if (t == reader) y[0] = tile[1][7] + who;  // peeks
  for (int over = 0; !over;)
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }" : "=r"(over) : SHARED(&full) : "memory");
}

__global__ void store(int* y, bool fenced) {
  __shared__ alignas(128) int tile[3][64];
  int t = threadIdx.x, who = 10 * t + 1;
  for (int pass = 0; pass < 3; ++pass) tile[pass][t] = 0;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (t == 4) tile[1][9] = who;  // stages
  if (fenced) asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  for (int pass = 0; pass < 3 && t == 0; ++pass) {
    who = 10 * t + pass;
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256;" :: "l"(y + 64 * pass), SHARED(tile[pass]) : "memory");  // drains
  }
  __syncthreads();
  if (t == 4 && fenced) tile[1][9] = -who;  // spoils
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}

__global__ void multiply(int* y) {
  __shared__ alignas(1024) int tile[3][512];
  int t = threadIdx.x, who = 10 * t + 1, d[4] = {};
  for (int at = t; at < 3 * 512; at += blockDim.x) tile[at / 512][at % 512] = 0;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  for (int pass = 0; pass < 3 && t < 128; ++pass) {
    who = pass;
    unsigned long long rows = (__cvta_generic_to_shared(tile[pass]) & 0x3ffff) >> 4 | 8ull << 16 | 16ull << 32;
    asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {%0, %1, %2, %3}, %4, %4, 1; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]) : "l"(rows) : "memory");  // multiplies
  }
  if (t == 130) tile[1][0] = who;  // changes
  y[t] = d[0];
}

__global__ void gather(const int* x, int* y) {
  __shared__ alignas(16) int tile[3][64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> full;
  int t = threadIdx.x, who = 0;
  if (t == 0) init(&full, 64);
  __syncthreads();
  for (int pass = 0; pass < 3; ++pass) {
    who = 10 * t + pass;
    cuda::memcpy_async(&tile[pass][t], x + 64 * pass + t, cuda::aligned_size_t<4>(4), full);  // gathers
  }
  __syncthreads();
  if (t == 40) y[0] = tile[1][7] + who;  // grabs
  full.arrive_and_wait();
}
