#include "core/engine/gpu/gate.h"

#include <QScopeGuard>

#include <atomic>

#include "core/engine/gpu/gpu_module.h"

namespace kernelpad {

Gate::~Gate() {
  if (opened_ != nullptr) context_.api().memFreeHost(opened_);
}

Attempt<void> Gate::prepare() {
  if (opened_ != nullptr) return {};
  const cuda::Driver& api = context_.api();
  void* memory = nullptr;
  KERNELPAD_TRY(
      context_.check(api.memHostAlloc(&memory, sizeof *opened_, CU_MEMHOSTALLOC_DEVICEMAP)));
  opened_ = new (memory) unsigned(0);
  return context_.check(api.memHostGetDevicePointer(&openedOnDevice_, memory, 0));
}

Attempt<void> Gate::holdFor(Module& support, const std::function<Attempt<void>()>& enqueue) {
  KERNELPAD_TRY(prepare());
  const std::atomic_ref<unsigned> opened(*opened_);
  const unsigned ticket = opened + 1;
  const auto open = qScopeGuard([&] { opened = ticket; });
  KERNELPAD_TRY(GpuModule::enqueue(
      {&support, "kernelpad_gate", {}, {}, 0, argumentsOf(openedOnDevice_, ticket)}));
  return enqueue();
}

}  // namespace kernelpad
