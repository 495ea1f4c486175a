// First cause: none
// Four values for each thread, warp shuffles and a single barrier leave the scan limited by DRAM.
//> let n = simulated ? 2048 : 1 << 24
//> buffer int4 in[n] = make_int4(randint(0, 9), 1, 2, 3)
//> buffer int4 out[n]
//> scratch out
//> launch scan_segments<<<n / 256, 256>>>(in, out)
__global__ void scan_segments(const int4* __restrict__ in, int4* __restrict__ out) {
  __shared__ int totals[8];
  int i = blockIdx.x * 256 + threadIdx.x;
  int lane = threadIdx.x % 32;
  int warp = threadIdx.x / 32;
  int4 v = in[i];
  v.y += v.x;
  v.z += v.y;
  v.w += v.z;
  int sum = v.w;
#pragma unroll
  for (int d = 1; d < 32; d *= 2) {
    int other = __shfl_up_sync(0xffffffff, sum, d);
    sum += lane >= d ? other : 0;
  }
  if (lane == 31) totals[warp] = sum;
  __syncthreads();
  int before = sum - v.w;
#pragma unroll
  for (int k = 0; k < 7; ++k) before += k < warp ? totals[k] : 0;
  out[i] = make_int4(v.x + before, v.y + before, v.z + before, v.w + before);
}
