// Tensor cores and asynchronous copies. Small whole numbers make every order of a sum exact.
#include <cuda_bf16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include "corpus.cuh"

using namespace nvcuda::wmma;

template <class Element, class Stored, class Sum, int M, int N, int K, class LayoutA, class LayoutB>
__device__ void product(const Input* in, unsigned* out, layout_t layout) {
  __shared__ alignas(32) Stored a[32 * 32], b[32 * 32];
  for (int k = T; k < 1024; k += 32) a[k] = int(W(k) % 9) - 4, b[k] = int(W(1024 + k) % 7) - 3;
  __syncwarp();
  fragment<matrix_a, M, N, K, Element, LayoutA> left;
  fragment<matrix_b, M, N, K, Element, LayoutB> right;
  fragment<accumulator, M, N, K, Sum> sum;
  load_matrix_sync(left, a, 32);
  load_matrix_sync(right, b, 32);
  fill_fragment(sum, Sum(1));
  mma_sync(sum, left, right, sum);
  store_matrix_sync((Sum*)out, sum, 32, layout);
  __syncwarp();
  load_matrix_sync(sum, (Sum*)out, 32, layout);
  for (int k = 0; k < sum.num_elements; ++k) sum.x[k] = sum.x[k] + sum.x[k];
  mma_sync(sum, left, right, sum);
  store_matrix_sync((Sum*)(out + 2048), sum, 32, mem_row_major);
}

template <class Narrow>
__device__ unsigned pair(unsigned word) {
  Narrow two[2] = {Narrow(int(word % 9) - 4), Narrow(int(word / 9 % 9) - 4)};
  return *(unsigned short*)&two[0] | *(unsigned short*)&two[1] << 16;
}

WARP(wmma_half) { product<half, half, float, 16, 16, 16, row_major, col_major>(in, out, mem_row_major); }
WARP(wmma_half_sums) { product<half, half, half, 16, 16, 16, col_major, row_major>(in, out, mem_col_major); }
WARP(wmma_tall) { product<half, half, float, 32, 8, 16, row_major, row_major>(in, out, mem_col_major); }
WARP(wmma_wide) { product<__nv_bfloat16, __nv_bfloat16, float, 8, 32, 16, col_major, col_major>(in, out, mem_row_major); }
WARP(wmma_bytes) { product<signed char, signed char, int, 16, 16, 16, row_major, row_major>(in, out, mem_row_major); }
WARP(wmma_tensor_floats) { product<precision::tf32, float, float, 16, 16, 8, row_major, col_major>(in, out, mem_row_major); }
WARP(wmma_doubles) { product<double, double, double, 8, 8, 4, row_major, col_major>(in, out, mem_row_major); }

#define MMA(shapeAndTypes, kind, d, a, b)                                                        \
  asm("mma.sync.aligned." shapeAndTypes " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
      : "+" kind(d.x), "+" kind(d.y), "+" kind(d.z), "+" kind(d.w)                               \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

WARP(mma_with_ldmatrix) {
  __shared__ alignas(16) unsigned tiles[192];
  for (int k = T; k < 192; k += 32) tiles[k] = pair<half>(W(k));
  __syncwarp();
  unsigned a[4], b[2], base = __cvta_generic_to_shared(tiles);
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
      : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3]) : "r"(base + T % 16 * 32 + T / 16 * 16));
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
      : "=r"(b[0]), "=r"(b[1]) : "r"(base + 512 + T % 16 * 16));
  float4 d{1, 2, 3, float(T)};
  MMA("m16n8k16.row.col.f32.f16.f16.f32", "f", d, a, b);
  ((float4*)out)[T] = d;
}

WARP(mma_of_each_type) {
  unsigned brain[6], tensor[6];
  for (int k = 0; k < 6; ++k) brain[k] = pair<__nv_bfloat16>(W(6 * T + k)), tensor[k] = bits(float(W(6 * T + k) % 50));
  float4 d{};
  int4 n{};
  const unsigned* raw = &W(6 * T);
  MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "f", d, brain, (brain + 4));
  MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "f", d, tensor, (tensor + 4));
  MMA("m16n8k32.row.col.s32.s8.u8.s32", "r", n, raw, (raw + 4));
  ((float4*)out)[T] = d;
  ((int4*)out)[32 + T] = n;
}

APPROXIMATE(wmma_of_fractions, 1e-5) {
  __shared__ alignas(32) half tiles[4][512];
  half* own = tiles[T / 32];
  for (int k = LANE; k < 512; k += 32) own[k] = R(I / 32 * 200 + k);
  __syncwarp();
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  load_matrix_sync(left, own, 16);
  load_matrix_sync(right, own + 256, 16);
  fill_fragment(sum, 0);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(out + I / 32 * 256, sum, 16, mem_row_major);
}

KERNEL(asynchronous_copies) {
  __shared__ uint4 staged[2][128];
  __pipeline_memcpy_async(&staged[0][T], &W(4 * I), 16);
  __pipeline_commit();
  __pipeline_memcpy_async(&staged[1][T], &W(2048 + 4 * I), 16, 8);
  __pipeline_commit();
  __pipeline_wait_prior(1);
  __syncthreads();
  ((uint4*)out)[I] = staged[0][127 - T];
  __pipeline_wait_prior(0);
  ((uint4*)out)[512 + I] = staged[1][T];
}
