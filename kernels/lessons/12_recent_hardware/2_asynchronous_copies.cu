/*
# Asynchronous copies

<!-- open: variant cp_async, pane Warps -->

The fastest matrix products use so many registers and so much shared
memory that an SM holds only one block. Then no other block can run while
it waits for memory. Here, too, each SM gets one block, which reverses
tile after tile. `plain` waits for every load.

An **asynchronous copy** moves data from global to shared memory while
the thread goes on. So a block can ask for tiles long before it needs
them. They land in a ring of buffers called **stages**.

![Each bar is a tile on its way. Copies that overlap hide the waiting.](figures/asynchronous_copies.svg)

In `cp_async`, each thread copies 16 bytes of a tile.
`__pipeline_commit` closes a batch of copies, and
`__pipeline_wait_prior(N)` waits for all but the newest `N` batches. A
thread waits only for its own copies, so a barrier must follow.

Hopper GPUs, such as the H100, add a copy engine called **TMA**. In
`tma`, one thread asks it for a whole tile. The others wait at an
**mbarrier**, a barrier in shared memory that also counts bytes. It
opens when the thread has arrived and all the bytes that it announced
have landed. Then it starts its next round, or **phase**.

Both are more than twice as fast as `plain`. So is `more_blocks`, which
is `plain` with eight blocks for each SM. Asynchronous copies are for
kernels that have no room for that.

This file needs a Hopper GPU. With any other, choose the simulator in
the top bar.

## Try this

- [ ] Put the caret on the line of `cp_async` that writes `y`, and press
  Ctrl+F10. How many tiles has the block asked for by now?
  <!-- done: at "y[first + k * TILE] = ring" -->
- [ ] Change `wait_prior(AHEAD)` to `wait_prior(STAGES)` and run. Which
  tile may now be unfinished? Undo that.
  <!-- done: cp_async has uninitialised -->
- [ ] Change `(&full[stage], BYTES)` to `(&full[stage], 2 * BYTES)` and
  run. Why does the mbarrier never open? Undo that.
  <!-- done: code has "2 * BYTES" and tma is fault -->
- [ ] Delete the last `__syncthreads();` of `tma` and run. The mbarrier
  says that a stage is full. What does it not say? Undo that.
  <!-- done: tma has race -->

## Hint 1

The loop starts at `k = -AHEAD`, and first writes `y` at `k = 0`. Each turn
commits one batch.

## Hint 2

Thread 0 refills a stage in the turn after it was read. What if another
warp is slower than thread 0?
*/

//> options -arch=sm_90
//> let blocks = simulated ? 2 : sm_count
//> let tiles = simulated ? 16 : 1024  // for each block
//> buffer float4 x[blocks * tiles][TILE] = make_float4( \
//>   uniform(0, 1), uniform(1, 2), uniform(2, 3), uniform(3, 4))
//> buffer float4 y[blocks * tiles][TILE]
//> variant plain
//> launch plain<<<blocks, TILE>>>(x, y, tiles)
//> variant cp_async
//> launch cp_async<<<blocks, TILE>>>(x, y, tiles)
//> variant tma
//> launch tma<<<blocks, TILE>>>(x, y, tiles)
//> variant more_blocks
//> launch plain<<<blocks * 8, TILE>>>(x, y, tiles / 8)
//> expect y = x[row * TILE + TILE - 1 - col] ulps 0
//> work bytes = 32.0 * blocks * tiles * TILE

#include <cuda_pipeline_primitives.h>

constexpr int TILE = 256, BYTES = TILE * sizeof(float4);
constexpr int STAGES = 8, AHEAD = STAGES - 1;

__global__ void plain(const float4* x, float4* y, int tiles) {
  __shared__ float4 tile[TILE];
  int t = threadIdx.x, first = blockIdx.x * tiles * TILE + t;
  for (int k = 0; k < tiles; ++k) {
    tile[t] = x[first + k * TILE];
    __syncthreads();
    y[first + k * TILE] = tile[TILE - 1 - t];
    __syncthreads();
  }
}

__global__ void cp_async(const float4* x, float4* y, int tiles) {
  __shared__ float4 ring[STAGES][TILE];
  int t = threadIdx.x, first = blockIdx.x * tiles * TILE + t;
  for (int k = -AHEAD; k < tiles; ++k) {
    int next = k + AHEAD;
    if (next < tiles)
      __pipeline_memcpy_async(&ring[next % STAGES][t],
                              &x[first + next * TILE], 16);
    __pipeline_commit();
    if (k < 0) continue;  // the ring is still being filled
    __pipeline_wait_prior(AHEAD);
    __syncthreads();
    y[first + k * TILE] = ring[k % STAGES][TILE - 1 - t];
    __syncthreads();
  }
}

// These four are written in PTX, at the end of the file.
using Barrier = unsigned long long;
__device__ void init(Barrier* b, int arrivals);
__device__ void arrive_expecting(Barrier* b, int bytes);
__device__ void copy(void* to, const void* from, int bytes, Barrier* b);
__device__ void wait(Barrier* b, int phase);

__global__ void tma(const float4* x, float4* y, int tiles) {
  __shared__ alignas(128) float4 ring[STAGES][TILE];
  __shared__ Barrier full[STAGES];
  int t = threadIdx.x, first = blockIdx.x * tiles * TILE;
  if (t < STAGES) init(&full[t], 1);
  __syncthreads();
  for (int k = -AHEAD; k < tiles; ++k) {
    int next = k + AHEAD, stage = next % STAGES;
    if (t == 0 && next < tiles) {
      arrive_expecting(&full[stage], BYTES);
      copy(ring[stage], &x[first + next * TILE], BYTES, &full[stage]);
    }
    if (k < 0) continue;
    wait(&full[k % STAGES], k / STAGES);
    y[first + k * TILE + t] = ring[k % STAGES][TILE - 1 - t];
    __syncthreads();  // all have read it, so it may be filled again
  }
}

__device__ unsigned address(const void* shared) {
  return __cvta_generic_to_shared(shared);
}

__device__ void init(Barrier* b, int arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;"
               "fence.proxy.async;"  // so that TMA sees it
               :: "r"(address(b)), "r"(arrivals) : "memory");
}

__device__ void arrive_expecting(Barrier* b, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
               :: "r"(address(b)), "r"(bytes) : "memory");
}

// Both addresses, and the size, must be multiples of 16.
__device__ void copy(void* to, const void* from, int bytes,
                     Barrier* b) {
  asm volatile("cp.async.bulk.shared::cluster.global"
               ".mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
               :: "r"(address(to)), "l"(from), "r"(bytes),
                  "r"(address(b)) : "memory");
}

__device__ void wait(Barrier* b, int phase) {
  for (int over = 0; !over;)
    asm volatile("{ .reg .pred p;"
                 "  mbarrier.try_wait.parity.shared.b64 p, [%1], %2;"
                 "  selp.b32 %0, 1, 0, p; }"
                 : "=r"(over) : "r"(address(b)), "r"(phase % 2)
                 : "memory");
}
