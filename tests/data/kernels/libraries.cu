// Cooperative groups, CUB and libcu++.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cuda/atomic>
#include <cuda/pipeline>

#include "corpus.cuh"

namespace cg = cooperative_groups;

#define COLLECTIVE(name, ...)                          \
  __shared__ typename __VA_ARGS__::TempStorage name##Storage; \
  __VA_ARGS__ name(name##Storage)
#define FOUR_KEYS {W(4 * I), W(4 * I + 1), W(4 * I + 2), W(4 * I + 3)}

__device__ void putFour(unsigned* out, const unsigned (&keys)[4]) {
  for (int k = 0; k < 4; ++k) out[4 * I + k] = keys[k];
}

KERNEL(group_tiles) {
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  out[I] = tile.shfl_down(W(I), 3) + tile.ballot(W(I) % 2) + tile.meta_group_rank() +
           cg::reduce(tile, W(I), cg::greater<unsigned>()) + cg::inclusive_scan(tile, W(I)) +
           bits(cg::reduce(tile, R(I), cg::plus<float>()));
}

KERNEL(group_of_two_warps) {
  auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  out[I] = cg::reduce(tile, W(I), cg::plus<unsigned>()) + tile.shfl(W(I), 40);
}

KERNEL(group_partitions) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  auto peers = cg::labeled_partition(warp, W(I) % 4);
  out[I] = cg::exclusive_scan(peers, W(I)) + peers.size() + cg::binary_partition(warp, R(I) > 0).thread_rank();
}

KERNEL(group_aggregated_atomic) {
  if (W(I) % 3 != 0) return;
  auto active = cg::coalesced_threads();
  unsigned sum = cg::reduce(active, W(I), cg::plus<unsigned>());
  if (active.thread_rank() == 0) atomicAdd(out, sum);
}

KERNEL(group_copy) {
  __shared__ alignas(16) unsigned staged[512];
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, staged, &W(512 * blockIdx.x), cuda::aligned_size_t<16>(sizeof staged));
  cg::wait(block);
  out[I] = staged[511 - 3 * T];
}

KERNEL(thread_pipeline) {
  __shared__ unsigned staged[2][128];
  auto pipe = cuda::make_pipeline();
  for (int step = 0; step <= 6; ++step) {
    if (step < 6) {
      pipe.producer_acquire();
      cuda::memcpy_async(&staged[step % 2][T], &W(512 * step + I), sizeof(unsigned), pipe);
      pipe.producer_commit();
    }
    if (step == 0) continue;
    pipe.consumer_wait();
    out[I] += staged[(step - 1) % 2][T] * step;
    pipe.consumer_release();
  }
}

KERNEL(atomic_references) {
  cuda::atomic_ref<unsigned, cuda::thread_scope_device> sum(out[0]), most(out[1]);
  sum.fetch_add(W(I), cuda::memory_order_relaxed);
  most.fetch_max(W(I));
}

KERNEL(cub_warp_reduce_and_scan) {
  __shared__ cub::WarpReduce<float>::TempStorage reducing[4];
  __shared__ cub::WarpScan<unsigned, 16>::TempStorage scanning[8];
  float sum = cub::WarpReduce<float>(reducing[T / 32]).Sum(R(I));
  if (LANE == 0) out[512 + I] = bits(sum);
  cub::WarpScan<unsigned, 16>(scanning[T / 16]).ExclusiveSum(W(I), out[I]);
}

KERNEL(cub_warp_sort) {
  __shared__ cub::WarpMergeSort<unsigned, 4>::TempStorage storage[4];
  unsigned keys[4] = FOUR_KEYS;
  cub::WarpMergeSort<unsigned, 4>(storage[T / 32]).Sort(keys, [](unsigned a, unsigned b) { return a < b; });
  putFour(out, keys);
}

KERNEL(cub_block_reduce) {
  COLLECTIVE(shuffling, cub::BlockReduce<double, 128>);
  COLLECTIVE(raking, cub::BlockReduce<unsigned, 128, cub::BLOCK_REDUCE_RAKING>);
  double sum = shuffling.Sum(double(R(I)), 100);
  unsigned total = raking.Sum(W(I));
  if (T == 0) out[blockIdx.x] = bits(sum) + total;
}

KERNEL(cub_block_scan) {
  COLLECTIVE(raking, cub::BlockScan<unsigned, 128>);
  COLLECTIVE(byWarps, cub::BlockScan<unsigned, 128, cub::BLOCK_SCAN_WARP_SCANS>);
  unsigned keys[4] = FOUR_KEYS, total;
  raking.ExclusiveSum(keys, keys, total);
  byWarps.InclusiveSum(total + T, out[2048 + I]);
  putFour(out, keys);
}

KERNEL(cub_radix_sort) {
  COLLECTIVE(sorter, cub::BlockRadixSort<unsigned, 128, 4>);
  unsigned keys[4] = FOUR_KEYS;
  sorter.Sort(keys);
  putFour(out, keys);
}

KERNEL(cub_merge_sort) {
  COLLECTIVE(sorter, cub::BlockMergeSort<unsigned, 128, 4>);
  unsigned keys[4] = FOUR_KEYS;
  sorter.Sort(keys, [](unsigned a, unsigned b) { return a > b; });
  putFour(out, keys);
}

KERNEL(cub_load_and_store) {
  COLLECTIVE(loader, cub::BlockLoad<unsigned, 128, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>);
  COLLECTIVE(storer, cub::BlockStore<unsigned, 128, 4, cub::BLOCK_STORE_TRANSPOSE>);
  unsigned keys[4];
  loader.Load(&W(512 * blockIdx.x), keys, 501);
  for (unsigned& key : keys) key += T;
  storer.Store(out + 512 * blockIdx.x, keys, 501);
}

KERNEL(cub_histogram_and_flags) {
  COLLECTIVE(counter, cub::BlockHistogram<unsigned char, 128, 4, 64>);
  COLLECTIVE(flagger, cub::BlockDiscontinuity<unsigned char, 128>);
  __shared__ unsigned bins[64];
  unsigned char samples[4];
  unsigned heads[4];
  for (int k = 0; k < 4; ++k) samples[k] = W(4 * I + k) % 64;
  flagger.FlagHeads(heads, samples, [](int a, int b) { return a / 16 != b / 16; });
  counter.Histogram(samples, bins);
  __syncthreads();
  putFour(out, heads);
  out[2048 + I] = bins[T % 64];
}
