// Kernels that are meant to trip the debugger up.
// The test compares what SHOW prints in the optimised run with what the debugger shows on that line.
// Numbers are exact in their types, so that fusing a product changes none.
//> buffer int in[256] = (i * 37 + 11) % 23 - 5
//> buffer float out[256] = 0
//> variant templates
//> launch templates<<<1, 32>>>(in, out)
//> variant lambdas
//> launch lambdas<<<1, 32>>>(in, out)
//> variant references
//> launch references<<<1, 32>>>(in, out)
//> variant shadows
//> launch shadows<<<1, 32>>>(in, out)
//> variant unions
//> launch unions<<<1, 32>>>(in, out)
//> variant bitFields
//> launch bitFields<<<1, 32>>>(in, out)
//> variant enumerations
//> launch enumerations<<<1, 32>>>(in, out)
//> variant earlyReturns
//> launch earlyReturns<<<1, 32>>>(in, out)
//> variant switches
//> launch switches<<<1, 32>>>(in, out)
//> variant recursion
//> launch recursion<<<1, 32>>>(in, out)
//> variant raggedLoops
//> launch raggedLoops<<<1, 32>>>(in, out)
//> variant bareLoopBody
//> launch bareLoopBody<<<1, 32>>>(in, out)
//> variant macros
//> launch macros<<<1, 32>>>(in, out)
//> variant destructors
//> launch destructors<<<1, 32>>>(in, out)
//> variant cube
//> launch cube<<<dim3(1, 2), dim3(3, 4, 3)>>>(in, out)
//> variant sharedStructs
//> launch sharedStructs<<<1, 32, 128>>>(in, out)
//> variant pointerEnds
//> launch pointerEnds<<<1, 32>>>(in, out)
//> variant unnamedSpace
//> launch unnamedSpace<<<1, 32>>>(in, out)

#define SHOW(e)                                                                      \
  printf("%d|%d|%d|%s|%.17g\n", blockIdx.y * gridDim.x + blockIdx.x,                 \
         (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, __LINE__, #e, \
         (double)(e))

#define REPEAT(name, count) for (int name = 0; name < (count); ++name)
#define DECLARE_SQUARE(name, of) int name = (of) * (of)

enum class Side : unsigned char { Left, Right = 200 };
enum Level { Low = -2, High = 70000 };

struct Flags {
  int small : 3;
  unsigned middle : 11;
  bool on : 1;
  long long wide : 40;
};

struct Base {
  int shared = 1;
  __device__ virtual int area() const { return shared; }
};

struct Square : Base {
  union {
    float side;
    unsigned bits;
  };
  __device__ int area() const override {
    int result = side * side;
    SHOW(side); SHOW(this->shared); SHOW(result);
    return result;
  }
};

struct Counted {
  int& total;
  __device__ explicit Counted(int& outer) : total(outer) {
    total += 10;
    SHOW(total);
  }
  __device__ ~Counted() {
    total += 100;
    SHOW(total);
  }
};

namespace left { __device__ int count = 3; }
__shared__ int everywhere[2][2];

template <class T, int N>
__device__ T sumOf(const T (&items)[N]) {
  __shared__ T copy[32][N];
  T sum{};
  for (T item : items) {
    sum += item;
    SHOW(item); SHOW(sum);
  }
  copy[threadIdx.x][1] = sum;
  SHOW(copy[threadIdx.x][1]); SHOW(items[1]);
  return sum;
}

__device__ int classify(int value) {
  if (value < 0)
    return -1;
  if (value == 0) {
    SHOW(value);
    return 0;
  }
  SHOW(value); return 1;
}

__device__ int fibonacci(int n) {
  if (n < 2) return n;
  int first = fibonacci(n - 1);
  int second = fibonacci(n - 2);
  SHOW(n); SHOW(first); SHOW(second);
  return first + second;
}

__device__ void bump(int& by, int*& place, const float2& pair) {
  by += pair.y;
  ++place;
  SHOW(by); SHOW(*place); SHOW(pair.x);
}

__global__ void templates(const int* in, float* out) {
  int whole[2] = {in[threadIdx.x], 4};
  double real[3] = {0.5, threadIdx.x * 0.125, 1e12};
  out[threadIdx.x] = sumOf(whole) + sumOf(real);
}

__global__ void lambdas(const int* in, float* out) {
  int t = threadIdx.x, total = 0;
  auto add = [&total, t](int more) {
    total += more + t;
    SHOW(total); SHOW(t); SHOW(more);
  };
  auto twice = [=](auto call) mutable {
    t += 100;
    call(t);
    SHOW(t);
  };
  add(in[t]);
  twice(add);
  SHOW(t); SHOW(total);
}

__global__ void references(const int* in, float* out) {
  int pair[2] = {1, in[threadIdx.x]};
  int* place = pair;
  float& result = out[threadIdx.x];
  result = 3;
  int&& moved = pair[1] + 1;
  bump(moved, place, {1.5f, 2});
  SHOW(result); SHOW(moved); SHOW(*place);
}

__global__ void shadows(const int* in, float* out) {
  int i = threadIdx.x;
  {
    SHOW(i);
    float i = 0.5f;
    for (int i = 7; i < 9; ++i) {
      SHOW(i);
    }
    SHOW(i);
  }
  SHOW(i);
}

__global__ void unions(const int* in, float* out) {
  Square square;
  square.side = threadIdx.x;
  const Base& base = square;
  int area = base.area();
  SHOW(square.bits); SHOW(square.shared); SHOW(base.shared); SHOW(area);
}

__global__ void bitFields(const int* in, float* out) {
  int t = threadIdx.x;
  Flags flags{};
  flags.small = t;
  flags.middle = t * 100;
  flags.on = t % 2;
  flags.wide = -(1ll << 36) + t;
  SHOW(flags.small); SHOW(flags.middle); SHOW(flags.on); SHOW(flags.wide); SHOW(flags.middle - 5000);
}

__global__ void enumerations(const int* in, float* out) {
  Side side = threadIdx.x % 2 ? Side::Left : Side::Right;
  Level level = in[threadIdx.x] < 4 ? Low : High;
  SHOW((int)side); SHOW((int)level); SHOW(side == Side::Right); SHOW(level == Low);
}

__global__ void earlyReturns(const int* in, float* out) {
  int t = threadIdx.x;
  if (t % 5 == 0) return;
  int kind = classify(in[t]);
  SHOW(kind);
  if (kind > 0)
    return;
  SHOW(t);
}

__global__ void switches(const int* in, float* out) {
  int value = 0;
  switch (threadIdx.x % 6) {
    case 0:
      value = 10;
      SHOW(value);
      break;
    case 1:
      value = 20;
    case 2: {
      int more = value + 1;
      SHOW(more); value = more; break;
    }
    case 4:
      __shared__ int seen[32];
      seen[threadIdx.x] = 4;
      SHOW(seen[threadIdx.x]);
    default:
      SHOW(value);
  }
  SHOW(value);
}

__global__ void recursion(const int* in, float* out) {
  int result = fibonacci(threadIdx.x % 5);
  SHOW(result);
}

__global__ void raggedLoops(const int* in, float* out) {
  int t = threadIdx.x, k = 0;
  do {
    ++k;
    if ((t + k) % 3 == 0) continue;
    if (k == 3 && t > 20)
      break;
    SHOW(k);
  } while (k < t % 5);
  for (;;) {
    if (++k > 4) goto done;
    SHOW(k);
  }
done:
  SHOW(k);
}

__global__ void bareLoopBody(const int* in, float* out) {
  int t = threadIdx.x;
  int k = t % 3;
  while (k-- > 0)
    SHOW(k);
}

__global__ void macros(const int* in, float* out) {
  REPEAT(k, 2) {
    DECLARE_SQUARE(square, in[threadIdx.x] + k);
    SHOW(k); SHOW(square);
  }
}

__global__ void destructors(const int* in, float* out) {
  int total = threadIdx.x;
  for (int k = 0; k < 2; ++k) {
    Counted guard(total);
    if (total % 2) continue;
    SHOW(guard.total);
  }
  SHOW(total);
}

__global__ void cube(const int* in, float* out) {
  dim3 own = threadIdx;
  int flat = (own.z * blockDim.y + own.y) * blockDim.x + own.x;
  if (flat < 4) everywhere[flat / 2][flat % 2] = flat + left::count;
  __syncthreads();
  SHOW(own.z); SHOW(threadIdx.y); SHOW(flat); SHOW(everywhere[1][flat % 2]); SHOW(left::count);
}

__global__ void sharedStructs(const int* in, float* out) {
  extern __shared__ __align__(16) unsigned char raw[];
  static __shared__ struct { short a; float2 b; } cells[32], *first;
  float* floats = reinterpret_cast<float*>(raw);
  volatile int t = threadIdx.x;
  cells[t] = {short(-t), {1, t * 0.5f}};
  floats[t] = t;
  if (t == 0) first = cells + 1;
  __syncwarp();
  SHOW(cells[31 - t].a); SHOW(first->a); SHOW(cells[t].b.y); SHOW(floats[31 - t]); SHOW(raw[4 * t + 3]);
}

__global__ void pointerEnds(const int* in, float* out) {
  int first[2] = {1, 2}, second[2] = {3, in[threadIdx.x]};
  int sum = 0;
  for (int* p = first; p != first + 2; ++p) {
    sum += *p + second[p - first];
    SHOW(sum); SHOW(p - first);
  }
  int (*function)(int) = classify;
  sum = function(sum - 9);
  SHOW(sum);
}

namespace {
__global__ void unnamedSpace(const int* in, float* out) {
  __shared__ int one;
  if (threadIdx.x == 0) one = in[3];
  __syncthreads();
  SHOW(one);
}
}  // namespace
