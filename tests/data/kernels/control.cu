// Branches, loops, calls and printing.

#include "corpus.cuh"

struct Pair { int key; double weight; };
struct Shape { __device__ virtual unsigned area(unsigned x) const = 0; };
struct Square : Shape { __device__ unsigned area(unsigned x) const override { return x * x; } };
struct Strip : Shape { __device__ unsigned area(unsigned x) const override { return 3 * x; } };

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ Pair heavier(Pair a, Pair b) { return a.weight > b.weight ? a : b; }
__device__ __noinline__ unsigned measure(const Shape& shape, unsigned x) { return shape.area(x); }
__device__ unsigned twice(unsigned x) { return 2 * x; }
__device__ unsigned flipped(unsigned x) { return __brev(x); }
__device__ unsigned (*functions[])(unsigned) = {twice, flipped};

KERNEL(collatz) {
  for (unsigned long long n = W(I) % 5000 + 1; n != 1; ++out[I]) n = n % 2 ? 3 * n + 1 : n / 2;
}

KERNEL(nested_exits) {
  unsigned sum = 0;
  for (int a = 0; a < 9; ++a) {
    if ((W(I) >> a & 3) == 0) continue;
    for (int b = 0; b < a; ++b) {
      if (W(I + b) % 7 == 0) break;
      if (W(I + a) % 61 == b) goto done;
      sum += a * b;
    }
    if (sum > 300) return;
  }
done:
  out[I] = sum;
}

KERNEL(dense_switch) {
  unsigned x = W(I);
  for (int step = 0; step < 4; ++step) switch (x % 12) {
      case 0: x += W(step); break;
      case 1: x *= 77;
      case 2: x ^= x >> 7; break;
      case 3: x = __popc(x); break;
      case 4: x -= W(T); break;
      case 5: x /= 13; break;
      case 6: out[512 + I] = x; ++x; break;
      case 7: x = ~x; break;
      case 8: x = __brev(x); break;
      default: x = x << 3 | 1;
    }
  out[I] = x;
}

KERNEL(jump_table) {
  asm("{ targets: .branchtargets first, second, third;\n"
      "brx.idx %1, targets;\n"
      "first: mov.u32 %0, 10; bra end;\n"
      "second: mov.u32 %0, 20; bra end;\n"
      "third: mov.u32 %0, 30;\n"
      "end: }" : "=r"(out[I]) : "r"(W(I) % 3));
}

KERNEL(recursion) { out[I] = fibonacci(W(I) % 9); }

KERNEL(struct_parameters) {
  Pair best = heavier({I, R(I)}, {-I, R(I + 1)});
  out[I] = best.key + bits(best.weight);
}

KERNEL(function_pointers) { out[I] = functions[W(I) % 2](W(I + 1)); }

KERNEL(virtual_calls) {
  Square square;
  Strip strip;
  out[I] = measure(W(I) % 2 ? (const Shape&)square : strip, T);
}

KERNEL(binary_search) {
  unsigned low = 0, high = 65536;
  while (high - low > 1) {
    unsigned middle = (low + high) / 2;
    (middle * middle <= W(I) ? low : high) = middle;
  }
  out[I] = low;
}

KERNEL(mandelbrot) {
  float x = 0, y = 0;
  int n = 0;
  for (; n < 200 && __fmaf_rn(x, x, __fmul_rn(y, y)) < 4; ++n) {
    float next = __fmaf_rn(x, x, __fmaf_rn(-y, y, R(I)));
    y = __fmaf_rn(2 * x, y, R(I + 512));
    x = next;
  }
  out[I] = n;
}

KERNEL(reconvergence) {
  unsigned inside = 0;
  if (W(I) % 3 == 0) {
    for (unsigned k = 0; k < W(I) % 5; ++k) out[512 + I] += W(k);
    inside = 1;
  }
  __syncwarp();
  out[I] = __activemask() - inside;
}

KERNEL(printing) {
  if (T % 50 != 1) return;
  assert(W(I) != 0);
  printf("%d %5u %-8x| %lld %c %s %%\n", -I, T, W(I), -(1LL << 40) * I, 'a' + T % 26, T > 60 ? "high" : "low");
  printf("%f %.3e %g %10.2f %+d %#o %04hd %.2s\n", R(I), R(I) * 1e9, R(I) / 1e7, R(T), T, T, short(W(I)), "abc");
}
