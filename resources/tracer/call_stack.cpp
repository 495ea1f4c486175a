#include "resources/tracer/call_stack.h"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <cstring>
#include <utility>

namespace kernelpad_tracer {
namespace {

struct UnwoundStack {
  wire::Frames frames;
  /// Where x86-64 keeps each of those on the stack.
  wire::Frames slots;
  size_t count;
  /// The frame that the unwinding started from, or 0 if the slots do not hold.
  Address origin;

  /// Two calls whose return addresses all lie in the same places came the same way.
  bool isCurrent() const {
    for (size_t at = count; at-- > kOwnFrames;)
      if (*static_cast<const Address*>(pointerTo(slots[at])) != frames[at]) return false;
    return true;
  }

  /// Those of unwind() and its caller, whose slots are used again.
  static constexpr size_t kOwnFrames = 2;
};

[[gnu::noinline]] void unwind(UnwoundStack& stack) {
  stack = {};
  const auto keep = [](_Unwind_Context* frame, void* into) {
    auto& own = *static_cast<UnwoundStack*>(into);
    if (_Unwind_GetIP(frame) == 0) return _URC_END_OF_STACK;
    own.frames[own.count] = _Unwind_GetIP(frame);
    own.slots[own.count] = _Unwind_GetCFA(frame) - sizeof(Address);
    return ++own.count < own.frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(keep, &stack);
}

enum class FrameOwner { Program, Passage, Library };

FrameOwner ownerOf(Address frame) {
  const auto objectOf = [](const void* address) {
    Dl_info ignored;
    void* object = nullptr;
    dladdr1(address, &ignored, &object, RTLD_DL_LINKMAP);
    return static_cast<const link_map*>(object);
  };
  const link_map* object = objectOf(pointerTo(frame));
  // The program itself has no name.
  if (object == nullptr || *object->l_name == '\0') return FrameOwner::Program;
  const bool leadsHere = object == objectOf(reinterpret_cast<void*>(&unwind)) ||
                         std::strstr(object->l_name, "libcuda") != nullptr ||
                         std::strstr(object->l_name, "libcupti") != nullptr;
  return leadsHere ? FrameOwner::Passage : FrameOwner::Library;
}

}  // namespace

wire::Frames unwoundFrames() {
  UnwoundStack stack;
  unwind(stack);
  return stack.frames;
}

[[gnu::noinline]] wire::Frames callerFrames() {
  // Unwinding takes longer than the launch that it is for.
  struct Recent {
    std::array<UnwoundStack, 24> stacks;
    size_t next;
  };
  auto& recent = threadsOwn<Recent>();
  const Address origin = addressOf(__builtin_frame_address(0));
  for (const UnwoundStack& stack : recent.stacks)
    if (stack.origin == origin && stack.isCurrent()) return stack.frames;
  UnwoundStack& fresh = recent.stacks[recent.next++ % recent.stacks.size()];
  unwind(fresh);
  if (fresh.isCurrent()) fresh.origin = origin;
  return fresh.frames;
}

bool passesThroughLibrary(const wire::Frames& frames) {
  // Asking the loader takes longer than most calls.
  auto& recent = threadsOwn<std::array<std::pair<Address, FrameOwner>, 251>>();
  for (const Address frame : frames) {
    auto& [address, owner] = recent[frame % recent.size()];
    if (std::exchange(address, frame) != frame) owner = ownerOf(frame);
    if (owner != FrameOwner::Passage) return owner == FrameOwner::Library;
  }
  return false;
}

}  // namespace kernelpad_tracer
