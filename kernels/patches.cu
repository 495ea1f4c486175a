// Cuts a batch of images into square patches, as a vision transformer does
// first. Both buffers have six dimensions, so the expect line only has to put
// an element's indices in the other order.

//> let images = simulated ? 2 : 256
//> let side = simulated ? 3 : 14
//> buffer float pixels[images][3][side][P][side][P] = uniform(0, 1)
//> buffer float patches[images][side][side][3][P][P]
//> launch cut<<<dim3(side, side, size(pixels, 0)), dim3(P, P, 3)>>>(pixels, patches)
//> expect patches = pixels[((((index(0) * 3 + index(3)) * side + index(1)) * P + index(4)) \
//>                         * side + index(2)) * P + index(5)]
//> work bytes = 8.0 * size(pixels)

constexpr int P = 16;  // pixels along a patch's side

// One block makes one patch.
__global__ void cut(const float* pixels, float* patches) {
  int width = gridDim.x * P;
  int y = blockIdx.y * P + threadIdx.y, x = blockIdx.x * P + threadIdx.x;
  int plane = blockIdx.z * 3 + threadIdx.z;
  int patch = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  patches[((patch * 3 + threadIdx.z) * P + threadIdx.y) * P + threadIdx.x] =
      pixels[(plane * width + y) * width + x];
}
