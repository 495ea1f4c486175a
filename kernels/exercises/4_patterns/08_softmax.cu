/*
# Softmax

*After week 10.*

Softmax turns a row of scores into probabilities that add up to 1. Apply
it to each row of `x`, and store the results in `y`.

$$y_i = \frac{\exp(x_i)}{\sum_j \exp(x_j)}$$

So the scores 0, 0 and 0.693 give 0.25, 0.25 and 0.5.

The scores here reach several hundred, in both directions, and `expf`
overflows a float above 88. Some rows have one score far above the rest.
But adding one number to all scores of a row does not change its result.

A block is one warp, and takes the row with its own number. The row has
`width` scores, which may be fewer than 32 or many more.

## Limits

Stay with floats. The limit on sectors lets the warp go through its row
about six times, if the lanes share each pass and take neighbouring
scores. Three passes are enough.

## Hint 1

Subtract the row's largest score from all of them. Then no exponential
is above 1, and at least one is exactly 1. That makes three passes: for
the largest, for the sum, and for the results.

## Hint 2

In each pass, lane `t` takes columns `t`, `t + 32` and so on. Start the
search for the largest from a value below any score, such as `-1e30f`.

## Hint 3

Combine the lanes' values with `__shfl_xor_sync(0xffffffff, value, d)`,
for `d` = 16, 8, 4, 2 and 1. That leaves the result in every lane. Do it
once with `fmaxf`, and once with `+`.
*/

//> let rows = simulated ? 12 : 4096
//> let width = 100
//> cases width = 1, 31, 33, 1100
//> buffer float base[rows] = (i % 2 ? 1 : -1) * uniform(150, 300)
//> buffer int peak[rows] = i % 3 == 2 ? randint(0, width) : -1
//> buffer float x[rows][width] = base[row] + uniform(-3, 3) \
//>     + (col == peak[row] ? 200 : randint(0, 4) == 0 ? -120 : 0)
//> buffer float y[rows][width]
//> launch softmax<<<rows, 32>>>(x, y, width)
//> buffer double all[rows] = sum_of_exp(x + i * width, width)
//> expect y = exp(double(x[i])) / all[row] rtol 1e-4 atol 1e-12
//> require global_load_sectors <= rows * (width + 16)
//> require double_instructions == 0

__global__ void softmax(const float* x, float* y, int width) {
  // Your code here.
}

// The check. Doubles are slow, but have room for these exponentials.
__device__ double sum_of_exp(const float* row, int width) {
  double total = 0;
  for (int k = 0; k < width; ++k) total += exp(double(row[k]));
  return total;
}
