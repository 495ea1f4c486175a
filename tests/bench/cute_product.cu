// The kernel that compilers_bench edits: a tiled product in CuTe, which needs CUTLASS's include folder.
// To run it, add -D EDIT=2.
//> buffer float a[256][64] = (row + col) % 3
//> buffer float b[256][64] = (row * col) % 5
//> buffer float c[256][256]
//> launch product<<<dim3(4, 4), 256>>>(a, b, c)
//> expect c = 2 * [&] { float sum = 0; for (int k = 0; k < 64; ++k) sum += a[row * 64 + k] * b[col * 64 + k]; return sum; }()
#include <cute/tensor.hpp>

using namespace cute;

// c = EDIT * a * transpose(b)
__global__ void product(const float* a, const float* b, float* c) {
  using Tile = Shape<_64, _8>;
  using Loaders = Layout<Shape<_32, _8>>;
  using Owners = Layout<Shape<_16, _16>>;
  __shared__ float left[64 * 8], right[64 * 8];

  const auto operand = make_layout(make_shape(256, 64), LayoutRight());
  const auto result = make_layout(make_shape(256, 256), LayoutRight());
  auto rows = local_tile(make_tensor(make_gmem_ptr(a), operand), Tile(), make_coord(blockIdx.x, _));
  auto cols = local_tile(make_tensor(make_gmem_ptr(b), operand), Tile(), make_coord(blockIdx.y, _));
  auto block = local_tile(make_tensor(make_gmem_ptr(c), result), Shape<_64, _64>(),
                          make_coord(blockIdx.x, blockIdx.y));
  auto stagedRows = make_tensor(make_smem_ptr(left), Layout<Tile>());
  auto stagedCols = make_tensor(make_smem_ptr(right), Layout<Tile>());
  auto own = local_partition(block, Owners(), threadIdx.x);
  auto sums = make_tensor_like(own);
  clear(sums);

  for (int step = 0; step < size<2>(rows); ++step) {
    copy(local_partition(rows(_, _, step), Loaders(), threadIdx.x),
         local_partition(stagedRows, Loaders(), threadIdx.x));
    copy(local_partition(cols(_, _, step), Loaders(), threadIdx.x),
         local_partition(stagedCols, Loaders(), threadIdx.x));
    __syncthreads();
    gemm(local_partition(stagedRows, Owners(), threadIdx.x, Step<_1, X>()),
         local_partition(stagedCols, Owners(), threadIdx.x, Step<X, _1>()), sums);
    __syncthreads();
  }
  axpby(float(EDIT), sums, 0.0f, own);
}
