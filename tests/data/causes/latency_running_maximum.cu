// First cause: latency
// The store may alias the input, so each thread has only one byte-wide load in flight as it walks down its column.
//> let w = simulated ? 512 : 270336
//> let h = simulated ? 128 : 256
//> buffer unsigned char frames[h][w] = randint(0, 256)
//> buffer unsigned char peak[h][w]
//> scratch peak
//> launch peak_hold<unsigned char><<<w / 256, 256>>>(frames, peak, w, h)
template <class T>
__global__ void peak_hold(const T* frames, T* peak, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int best = 0;
  for (int y = 0; y < h; ++y) {
    int v = frames[y * w + x]; // guilty
    best = max(best, v);
    peak[y * w + x] = best;
  }
}
