// First cause: uncoalesced
// Lanes run over channels, which are a whole plane apart in the input.
//> let plane = simulated ? 128 : 112 * 112
//> let batch = simulated ? 1 : 32
//> buffer float in[batch][64][plane] = uniform(0, 1)
//> buffer float out[batch][plane][64]
//> scratch out
//> launch channels_last<float, 64><<<dim3(plane * 64 / 256, batch), 256>>>(in, out, plane)
template <class T, int C>
__global__ void channels_last(const T* in, T* out, int plane) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int base = blockIdx.y * plane * C;
  int c = i % C;
  int p = i / C;
  T v = in[base + c * plane + p]; // guilty
  out[base + i] = v;
}
