// Three buffers go round, as in a wave equation, and one of them starts unset.
//> let n = 100
//> let steps = 4
//> buffer int before[n] = i
//> buffer int now[n] = 1
//> buffer int after[n]
//> repeat steps
//>   launch add<<<1, n>>>(before, now, after)
//>   swap before, now
//>   swap now, after
//> end
//> scratch after
//> expect before = fibonacci(before[i], now[i], steps)
//> expect now = fibonacci(before[i], now[i], steps + 1)
//> cases steps = 1, 2, 3
__device__ int fibonacci(int a, int b, int steps) {
  for (; steps > 0; --steps) b += a, a = b - a;
  return a;
}
template <class T>
__global__ void add(const T* a, const T* b, T* c) { c[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x]; }
