/*
# Most of it is missing

*After week 1.*

`convert` should turn `n` temperatures from Celsius to Fahrenheit, so
that 100 becomes 212. It is launched in blocks of 128 threads, with a
thread for each temperature and a few to spare.

The formula is right, but most of `fahrenheit` is never written. Run the
file, and look at which elements are. Then give every thread an element
of its own. The spare ones must do nothing.

Leave the `//>` lines as they are. The `cases` line repeats the check
with other values of `n`.

## Limits

The limit on stores asks that all threads share the work: a warp that
stores together makes one request, and a thread that stores alone makes
one for each element.

## Hint 1

`threadIdx.x` starts again from 0 in every block. So which elements does
the second block write?

## Hint 2

Add the number of threads in all the blocks before this one. Then
compare the index with `n`.
*/

//> let n = simulated ? 1000 : 1000000
//> cases n = 1, 127, 129
//> buffer float celsius[n] = uniform(-10, 40)
//> buffer float fahrenheit[n]
//> launch convert<<<ceil_div(n, 128), 128>>>(celsius, fahrenheit, n)
//> expect fahrenheit = 1.8f * celsius[i] + 32
//> require global_store_requests <= 4 * ceil_div(n, 32)

__global__ void convert(const float* celsius, float* fahrenheit, int n) {
  int i = threadIdx.x;
  fahrenheit[i] = 1.8f * celsius[i] + 32;
}
