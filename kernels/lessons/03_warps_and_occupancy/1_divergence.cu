/*
# Divergence

A warp runs one instruction at a time, for all of its active lanes. If the
lanes disagree at a branch, the warp **diverges**: it runs one side while the
other lanes wait, then the other side, and then the lanes join up again. It
pays for both.

Here even accounts earn interest and odd accounts get a fixed deposit. Both
variants run the same kernel on the same accounts, and differ only in which
thread takes which.

- `mixed`: even and odd alternate, so every warp runs both loops with 16 lanes.
- `grouped`: all the even accounts come first. Every warp runs one loop with 32
  lanes, and the kernel is about twice as fast.

A branch is cheap when the whole warp agrees. Different warps can go different
ways for nothing.

## Try this

- Step through the first warp of `mixed`. Where do its lanes part, and where do
  they join?
- Test `i % 32 == 0` instead, here and in `expect`. Does one lane cost less
  than sixteen?
*/

//> let n = simulated ? 1 << 10 : 1 << 20
//> let days = simulated ? 4 : 4000
//> buffer int in_turn[n] = i
//> buffer int evens_first[n] = i < n / 2 ? 2 * i : 2 * (i - n / 2) + 1
//> buffer float before[n] = uniform(100, 200)
//> buffer float after[n]
//> variant mixed
//> launch grow<<<n / 256, 256>>>(in_turn, before, after, days)
//> variant grouped
//> launch grow<<<n / 256, 256>>>(evens_first, before, after, days)
//> expect after = i % 2 == 0 ? before[i] * powf(1.001f, days) \
//>                           : before[i] + 0.5f * days within 1e-4
//> work flops = 1.0 * n * days

__global__ void grow(const int* order, const float* before, float* after,
                     int days) {
  int i = order[blockIdx.x * blockDim.x + threadIdx.x];
  float money = before[i];
  if (i % 2 == 0) {
    for (int day = 0; day < days; ++day) money *= 1.001f;
  } else {
    for (int day = 0; day < days; ++day) money += 0.5f;
  }
  after[i] = money;
}
