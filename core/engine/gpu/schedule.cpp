#include "core/engine/gpu/schedule.h"

#include "core/engine/gpu/called_library.h"
#include "core/engine/gpu/gpu_module.h"

namespace kernelpad {
namespace {

struct ArrayState {
  const GpuArray* array = nullptr;
  /// At most one of the two lacks what the other has been given.
  bool arrayStale = false;
  bool bufferStale = false;
  bool changed = false;
  bool read = false;
};

/// Whether it is given a view of the array's buffer that is not the array's own.
bool viewsBufferItself(const Launch& launch, const GpuArray& array) {
  return std::ranges::any_of(launch.views, [&](const View* view) {
    return view->request().address == array.buffer().address &&
           static_cast<const GpuView*>(view)->array() == nullptr;
  });
}

void prepareArray(ArrayState& state, const Launch& launch, std::vector<GpuCommand>& commands) {
  const KernelTraits& traits = launch.declared->traits;
  const GpuArray& array = *state.array;
  bool readsArray = false;
  bool writesArray = false;
  for (const View* view : launch.views) {
    if (static_cast<const GpuView*>(view)->array() != &array) continue;
    readsArray = readsArray || traits.reads.images;
    writesArray =
        writesArray || (traits.writes.images && view->request().kind == ViewKind::Surface);
  }
  const bool writesBuffer =
      traits.writes.fromTables || pointsInto(array.buffer(), launch, traits.writes);
  const bool readsBuffer = traits.reads.fromTables ||
                           pointsInto(array.buffer(), launch, traits.reads) ||
                           viewsBufferItself(launch, array);
  if ((readsArray || writesArray) && std::exchange(state.arrayStale, false))
    commands.emplace_back(ArrayCopy{&array, true});
  if ((readsBuffer || writesBuffer) && std::exchange(state.bufferStale, false))
    commands.emplace_back(ArrayCopy{&array, false});
  state.read = state.read || readsArray;
  if (writesArray) {
    state.bufferStale = state.changed = true;
  } else if (writesBuffer) {
    state.arrayStale = state.changed = true;
  }
}

}  // namespace

Schedule Schedule::of(const QList<Launch>& launches) {
  std::vector<ArrayState> states;
  for (const Launch& launch : launches) {
    for (const View* view : launch.views) {
      const GpuArray* array = static_cast<const GpuView*>(view)->array();
      if (array != nullptr && std::ranges::count(states, array, &ArrayState::array) == 0)
        states.push_back({array});
    }
  }
  Schedule schedule;
  for (const Launch& launch : launches) {
    // Kernelpad's own kernels only read through views.
    for (ArrayState& state : states) {
      if (launch.declared != nullptr) prepareArray(state, launch, schedule.commands);
    }
    schedule.commands.emplace_back(launch);
  }
  for (const ArrayState& state : states) {
    schedule.loads.emplace_back(ArrayCopy{state.array, true});
    // Loading an output again would only push other data out of L2.
    if (state.changed && state.read) schedule.reloads.push_back(schedule.loads.back());
    if (state.bufferStale) schedule.stores.emplace_back(ArrayCopy{state.array, false});
  }
  return schedule;
}

Attempt<void> enqueue(std::span<const GpuCommand> commands, CUstream stream) {
  for (const GpuCommand& command : commands) {
    if (const auto* copy = std::get_if<ArrayCopy>(&command)) {
      KERNELPAD_TRY(copy->array->enqueueCopy(copy->fromBuffer, stream));
      continue;
    }
    const auto& launch = std::get<Launch>(command);
    KERNELPAD_TRY(launch.isCall() ? CalledLibrary::of(launch).run(launch)
                                  : GpuModule::enqueue(launch, stream));
  }
  return {};
}

}  // namespace kernelpad
