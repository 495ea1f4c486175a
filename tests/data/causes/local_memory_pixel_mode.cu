// First cause: local_memory
// The vote table is indexed by data, so it lives in local memory and every vote is a scattered load and store.
//> let pixels = simulated ? 512 : 1 << 20
//> let frames = 48
//> buffer unsigned char video[frames][pixels] = randint(0, 256)
//> buffer int background[pixels]
//> scratch background
//> launch temporal_mode<<<pixels / 256, 256>>>(video, background, pixels, frames)
__global__ void temporal_mode(const unsigned char* video, int* background, int pixels, int frames) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  int votes[32] = {}; // guilty
  for (int f = 0; f < frames; ++f) {
    int level = video[f * pixels + p] >> 3;
    votes[level] += 1; // guilty
  }
  int best = 0;
  for (int k = 0; k < 32; ++k)
    best = max(best, votes[k] * 32 + k);
  background[p] = (best & 31) * 8;
}
