// First cause: none
// Every field of each 12-byte struct is read, so the cache absorbs the stride and DRAM is the limit.
//> let n = simulated ? 4096 : 1 << 25
//> buffer Point p[n] = Point{(float)(i % 100), 2.0f, 3.0f}
//> buffer float squared[n]
//> scratch squared
//> launch lengths<<<n / 256, 256>>>(p, squared)
struct Point {
  float x, y, z;
};

__global__ void lengths(const Point* __restrict__ p, float* __restrict__ squared) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Point a = p[i];
  squared[i] = a.x * a.x + a.y * a.y + a.z * a.z;
}
