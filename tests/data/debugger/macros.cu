//> tune TILE = 8, 16
//> options -DGIVEN=3
//> buffer int y[32]
//> launch k<32, true><<<1, 32>>>(y, 5)
#include <climits>
#define TILE 4
#define AREA (TILE * TILE)
#define SHIFT -1
#define TX threadIdx.x
#define SCALE 0.5f
#define SUM 4 + 4
#define STEP 1
#define STEPS (2 * STEP)
#define SYNC __syncthreads()
#define ITSELF ITSELF
#define UNUSED 1
#define OPEN (
#define CLOSE )
#define LESS(a, b) ((a) < (b))
#ifdef GIVEN
#define WIDTH 20
#else
#define WIDTH 10
#endif
#define DEPTH 2
#ifndef DEPTH
#define DEPTH 1
#endif
namespace other {
constexpr int ROWS = 1;
}
#define ROWS 2
struct ITSELF {};
enum { LATE = 1 };

template <unsigned BLOCK, bool ODD>
__global__ void k(int* y, int n) {
  int sum = SUM + AREA + GIVEN + SHIFT + STEPS + n + WIDTH + DEPTH + LATE + ROWS;
  int scaled = OPEN sum * SCALE CLOSE;
  SYNC;
  y[TX] = LESS(scaled, INT_MAX) and ODD ? BLOCK : 0;
}

#undef STEP
#define STEP 2
#define n 7
#define LATE 2
