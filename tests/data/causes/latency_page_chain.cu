// First cause: latency
// Each warp follows a chain of pages, and cannot ask for the next until the link has arrived.
//> let warps = simulated ? 16 : 8448
//> let hops = 128
//> let pages = warps * hops
//> buffer int link[pages][32] = (row + warps * 37LL + 1) % pages
//> buffer int last[warps]
//> scratch last
//> launch follow<<<warps / 8, 256>>>(link, last, hops)
__global__ void follow(const int* link, int* last, int hops) {
  int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  int page = warp;
  for (int h = 0; h < hops; ++h)
    page = link[page * 32]; // guilty
  if (threadIdx.x % 32 == 0) last[warp] = page;
}
