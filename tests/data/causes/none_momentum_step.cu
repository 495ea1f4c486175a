// First cause: none
// Three coalesced streams in and two out keep DRAM full.
//> let n = simulated ? 4096 : 1 << 25
//> buffer float w[n] = normal(0, 1)
//> buffer float m[n] = 0
//> buffer float g[n] = normal(0, 1)
//> scratch w, m
//> launch sgd<float><<<n / 512, 512>>>(w, m, g, 0.01f, 0.9f)
template <class T>
__global__ void sgd(T* __restrict__ w, T* __restrict__ m, const T* __restrict__ g, T rate, T beta) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  T weight = w[i];
  T velocity = beta * m[i] + g[i];
  m[i] = velocity;
  w[i] = weight - rate * velocity;
}
