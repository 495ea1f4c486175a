/*
# Divergence
<!-- open: variant mixed, pane Warps -->

A warp runs one instruction at a time, for all its lanes together. So
what happens at an `if` when the lanes disagree? The warp **diverges**.
It runs one side while the other lanes wait, then it runs the other
side, and then the lanes join up again. It pays for both sides.

![A warp whose lanes disagree takes the time of both sides.](figures/divergence.svg)

Here, accounts with even numbers earn interest, and odd ones get a fixed
deposit. Both variants run the same kernel on the same accounts. They
differ only in which thread takes which account.

- In `mixed`, even and odd accounts alternate. Every warp runs both
  loops, with 16 lanes **active** in each.
- In `grouped`, all the even accounts come first. Every warp runs one
  loop with all 32 lanes, and the kernel is about twice as fast.

A branch is cheap when the whole warp agrees. Different warps can go
different ways at no cost. So you need not avoid `if`: arrange the work
so that neighbouring threads make the same choice.

## Try this

- [ ] Put the caret on the line with `money *= 1.001f` and press
  Ctrl+F10. Which lanes are active, and which are waiting?
  <!-- done: chose mixed and at "money *= 1.001f" -->
- [ ] Open the Counts pane, which shows what the simulator counted, and
  choose `grouped` in Result. The column Lanes gives each line's mean
  number of active lanes. Compare it with that of `mixed`.
  <!-- done: viewing Counts and chose grouped -->
- [ ] Change `account % 2 == 0` to `account / 32 % 2 == 0`. Predict
  which variant diverges now. Then run, and read the column Divergent.
  <!-- done: mixed.divergent_branches == 0 -->

## Hint

The rule now changes after every 32 accounts. The first warp of `mixed`
has accounts 0 to 31. The first warp of `grouped` has 0, 2, 4 and so on,
up to 62.
*/

//> let n = simulated ? 1 << 10 : 1 << 20
//> let days = simulated ? 4 : 4000
//> buffer int in_turn[n] = i
//> buffer int evens_first[n] = i < n / 2 ? 2 * i : 2 * i - n + 1
//> buffer float before[n] = uniform(100, 200)
//> buffer float after[n]
//> variant mixed
//> launch grow<<<n / 256, 256>>>(in_turn, before, after, days)
//> variant grouped
//> launch grow<<<n / 256, 256>>>(evens_first, before, after, days)
//> expect after = earns(i) ? before[i] * powf(1.001f, days) \
//>                         : before[i] + 0.5f * days within 1e-4
//> work flops = 1.0 * n * days

__device__ bool earns(int account) { return account % 2 == 0; }

__global__ void grow(const int* order, const float* before,
                     float* after, int days) {
  int i = order[blockIdx.x * blockDim.x + threadIdx.x];
  float money = before[i];
  if (earns(i)) {
    for (int day = 0; day < days; ++day) money *= 1.001f;
  } else {
    for (int day = 0; day < days; ++day) money += 0.5f;
  }
  after[i] = money;
}
