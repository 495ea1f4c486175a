#pragma once

#include <cstdlib>

/// An environment variable, as a number.
inline int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::atoi(value) : otherwise;
}

// The symbol is named apart from the function, which need not then take the header's parameters.
#define EXPORTED(symbol, name, ...)                  \
  extern "C" int name(__VA_ARGS__) __asm__(#symbol); \
  extern "C" int name(__VA_ARGS__)
