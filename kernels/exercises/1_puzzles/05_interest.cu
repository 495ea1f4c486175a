/*
# Fewer threads than elements

*After week 2.*

Add a year's interest to each of `n` accounts, in place. Every account
has its own rate.

$$b_i \leftarrow b_i \cdot (1 + r_i)$$

Here $b$ is `balance` and $r$ is `rate`. This time the grid does not
grow with `n`. It may have far fewer threads than there are accounts, or
more, and the cases try several grids. Every account must get its
interest exactly once.

## Limits

Global memory is read in **sectors** of 32 bytes, which hold 8 floats.
The limit on sectors is met if neighbouring threads take neighbouring
accounts at the same time. It is missed if each thread takes a long run
of its own.

## Hint 1

Each thread needs a loop. Start it at the thread's usual index. Which is
the first account that no thread has taken in the first pass?

## Hint 2

The grid has `gridDim.x * blockDim.x` threads. Step by that much, for as
long as the index is less than `n`.
*/

//> let n = simulated ? 3000 : 1 << 22
//> let blocks = simulated ? 4 : 1024
//> let threads = 128
//> cases n = 1
//> cases blocks = 7
//> cases threads = 96
//> buffer float rate[n] = uniform(0.01, 0.05)
//> buffer float balance[n] = uniform(100, 1000)
//> launch add_interest<<<blocks, threads>>>(balance, rate, n)
//> expect balance = balance[i] * (1 + rate[i])
//> require global_load_sectors <= 4 * ceil_div(n, 8)

__global__ void add_interest(float* balance, const float* rate, int n) {
  // Your code here.
}
