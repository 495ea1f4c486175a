// Each kernel waits for 1 ms by the GPU's own clock, so every variant's time is known.
//> buffer int y[2]
//> variant launched
//> launch wait<<<2, 1>>>(y)
//> variant one
//> call inTurn(y, 1, 0)
//> variant two
//> call inTurn(y, 2, 0)
//> variant dawdling
//> call inTurn(y, 2, 3000)
//> variant overlapping
//> call atOnce(y)
//> variant setUp
//> call afterSetUp(y)
//> variant mixed
//> launch wait<<<2, 1>>>(y)
//> call atOnce(y)
//> launch wait<<<2, 1>>>(y)
//> variant lazy
//> call onlyOnce(y)
//> expect y = 7

#include <unistd.h>

__global__ void wait(int* y) {
  const auto now = [] {
    unsigned long long nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
  };
  for (const auto start = now(); now() - start < 1000000;) {
  }
  y[blockIdx.x] = 7;
}

void inTurn(int* y, int count, int microsecondsBetween) {
  for (int turn = 0; turn < count; ++turn) {
    if (turn > 0 && microsecondsBetween > 0) usleep(microsecondsBetween);
    wait<<<2, 1>>>(y);
  }
}

void atOnce(int* y) {
  static cudaStream_t streams[2];
  for (int at = 0; at < 2; ++at) {
    if (streams[at] == nullptr) cudaStreamCreateWithFlags(&streams[at], cudaStreamNonBlocking);
    wait<<<1, 1, 0, streams[at]>>>(y + at);
  }
}

void afterSetUp(int* y) {
  static bool ready = false;
  inTurn(y, ready ? 1 : 20, 0);
  ready = true;
}

void onlyOnce(int* y) {
  static bool done = false;
  if (!done) inTurn(y, 1, 0);
  done = true;
}
