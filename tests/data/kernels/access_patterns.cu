// Access patterns, whose sectors and wavefronts are compared with Nsight Compute's.
// Each kernel is one warp that reads at an index, and writes at the same index.

#include "corpus.cuh"

// The accesses are written as PTX, so that neither compiler splits, joins or drops them.
#define MOVE(space, from, to)                                                                      \
  if (bytes == 1) asm volatile("{ .reg .b32 a; ld" space ".u8 a, [%0]; st" space ".u8 [%1], a; }" ::"l"(from), "l"(to)); \
  if (bytes == 2) asm volatile("{ .reg .b32 a; ld" space ".u16 a, [%0]; st" space ".u16 [%1], a; }" ::"l"(from), "l"(to)); \
  if (bytes == 4) asm volatile("{ .reg .b32 a; ld" space ".b32 a, [%0]; st" space ".b32 [%1], a; }" ::"l"(from), "l"(to)); \
  if (bytes == 8) asm volatile("{ .reg .b64 a; ld" space ".b64 a, [%0]; st" space ".b64 [%1], a; }" ::"l"(from), "l"(to)); \
  if (bytes == 16) asm volatile("{ .reg .b64 a, b; ld" space ".v2.b64 {a, b}, [%0]; st" space ".v2.b64 [%1], {a, b}; }" ::"l"(from), "l"(to))

template <int bytes>
__device__ void global(const Input* in, unsigned* out, int index, bool active) {
  if (!active) return;
  MOVE(".volatile.global", (const char*)in + index * bytes, (char*)out + index * bytes);
}

template <int bytes>
__device__ void shared(const Input* in, unsigned* out, int index, bool active) {
  __shared__ alignas(128) unsigned memory[2][2048];
#pragma unroll 1
  for (int k = T; k < 2048; k += 32) memory[0][k] = W(k), memory[1][k] = 0;
  __syncthreads();
  if (active) {
    MOVE(".volatile.shared", __cvta_generic_to_shared(memory[0]) + index * bytes, __cvta_generic_to_shared(memory[1]) + index * bytes);
  }
  __syncthreads();
  out[T] = memory[1][T] + 1;
}

#define PATTERN(name, space, bytes, index, active) WARP(name) { space<bytes>(in, out, index, active); }

PATTERN(counted_global_4_in_order, global, 4, T, true)
PATTERN(counted_global_4_off_by_one, global, 4, T + 1, true)
PATTERN(counted_global_4_reversed, global, 4, 31 - T, true)
PATTERN(counted_global_4_stride_2, global, 4, 2 * T, true)
PATTERN(counted_global_4_stride_8, global, 4, 8 * T, true)
PATTERN(counted_global_4_stride_33, global, 4, 33 * T, true)
PATTERN(counted_global_4_scattered, global, 4, T * T * 37 % 1021, true)
PATTERN(counted_global_4_some_lanes, global, 4, 3 * T, T % 5 == 0)
PATTERN(counted_global_4_one_address, global, 4, 5, true)
PATTERN(counted_global_1_in_order, global, 1, T + 7, true)
PATTERN(counted_global_2_stride_3, global, 2, 3 * T, true)
PATTERN(counted_global_8_in_order, global, 8, T, true)
PATTERN(counted_global_8_off_by_one, global, 8, T + 1, true)
PATTERN(counted_global_8_interleaved, global, 8, T % 16 * 2 + T / 16, true)
PATTERN(counted_global_16_in_order, global, 16, T, true)
PATTERN(counted_global_16_stride_2, global, 16, 2 * T, true)
PATTERN(counted_global_16_interleaved, global, 16, T % 8 * 4 + T / 8, true)
PATTERN(counted_global_16_one_address, global, 16, 3, true)
PATTERN(counted_shared_1_in_order, shared, 1, T, true)
PATTERN(counted_shared_1_stride_32, shared, 1, 32 * T, true)
PATTERN(counted_shared_2_in_order, shared, 2, T, true)
PATTERN(counted_shared_2_stride_32, shared, 2, 32 * T, true)
PATTERN(counted_shared_4_in_order, shared, 4, T, true)
PATTERN(counted_shared_4_stride_2, shared, 4, 2 * T, true)
PATTERN(counted_shared_4_stride_3, shared, 4, 3 * T, true)
PATTERN(counted_shared_4_stride_32, shared, 4, 32 * T, true)
PATTERN(counted_shared_4_stride_33, shared, 4, 33 * T, true)
PATTERN(counted_shared_4_one_address, shared, 4, 7, true)
PATTERN(counted_shared_4_scattered, shared, 4, T * T * 37 % 1021, true)
PATTERN(counted_shared_4_two_words_of_a_bank, shared, 4, T % 2 * 32, true)
PATTERN(counted_shared_8_in_order, shared, 8, T, true)
PATTERN(counted_shared_8_stride_2, shared, 8, 2 * T, true)
PATTERN(counted_shared_8_stride_3, shared, 8, 3 * T, true)
PATTERN(counted_shared_8_stride_16, shared, 8, 16 * T, true)
PATTERN(counted_shared_8_one_address, shared, 8, 3, true)
PATTERN(counted_shared_8_pairs, shared, 8, T / 2, true)
PATTERN(counted_shared_8_pairs_apart, shared, 8, T / 4 * 2 + T % 2, true)
PATTERN(counted_shared_8_fours, shared, 8, T / 4, true)
PATTERN(counted_shared_8_repeated_4, shared, 8, T % 4, true)
PATTERN(counted_shared_8_repeated_8, shared, 8, T % 8, true)
PATTERN(counted_shared_8_repeated_16, shared, 8, T % 16, true)
PATTERN(counted_shared_8_halves, shared, 8, T / 16, true)
PATTERN(counted_shared_8_pairs_in_conflict, shared, 8, T / 2 * 2, true)
PATTERN(counted_shared_8_pairs_in_one_half, shared, 8, T < 16 ? T / 2 : T, true)
PATTERN(counted_shared_8_mixed_pairs, shared, 8, T < 16 ? T / 2 : T / 4 * 2 + T % 2, true)
PATTERN(counted_shared_8_interleaved, shared, 8, T % 8 * 4 + T / 8, true)
PATTERN(counted_shared_8_scattered, shared, 8, T * T * 37 % 509, true)
PATTERN(counted_shared_8_first_8, shared, 8, T, T < 8)
PATTERN(counted_shared_8_first_16, shared, 8, T, T < 16)
PATTERN(counted_shared_8_even_lanes, shared, 8, T / 2, T % 2 == 0)
PATTERN(counted_shared_8_one_lane, shared, 8, T, T == 9)
PATTERN(counted_shared_8_two_far_lanes, shared, 8, T, T == 0 || T == 17)
PATTERN(counted_shared_16_in_order, shared, 16, T, true)
PATTERN(counted_shared_16_stride_2, shared, 16, 2 * T, true)
PATTERN(counted_shared_16_stride_3, shared, 16, 3 * T, true)
PATTERN(counted_shared_16_stride_16, shared, 16, 16 * T, true)
PATTERN(counted_shared_16_one_address, shared, 16, 3, true)
PATTERN(counted_shared_16_pairs, shared, 16, T / 2, true)
PATTERN(counted_shared_16_pairs_apart, shared, 16, T / 4 * 2 + T % 2, true)
PATTERN(counted_shared_16_fours, shared, 16, T / 4, true)
PATTERN(counted_shared_16_repeated_4, shared, 16, T % 4, true)
PATTERN(counted_shared_16_repeated_8, shared, 16, T % 8, true)
PATTERN(counted_shared_16_repeated_16, shared, 16, T % 16, true)
PATTERN(counted_shared_16_halves, shared, 16, T / 16, true)
PATTERN(counted_shared_16_pairs_in_conflict, shared, 16, T / 2 * 2, true)
PATTERN(counted_shared_16_pairs_in_one_half, shared, 16, T < 16 ? T / 2 : T, true)
PATTERN(counted_shared_16_mixed_pairs, shared, 16, T < 16 ? T / 2 : T / 4 * 2 + T % 2, true)
PATTERN(counted_shared_16_interleaved, shared, 16, T % 8 * 4 + T / 8, true)
PATTERN(counted_shared_16_scattered, shared, 16, T * T * 37 % 509, true)
PATTERN(counted_shared_16_first_8, shared, 16, T, T < 8)
PATTERN(counted_shared_16_first_16, shared, 16, T, T < 16)
PATTERN(counted_shared_16_even_lanes, shared, 16, T / 2, T % 2 == 0)
PATTERN(counted_shared_16_one_lane, shared, 16, T, T == 9)
PATTERN(counted_shared_16_two_far_lanes, shared, 16, T, T == 0 || T == 17)
