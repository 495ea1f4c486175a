// First cause: bank_conflicts
// The tile is stored as [x][y] with 32 floats to a row, so a warp's 32 pixels lie in one bank.
//> let w = simulated ? 64 : 2048
//> let h = simulated ? 32 : 2048
//> buffer float img[h][w + 32] = uniform(0, 1)
//> buffer float out[h][w]
//> scratch out
//> launch box_rows<<<dim3(w / 32, h / 32), dim3(32, 8)>>>(img, out, w, 25)
__global__ void box_rows(const float* img, float* out, int w, int width) {
  __shared__ float tile[64][32];
  int x0 = blockIdx.x * 32;
  int y0 = blockIdx.y * 32;
  for (int y = threadIdx.y; y < 32; y += 8)
    for (int x = threadIdx.x; x < 64; x += 32)
      tile[x][y] = img[(y0 + y) * (w + 32) + x0 + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) {
    float sum = 0.0f;
    for (int k = 0; k < width; ++k)
      sum += tile[threadIdx.x + k][y]; // guilty
    out[(y0 + y) * w + x0 + threadIdx.x] = sum / width;
  }
}
