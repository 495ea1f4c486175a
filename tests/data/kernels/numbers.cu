// Integers, floats of each width, and the maths library.
//> options --device-int128
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "corpus.cuh"

template <class Real>
__device__ void put(float* out, Real a, Real b, Real c, Real d, Real e, Real f, Real g, Real h) {
  const Real all[] = {a, b, c, d, e, f, g, h};
  for (int k = 0; k < 8; ++k) out[8 * I + k] = all[k];
}

KERNEL(integer_division) {
  long long wide = (long long)W(I) << 31 ^ -(long long)W(I + 1);
  int divisor = int(W(I + 2)) >> T % 28 | 1;
  out[I] = bits((unsigned long long)(wide / divisor + wide % 1000003)) + int(W(I)) % divisor + W(I) / 7;
}

KERNEL(wide_integers) {
  unsigned __int128 x = (unsigned __int128)W(I) << 70 | W(I + 1);
  x = x * x + (x >> T % 100);
  out[I] = bits((unsigned long long)(x / (W(I + 2) | 1) >> 30));
}

KERNEL(bit_intrinsics) {
  unsigned a = W(I), b = W(I + 1);
  out[I] = __clz(a >> LANE) + __ffs(a << LANE) + __byte_perm(a, b, b) + __funnelshift_l(a, b, T) +
           __umulhi(a, b) + __mul24(a, b) + __sad(a, b, 1) + __hadd(int(a), int(b)) + __dp4a(a, b, 5u);
}

KERNEL(packed_integers) {
  unsigned a = W(I), b = W(I + 1);
  out[I] = __vadd2(a, b) ^ __vaddus4(a, b) ^ __vmaxs2(a, b) ^ __vabsdiffu4(a, b) ^ __vcmpgts4(a, b) ^
           __vavgu4(a, b) ^ __vsadu4(a, b) ^ __vsubss2(a, b) ^ __vimax3_s32(a, b, T);
}

KERNEL(directed_rounding) {
  float a = R(I), b = R(I + 1);
  out[I] = bits(__fadd_rd(a, b)) ^ bits(__fmul_ru(a, b)) * 3 ^ bits(__fdiv_rz(a, b)) * 5 ^ bits(__dsqrt_rd(a + 1.0)) ^
           __float2int_rd(a * 1e6f) ^ bits(__uint2float_ru(W(I))) ^ bits(__saturatef(2 * a));
}

KERNEL(exact_functions) {
  float a = R(I) * 100, b = R(I + 1);
  int exponent;
  float whole;
  out[I] = bits(floorf(a)) ^ bits(roundf(a)) * 3 ^ bits(fmodf(a, b)) * 5 ^ bits(sqrtf(fabsf(a))) ^ bits(a / b) * 7 ^
           bits(frexpf(a, &exponent)) ^ bits(ldexpf(b, T - 140)) ^ bits(modff(a, &whole)) * 9 ^
           bits(nextafterf(a, b)) ^ bits(remainder(double(a), double(b))) ^ lrintf(a);
  out[512 + I] = exponent + bits(whole);
}

KERNEL(compensated_sum) {
  double sum = 0, lost = 0;
  for (int k = 0; k < 50; ++k) {
    double term = R(I + k) / double(k + 3) - lost, next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  out[I] = bits(sum);
}

KERNEL(halves) {
  __half a = R(I), b = R(I + 1) * 300;
  __half2 pair = __hfma2(__halves2half2(a, b), __floats2half2_rn(R(I + 2), 250), __half2half2(a));
  pair = __hmax2(__hsub2_rn(pair, __lowhigh2highlow(pair)), __hlt2(pair, __half2half2(b)));
  out[I] = *(unsigned*)&pair + __half2int_rz(__hmul_rn(a, b));
}

KERNEL(brain_floats) {
  __nv_bfloat16 a = R(I), b = R(I + 1) * 1e20f;
  __nv_bfloat162 pair = __hfma2(__halves2bfloat162(a, b), __floats2bfloat162_rn(R(I + 2), 3), __bfloat162bfloat162(a));
  pair = __hmin2(__habs2(pair), __hadd2(pair, pair));
  out[I] = *(unsigned*)&pair + bits(__bfloat162float(__hmul(a, b)));
}

APPROXIMATE(half_functions, 2e-3) {
  __half x = R(I) + 1.5f;
  put<float>(out, hexp(x), hlog(x), hsin(x), hcos(x), hsqrt(x), hrsqrt(x), hrcp(x), __hdiv(x, __half(3)));
}

APPROXIMATE(trigonometry, 1e-6) {
  float x = R(I);
  put(out, sinf(x * 1e9f), cosf(x * 50), tanf(x), asinf(x), acosf(x), atan2f(x, R(I + 1)), sinpif(x * 9), tanhf(3 * x));
}

APPROXIMATE(exponentials, 1e-6) {
  float x = R(I), y = x + 1.25f;
  put(out, expf(20 * x), logf(y), powf(y, 7 * x), log1pf(y), expm1f(x), cbrtf(x), hypotf(x, y), sinhf(4 * x));
}

APPROXIMATE(special_functions, 3e-6) {
  float x = R(I), y = 3 * x + 3.5f;
  put(out, erff(2 * x), erfcf(y), erfinvf(x), lgammaf(y), tgammaf(y), j0f(4 * y), normcdff(x), rsqrtf(y));
}

APPROXIMATE(fast_intrinsics, 3e-6) {
  float x = R(I), y = x + 1.25f;
  put(out, __sinf(3 * x), __cosf(3 * x), __expf(x), __logf(y), __powf(y, x), __fdividef(x, y), __tanf(x), __exp10f(x));
}

// Only a double's last bits may differ, so what is compared is what lies beyond a float's.
APPROXIMATE(double_functions, 1e-5) {
  double x = R(I), y = x + 1.25;
  auto tail = [](double value) { return (value - float(value)) / (1 + fabs(value)) * 1e10; };
  put(out, tail(sin(x * double(1e15))), tail(exp(x)), tail(log(y)), tail(pow(y, x)), tail(atan(x)), tail(erf(x)), tail(cbrt(x)), tail(rsqrt(y)));
}

APPROXIMATE(gravity, 1e-5) {
  for (int j = 0; j < 64; ++j) {
    float dx = R(2 * j) - R(2 * I), dy = R(2 * j + 1) - R(2 * I + 1), pull = rsqrtf(dx * dx + dy * dy + 0.5f);
    out[I] += dx * pull * pull * pull;
  }
}
