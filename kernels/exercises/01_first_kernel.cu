/*
# Your first kernel

`convert` should turn `n` temperatures from Celsius to Fahrenheit, with one
thread for each. The formula is right, but most of `fahrenheit` is never
written.

Give every thread an element of its own. There are a few more threads than
temperatures, and the spare ones must do nothing.

## Hint

`threadIdx.x` starts again from 0 in every block. How many threads are there in
all the blocks before this one? Once you have the index, compare it with `n`.
*/

//> let n = simulated ? 1000 : 1000000
//> buffer float celsius[n] = uniform(-40, 40)
//> buffer float fahrenheit[n]
//> launch convert<<<ceil_div(n, 128), 128>>>(celsius, fahrenheit, n)
//> expect fahrenheit = 1.8f * celsius[i] + 32
//> work bytes = 8.0 * n

__global__ void convert(const float* celsius, float* fahrenheit, int n) {
  int i = threadIdx.x;
  fahrenheit[i] = 1.8f * celsius[i] + 32;
}
