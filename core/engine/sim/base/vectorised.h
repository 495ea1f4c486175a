#pragma once

#include <cstdlib>

namespace kernelpad::sim {

#ifdef __x86_64__

/// KERNELPAD_NO_AVX2 lets one machine test both ways, which must give the same bits.
inline const bool kUsesAvx2 = [] {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2") && std::getenv("KERNELPAD_NO_AVX2") == nullptr;
}();

template <class Loop, class... Arguments>
[[gnu::target("avx2,fma,bmi,bmi2,popcnt"), gnu::flatten]] auto withAvx2(Arguments... arguments) {
  return Loop()(arguments...);
}

template <class Loop, class... Arguments>
[[gnu::noinline, gnu::flatten]] auto withoutAvx2(Arguments... arguments) {
  return Loop()(arguments...);
}

/// Calls a lambda with no captures, compiled for the widest vectors that this processor has.
/// All that it calls is copied into it, so it should be a small loop over lanes.
template <class Loop, class... Arguments>
auto vectorised(Loop /*loop*/, Arguments... arguments) {
  return kUsesAvx2 ? withAvx2<Loop>(arguments...) : withoutAvx2<Loop>(arguments...);
}

#else

template <class Loop, class... Arguments>
auto vectorised(Loop loop, Arguments... arguments) {
  return loop(arguments...);
}

#endif

}  // namespace kernelpad::sim
