/*
# Many blocks and a guard

*After week 1.*

A bill has `n` lines. Line `i` is for `count[i]` items that cost
`price[i]` cents each. Store the cost of every line in `cost`.

```
price   250   99   1000
count     2    3      1
cost    500  297   1000
```

A block holds at most 1,024 threads, so a long bill needs many blocks.
Here each has 128 threads, and the number of blocks is rounded up. So
the last block may have threads to spare, and these must touch no
memory.

![Ten elements in blocks of four leave two spare threads](figures/guard.svg)

## Limits

The limit on stores asks that all threads share the work: a warp that
stores together makes one request, and a thread that stores alone makes
one for each element.

## Hint 1

`threadIdx.x` starts from 0 in every block. You also have `blockIdx.x`,
the number of the block, and `blockDim.x`, its size.

## Hint 2

The blocks before this one hold `blockIdx.x * blockDim.x` threads. Add
`threadIdx.x`, and do the work only if the result is less than `n`.
*/

//> let n = simulated ? 1000 : 1000000
//> cases n = 1, 127, 129
//> buffer int price[n] = randint(1, 5000)
//> buffer int count[n] = randint(1, 20)
//> buffer int cost[n]
//> launch bill<<<ceil_div(n, 128), 128>>>(price, count, cost, n)
//> expect cost = price[i] * count[i]
//> require global_store_requests <= 4 * ceil_div(n, 32)

__global__ void bill(const int* price, const int* count, int* cost,
                     int n) {
  // Your code here.
}
