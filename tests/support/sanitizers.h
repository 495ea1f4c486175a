#pragma once

#include <dlfcn.h>

namespace kernelpad::test {

/// No macro says so, since the tests' own code need not be instrumented.
inline bool runsUnderSanitizer() {
  return dlsym(RTLD_DEFAULT, "__asan_init") != nullptr ||
         dlsym(RTLD_DEFAULT, "__tsan_init") != nullptr;
}

}  // namespace kernelpad::test
