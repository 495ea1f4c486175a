/*
# Precision

<!-- open: variant plain_float, pane Buffers -->

A floating-point number keeps a fixed number of significant digits, and
every addition rounds to them. Neural networks often store their numbers
in 16 bits, to halve the bytes that they move.

| Type | Bytes | Digits, about |
|---|--:|--:|
| `half` | 2 | 3 |
| `float` | 4 | 7 |
| `double` | 8 | 16 |

Long sums are the danger. As a sum grows, more of each small term falls
off its end. So such networks keep their sums in `float`, and even that
has limits.

![With 7 digits, a large sum loses the last digits of a small term.](figures/precision.svg)

Here each thread adds 0.1 over and over, each for longer than the last.
The plot of `error` shows how far the sums are from the truth. Read its
scale as you change variant.

- In `plain_float`, the roundings lean the same way for long stretches,
  and pile up.
- `compensated` is Kahan's method. It works out what each addition lost,
  and puts that into the next. Its error stays in the last digit, but it
  takes several times as long.
- `in_double` has digits to spare, until it stores the result as a
  `float`.

All three are called correct, because `rtol 1e-2` allows an error of
1 %. Such a **tolerance** is a decision about how much error you can
bear.

## Try this

- [ ] Drag `terms` up to 100 or more. Why does the error of
  `plain_float` turn at sharp corners?
  <!-- done: changed terms and ran -->
- [ ] Change `rtol 1e-2` to `rtol 1e-6` and run. Which variants still
  pass?
  <!-- done: plain_float is wrong and compensated is correct -->
- [ ] Keep that, change `0.1f` to `0.125f`, and run. Where has the error
  gone?
  <!-- done: code has "0.125f" and code has "rtol 1e-6" and all is correct -->

## Hint 1

The digits are binary. Whenever the sum passes a power of two, one more
digit of the term is cut off, and it may round the other way.

## Hint 2

In binary, 0.1 never ends, while 0.125 is exactly 0.001.
*/

//> let n = 256
//> let terms = simulated ? 32 : 1000  // 1 to 1000
//> buffer int counts[n] = i * terms + randint(1, terms + 1)
//> buffer float sums[n]
//> buffer float error[n]
//> scratch error  // only to look at: it differs between the variants
//> variant plain_float
//> launch plain<float><<<1, n>>>(counts, sums, error)
//> variant compensated
//> launch compensated<<<1, n>>>(counts, sums, error)
//> variant in_double
//> launch plain<double><<<1, n>>>(counts, sums, error)
//> expect sums = double(TERM) * counts[i] rtol 1e-2
//> show error as plot

constexpr float TERM = 0.1f;

template <class Number>
__global__ void plain(const int* counts, float* sums, float* error) {
  int t = threadIdx.x, count = counts[t];
  Number sum = 0;
  for (int k = 0; k < count; ++k) sum += TERM;
  sums[t] = sum;
  error[t] = float(sum) - double(TERM) * count;
}

__global__ void compensated(const int* counts, float* sums,
                            float* error) {
  int t = threadIdx.x, count = counts[t];
  float sum = 0, lost = 0;
  for (int k = 0; k < count; ++k) {
    float term = TERM + lost;
    float next = sum + term;
    lost = term - (next - sum);
    sum = next;
  }
  sums[t] = sum;
  error[t] = sum - double(TERM) * count;
}
