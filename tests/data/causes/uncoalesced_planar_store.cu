// First cause: uncoalesced
// The helper stores column-major while lanes run along a row, so each lane writes a sector of its own.
//> let w = simulated ? 128 : 4096
//> let h = simulated ? 64 : 4096
//> buffer float src[h][w] = uniform(0, 1)
//> buffer float dst[w][h]
//> scratch dst
//> launch rotate_and_grade<<<dim3(w / 128, h / 2), dim3(128, 2)>>>(src, dst, w, h, 1.2f)
__device__ void put_pixel(float* image, int pitch, int x, int y, float v) {
  image[y * pitch + x] = v; // guilty
}

__global__ void rotate_and_grade(const float* src, float* dst, int w, int h, float gain) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  float v = src[y * w + x];
  v = fminf(v * gain, 1.0f);
  put_pixel(dst, h, h - 1 - y, x, v);
}
