// Each variant but the last goes wrong in its own way, on its call line.
//> buffer int y[32]
//> variant crash
//> call readOnHost(y)
//> variant overflow
//> call recurse(y, 0)
//> variant exit
//> call giveUp()
//> variant assert
//> call insist(0)
//> variant throw
//> call complain()
//> variant hang
//> call linger()
//> variant left
//> call launch(y, 2000)
//> variant returned
//> call cudaSetDevice(1000)
//> variant overrun
//> call launch(y, 33)
//> variant reset
//> call reset()
//> variant good
//> call launch(y, 32)
//> expect y = i

#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <stdexcept>

__global__ void count(int* y) { y[threadIdx.x] = threadIdx.x; }

void readOnHost(volatile int* y) { y[1] = y[0]; }
int recurse(int* y, int depth) { return depth < 0 ? 0 : recurse(y, depth + 1) + *(volatile int*)&depth; }
void giveUp() { std::printf("no luck\n"), std::exit(3); }
void insist(int value) { assert(value == 1); }
void complain() { throw std::runtime_error("too hard"); }
void linger() { sleep(30); }
void launch(int* y, int threads) { count<<<1, threads>>>(y); }
void reset() { cudaDeviceReset(); }
