#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#include "core/engine/sim/base/lanes.h"

namespace kernelpad::sim {

/// What is known of each byte of simulated memory.
enum ByteState : u8 {
  Unwritten,
  Written,
  /// Undefined bits were stored here, and the block remembers where they came from.
  Copied,
  /// An asynchronous copy to here has not been waited for.
  InFlight,
};

/// The states of eight written bytes.
constexpr u64 kAllWritten = 0x0101010101010101;

/// Reads 1, 2, 4 or 8 bytes.
inline u64 readBytes(const u8* from, u32 count) {
  const auto as = [from](auto value) -> u64 {
    std::memcpy(&value, from, sizeof value);
    return value;
  };
  if (count == 4) return as(u32{});
  if (count == 8) return as(u64{});
  return count == 2 ? as(u16{}) : *from;
}

inline void writeBytes(u8* to, u64 value, u32 count) {
  if (count == 4)
    std::memcpy(to, &value, 4);
  else if (count == 8)
    std::memcpy(to, &value, 8);
  else if (count == 2)
    std::memcpy(to, &value, 2);
  else
    *to = static_cast<u8>(value);
}

/// An array of zeros whose pages cost nothing until they are touched. Throws std::bad_alloc.
template <class T>
class ZeroedArray {
 public:
  ZeroedArray() = default;
  explicit ZeroedArray(size_t count)
      : items_(static_cast<T*>(std::calloc(count + 1, sizeof(T))), Free{true}) {
    if (!items_) throw std::bad_alloc();
  }

  /// Its owner must outlive it.
  static ZeroedArray borrowing(T* items) {
    ZeroedArray array;
    array.items_ = {items, Free{false}};
    return array;
  }

  T* data() const { return items_.get(); }
  T& operator[](size_t index) const { return data()[index]; }

 private:
  struct Free {
    bool owns;

    void operator()(T* items) const {
      if (owns) std::free(items);
    }
  };

  std::unique_ptr<T, Free> items_{nullptr, Free{true}};
};

/// Some bytes that another owns, and the state of each.
struct ByteView {
  u8* data;
  u8* states;
};

/// Shared memory, a launch's arguments, or a warp's stacks.
struct ScratchBytes {
  std::vector<u8> data;
  std::vector<u8> states;

  /// Unwritten bytes read as all ones, which is a NaN or -1, and so shows in a result.
  void reset(size_t offset, size_t count) {
    if (count == 0) return;
    if (data.size() < offset + count) {
      data.resize(offset + count);
      states.resize(offset + count);
    }
    std::memset(&data[offset], 0xff, count);
    std::memset(&states[offset], Unwritten, count);
  }

  ByteView from(size_t offset) { return {data.data() + offset, states.data() + offset}; }
};

}  // namespace kernelpad::sim
