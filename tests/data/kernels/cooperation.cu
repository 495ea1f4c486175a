// Barriers, warp functions, atomics and locks.
#include <cuda_fp16.h>

#include "corpus.cuh"

__device__ unsigned finishedBlocks;
__device__ int globalLock;

KERNEL(counted_tree_reduction) {
  __shared__ float part[128];
  part[T] = R(I);
  for (int half = 64; half > 0; half /= 2) {
    __syncthreads();
    if (T < half) part[T] += part[T + half];
  }
  if (T == 0) out[blockIdx.x] = bits(part[0]);
}

KERNEL(double_buffered_scan) {
  __shared__ unsigned sums[2][128];
  int side = 0;
  sums[0][T] = W(I);
  for (int d = 1; d < 128; d *= 2, side ^= 1) {
    __syncthreads();
    sums[side ^ 1][T] = sums[side][T] + (T >= d ? sums[side][T - d] : 0);
  }
  out[I] = sums[side][T];
}

KERNEL(counted_bitonic_sort) {
  __shared__ unsigned keys[128];
  keys[T] = W(I);
  for (int size = 2; size <= 128; size *= 2)
    for (int d = size / 2; d > 0; d /= 2) {
      __syncthreads();
      if ((T & d) == 0 && (keys[T] > keys[T + d]) == ((T & size) == 0)) {
        unsigned moved = keys[T];
        keys[T] = keys[T + d];
        keys[T + d] = moved;
      }
    }
  __syncthreads();
  out[I] = keys[T];
}

KERNEL(counting_barriers) {
  out[I] = __syncthreads_count(W(I) % 3) + 1000 * __syncthreads_and(W(I) > 99) + 2000 * __syncthreads_or(I == 300);
}

KERNEL(named_barriers) {
  __shared__ unsigned handed[64];
  if (T < 64) {
    handed[T] = W(I);
    asm volatile("bar.arrive 1, 128;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 128;" ::: "memory");
    out[I] = handed[127 - T];
  }
}

KERNEL(warp_synchronous_sum) {
  __shared__ unsigned part[128];
  unsigned sum = W(I);
  for (int d = 16; d > 0; d /= 2) {
    part[T] = sum;
    __syncwarp();
    sum += part[T ^ d];
    __syncwarp();
  }
  out[I] = sum;
}

KERNEL(shuffles) {
  unsigned x = W(I);
  out[I] = __shfl_sync(ALL, x, W(I + 1)) + 3 * __shfl_up_sync(ALL, x, 3, 8) + 5 * __shfl_down_sync(ALL, x, 5, 16) +
           7 * __shfl_xor_sync(ALL, x, 9, 8) + bits(__shfl_sync(ALL, double(R(I)), 2, 4));
}

KERNEL(divergent_shuffles) {
  unsigned odd = __ballot_sync(ALL, W(I) % 2);
  if (W(I) % 2) out[I] = __shfl_sync(odd, W(I), __ffs(odd) - 1);
  else out[I] = __shfl_sync(~odd, W(I) / 3, 31 - __clz(~odd));
}

KERNEL(votes_and_matches) {
  int same;
  out[I] = __match_any_sync(ALL, W(I) % 5) ^ __match_all_sync(ALL, (long long)(I / 48) << 33, &same);
  out[512 + I] = same + 2 * __all_sync(ALL, W(I) % 40) + 4 * __any_sync(ALL, W(I) % 40 == 0) + 8 * __uni_sync(ALL, I < 80);
}

KERNEL(warp_reductions) {
  unsigned x = W(I), peers = __match_any_sync(ALL, x % 3);
  out[I] = __reduce_add_sync(peers, x) ^ __reduce_min_sync(ALL, int(x)) ^ __reduce_max_sync(ALL, x) ^
           __reduce_xor_sync(ALL, x) ^ __reduce_and_sync(peers, x) ^ __reduce_or_sync(peers, x >> 20);
}

KERNEL(compaction) {
  unsigned kept = __ballot_sync(ALL, R(I) > 0);
  if (R(I) > 0) out[I - LANE + __popc(kept & ((1u << LANE) - 1))] = bits(R(I));
}

KERNEL(histogram) {
  __shared__ unsigned bins[128];
  bins[T] = 0;
  __syncthreads();
  for (int i = I; i < 4096; i += 512) atomicAdd(&bins[W(i) % 128], 1);
  __syncthreads();
  atomicAdd(&out[T], bins[T]);
}

KERNEL(integer_atomics) {
  atomicMin((int*)out, W(I));
  atomicMax(out + 1, W(I));
  atomicXor(out + 2, W(I));
  atomicOr(out + 3, W(I) & W(I + 1) & 0xf0f0);
  atomicSub(out + 4, T);
  atomicInc(out + 5, 99);
  atomicDec(out + 6, 77);
  atomicAdd((unsigned long long*)(out + 8), (unsigned long long)W(I) << 9);
  atomicMax((long long*)(out + 10), (long long)W(I) << 32);
  out[1024 + I] = atomicExch(out + 512 + I, W(I)) + atomicAnd(out + 512 + I, 0xff00ff);
}

// Small whole numbers add up to the same in any order.
KERNEL(float_atomics) {
  atomicAdd((float*)out + T % 4, W(I) % 100);
  atomicAdd((double*)(out + 4), double(W(I)));
  atomicAdd((__half*)(out + 6) + T % 2, __half(W(I) % 3));
  atomicAdd((__half2*)(out + 7), __floats2half2_rn(1, T % 2));
}

KERNEL(compare_and_swap_loop) {
  unsigned old = 0, assumed;
  do old = atomicCAS(out + T % 3, assumed = old, bits(fmaxf(__uint_as_float(old), R(I))));
  while (old != assumed);
}

KERNEL(lock_within_a_warp) {
  __shared__ int lock;
  __shared__ unsigned total;
  if (T == 0) lock = total = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {}
  __threadfence_block();
  total += W(I);
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  out[I] = total;
}

KERNEL(lock_across_blocks) {
  if (LANE > 2) return;
  while (atomicCAS(&globalLock, 0, 1) != 0) {}
  __threadfence();
  *(volatile unsigned*)out += W(I);
  __threadfence();
  atomicExch(&globalLock, 0);
}

KERNEL(last_block_sums) {
  __shared__ bool last;
  out[I] = W(I) >> 9;
  __threadfence();
  __syncthreads();
  if (T == 0) last = atomicInc(&finishedBlocks, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  for (int i = T; last && i < 512; i += 128) out[512 + T] += ((volatile unsigned*)out)[i];
}

KERNEL(waits_for_a_later_block) {
  volatile unsigned* chain = out;
  if (T != 0) return;
  unsigned after = 1;
  while (blockIdx.x < 3 && (after = chain[blockIdx.x + 1]) == 0) {}
  chain[blockIdx.x] = after + blockIdx.x;
}

APPROXIMATE(softmax, 1e-6) {
  float x = 8 * R(I), most = x;
  for (int d = 16; d > 0; d /= 2) most = fmaxf(most, __shfl_xor_sync(ALL, most, d));
  float sum = x = expf(x - most);
  for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(ALL, sum, d);
  out[I] = x / sum;
}

APPROXIMATE(dot_product, 1e-5) { atomicAdd(out, R(I) * R(I + 512)); }
