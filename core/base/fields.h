#pragma once

#include <tuple>

/// Names the members of a plain value, so that cbor.h can write and read it.
#define KERNELPAD_FIELDS(...)                              \
  static constexpr const char* kFieldNames = #__VA_ARGS__; \
  auto fields() { return std::tie(__VA_ARGS__); }          \
  auto fields() const { return std::tie(__VA_ARGS__); }
