// A small kernel for compilers_bench to edit. It needs CUTLASS's include folder.
// To run it, add -D EDIT=2.
//> buffer float a[256][256] = row - col
//> buffer float b[256][256]
//> launch scale<<<dim3(16, 16), 256>>>(a, b)
//> expect b = 2 * a[i]
#include <cute/tensor.hpp>

using namespace cute;

__global__ void scale(const float* a, float* b) {
  const auto layout = make_layout(make_shape(256, 256), LayoutRight());
  const auto tile = make_coord(blockIdx.x, blockIdx.y);
  auto from = local_tile(make_tensor(make_gmem_ptr(a), layout), Shape<_16, _16>(), tile);
  auto to = local_tile(make_tensor(make_gmem_ptr(b), layout), Shape<_16, _16>(), tile);
  to(threadIdx.x) = EDIT * from(threadIdx.x);
}
