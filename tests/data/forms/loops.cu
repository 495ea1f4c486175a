// Nested loops, with counts and sizes that depend on the counters, and a let inside.
//> let rounds = 3
//> buffer int log[64] = 0
//> buffer int next[1] = 0
//> variant launches
//> repeat rounds with outer
//>   let tens = 10 * (outer + 1)
//>   repeat outer with inner
//>     launch note<<<1, inner + 1, 20000 * (outer + 1)>>>(log, next, tens + inner)
//>   end
//>   launch note<<<1, 1>>>(log, next, -tens)
//> end
//> variant graph
//> graph
//> repeat rounds with outer
//>   repeat outer with inner
//>     launch note<<<1, inner + 1>>>(log, next, 10 * (outer + 1) + inner)
//>   end
//>   launch note<<<1, 1>>>(log, next, -10 * (outer + 1))
//> end
//> scratch next
//> expect log = wanted(i, rounds)
//> cases rounds = 1, 2
__device__ int wanted(int i, int rounds) {
  const int all[] = {-9, 21, -19, 31, 33, -29};
  return i < rounds * (rounds + 1) / 2 ? all[i] : 0;
}
__global__ void note(int* log, int* next, int value) {
  if (threadIdx.x == 0) log[(*next)++] = value + blockDim.x;
}
