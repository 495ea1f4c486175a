// Doubles an image's width and height. It is read through a texture, which blends the four nearest
// pixels and repeats the edges, and written through a surface.
//
// A pixel's middle lies at 0.5, and a surface's x counts bytes. Try leaving out the 0.5f, or the
// sizeof(float), or try "border" in place of "clamp".

//> let height = simulated ? 21 : 2160
//> let width = simulated ? 30 : 3840
//> buffer float small[height][width] = uniform(0, 1)
//> buffer float large[2 * height][2 * width]
//> texture from = small, linear, clamp
//> surface to = large
//> let grid = dim3(ceil_div(2 * width, 16), ceil_div(2 * height, 16))
//> launch enlarge<<<grid, dim3(16, 16)>>>(from, to, 2 * width, 2 * height)
//> expect large = blended(small, row, col, width, height) atol 1e-5
//> work bytes = 20.0 * width * height

// On each axis, three parts of the pixel that it lies in, and one of the nearer neighbour.
__device__ float blended(const float* image, int y, int x, int width, int height) {
  const auto neighbour = [](int at, int size) { return min(max(at / 2 + at % 2 * 2 - 1, 0), size - 1); };
  const auto across = [&](const float* row) { return 3 * row[x / 2] + row[neighbour(x, width)]; };
  return (3 * across(image + y / 2 * width) + across(image + neighbour(y, height) * width)) / 16;
}

__global__ void enlarge(cudaTextureObject_t from, cudaSurfaceObject_t to, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const float pixel = tex2D<float>(from, (x + 0.5f) / 2, (y + 0.5f) / 2);
  surf2Dwrite(pixel, to, x * sizeof(float), y);
}
