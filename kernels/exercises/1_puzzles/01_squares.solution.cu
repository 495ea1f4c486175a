/*
# One thread, one square

All threads run the same lines, and differ only in `threadIdx.x`. With
that as the index, each thread takes another element, and the launch
does the job of a loop. This pattern is called a **map**.
*/

//> let n = 100
//> cases n = 1, 33, 1024
//> buffer float side[n] = uniform(1, 10)
//> buffer float area[n]
//> launch squares<<<1, n>>>(side, area)
//> expect area = side[i] * side[i]
//> require global_store_requests <= 4 * ceil_div(n, 32)

__global__ void squares(const float* side, float* area) {
  int i = threadIdx.x;
  area[i] = side[i] * side[i];
}
