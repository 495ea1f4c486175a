// First cause: divergence
// About one record in 16 needs 50 times as many rounds, and the rest of its warp idles meanwhile.
//> let n = simulated ? 512 : 1 << 21
//> buffer int rounds[n] = randint(0, 16) == 0 ? 400 : 8
//> buffer unsigned key[n] = i * 2654435761LL % 4294967291LL
//> scratch key
//> launch stretch<<<n / 256, 256>>>(rounds, key)
__global__ void stretch(const int* rounds, unsigned* key) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned h = key[i];
  int count = rounds[i];
  for (int r = 0; r < count; ++r) { // guilty
    h ^= h >> 16;
    h *= 0x85ebca6bu;
    h ^= h >> 13;
    h += r;
  }
  key[i] = h;
}
