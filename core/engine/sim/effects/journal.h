#pragma once

#include "core/engine/sim/effects/global_state.h"

namespace kernelpad::sim {

/// The accesses to global memory of blocks that run ahead of their turn, in order.
class Journal {
 public:
  size_t bytes() const { return entries_.size() * sizeof(Entry) + payloads_.size(); }
  size_t reservedBytes() const {
    return entries_.capacity() * sizeof(Entry) + payloads_.capacity();
  }

  void add(GlobalAccess access, const Payload& payload) {
    const size_t count = size_t{access.bytes} * kLanes;
    entries_.push_back({std::move(access), payloads_.size(), payload.states != nullptr});
    for (const u8* part : {payload.data, payload.states})
      if (part != nullptr) payloads_.insert(payloads_.end(), part, part + count);
  }

  /// Performs them, and forgets them.
  void commit(GlobalState& global, const GlobalState::Caller& caller) {
    for (const Entry& entry : entries_) {
      const u8* data = payloads_.data() + entry.payload;
      const size_t count = size_t{entry.access.bytes} * kLanes;
      global.perform(entry.access, {data, entry.hasStates ? data + count : nullptr}, caller);
    }
    clear();
  }

  /// It keeps its memory.
  void clear() {
    entries_.clear();
    payloads_.clear();
  }

 private:
  struct Entry {
    GlobalAccess access;
    size_t payload;
    bool hasStates;
  };

  std::vector<Entry> entries_;
  std::vector<u8> payloads_;
};

}  // namespace kernelpad::sim
