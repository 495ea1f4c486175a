// Stands before the C library's malloc to learn the size of each block, so that a copy that
// overruns one can be named. A program that brings its own malloc keeps that.

#include "host_blocks.h"

#include <pthread.h>

#include <map>
#include <mutex>

// NOLINTBEGIN(bugprone-reserved-identifier): the C library chose these names.
extern "C" {
void* __libc_malloc(size_t bytes);
void* __libc_calloc(size_t count, size_t bytes);
void* __libc_realloc(void* block, size_t bytes);
void __libc_free(void* block);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace kernelpad_runtime {
namespace {

template <class T>
struct UnwatchedAllocator {
  using value_type = T;

  UnwatchedAllocator() = default;
  template <class Other>
  explicit UnwatchedAllocator(const UnwatchedAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) {
    if (void* block = __libc_malloc(count * sizeof(T))) return static_cast<T*>(block);
    throw std::bad_alloc();
  }
  void deallocate(T* block, size_t /*count*/) { __libc_free(block); }
};

struct HostBlock {
  Size bytes;
  Address caller;
};

using HostBlocks = std::map<Address, HostBlock, std::less<>,
                            UnwatchedAllocator<std::pair<const Address, HostBlock>>>;

std::mutex blocksMutex;

/// Only with the mutex held. It is made without malloc, and never destroyed.
HostBlocks& hostBlocks() {
  alignas(HostBlocks) static std::array<char, sizeof(HostBlocks)> storage;
  static auto* blocks = new (storage.data()) HostBlocks();
  return *blocks;
}

[[gnu::constructor(102)]] void keepBlocksAcrossForks() {
  const auto unlock = [] { blocksMutex.unlock(); };
  pthread_atfork([] { blocksMutex.lock(); }, unlock, unlock);
}

void* rememberBlock(void* block, Size bytes, const void* caller) {
  if (block == nullptr || !watchesBlocksOf(addressOf(caller))) return block;
  const std::lock_guard<std::mutex> lock(blocksMutex);
  hostBlocks()[addressOf(block)] = {bytes, addressOf(caller)};
  return block;
}

void forgetBlock(const void* block) {
  const std::lock_guard<std::mutex> lock(blocksMutex);
  hostBlocks().erase(addressOf(block));
}

}  // namespace

wire::Side sideAt(const void* pointer, Size pitch, Size slicePitch) {
  wire::Side side{addressOf(pointer), pitch, slicePitch};
  const std::lock_guard<std::mutex> lock(blocksMutex);
  auto found = hostBlocks().upper_bound(side.address);
  if (found == hostBlocks().begin()) return side;
  --found;
  if (side.address - found->first < found->second.bytes) {
    side.block = {found->first, found->second.bytes};
    side.blockCaller = found->second.caller;
  }
  return side;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's are reserved.
extern "C" {

[[gnu::weak]] void* malloc(size_t bytes) noexcept {
  return rememberBlock(__libc_malloc(bytes), bytes, __builtin_return_address(0));
}

[[gnu::weak]] void* calloc(size_t count, size_t bytes) noexcept {
  return rememberBlock(__libc_calloc(count, bytes), count * bytes, __builtin_return_address(0));
}

[[gnu::weak]] void* realloc(void* block, size_t bytes) noexcept {
  forgetBlock(block);
  return rememberBlock(__libc_realloc(block, bytes), bytes, __builtin_return_address(0));
}

[[gnu::weak]] void free(void* block) noexcept {
  if (block == nullptr || reportsFreeOf(addressOf(block))) return;
  forgetBlock(block);
  __libc_free(block);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace kernelpad_runtime
