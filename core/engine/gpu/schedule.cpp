#include "core/engine/gpu/schedule.h"

#include "core/engine/gpu/gpu_module.h"

namespace kernelpad {
namespace {

struct ArrayState {
  const GpuArray* array = nullptr;
  /// At most one of the two lacks what the other has been given.
  bool arrayStale = false;
  bool bufferStale = false;
  bool changed = false;
};

enum class BufferUse { None, Reads, MayWrite };

/// Other than through the array.
BufferUse useOf(DeviceSpan buffer, const Launch& launch) {
  const auto within = [&](DeviceAddress address) {
    return address - buffer.address < static_cast<quint64>(buffer.bytes);
  };
  BufferUse use = BufferUse::None;
  for (const View* view : launch.views) {
    const ViewRequest& request = view->request();
    if (!within(request.address) || static_cast<const GpuView*>(view)->array() != nullptr) continue;
    use =
        std::max(use, request.kind == ViewKind::TensorMap ? BufferUse::MayWrite : BufferUse::Reads);
  }
  for (qsizetype at = 0; at < launch.arguments.size(); ++at) {
    if (std::ranges::none_of(launch.arguments[at].addresses(), within)) continue;
    const PointerSources& writes = launch.declared->traits.writes;
    use = std::max(use, writes.unknown || writes.parameters.contains(at) ? BufferUse::MayWrite
                                                                         : BufferUse::Reads);
  }
  return use;
}

void prepareArray(ArrayState& state, const Launch& launch, std::vector<GpuCommand>& commands) {
  bool viewed = false;
  bool surface = false;
  for (const View* view : launch.views) {
    if (static_cast<const GpuView*>(view)->array() != state.array) continue;
    viewed = true;
    surface = surface || view->request().kind == ViewKind::Surface;
  }
  const BufferUse use = useOf(state.array->buffer(), launch);
  if (viewed && std::exchange(state.arrayStale, false))
    commands.emplace_back(ArrayCopy{state.array, true});
  if (use != BufferUse::None && std::exchange(state.bufferStale, false))
    commands.emplace_back(ArrayCopy{state.array, false});
  if (surface) {
    state.bufferStale = state.changed = true;
  } else if (use == BufferUse::MayWrite) {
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
    if (state.changed) schedule.reloads.push_back(schedule.loads.back());
    if (state.bufferStale) schedule.stores.emplace_back(ArrayCopy{state.array, false});
  }
  return schedule;
}

Attempt<void> enqueue(std::span<const GpuCommand> commands, CUstream stream) {
  for (const GpuCommand& command : commands) {
    const auto* copy = std::get_if<ArrayCopy>(&command);
    KERNELPAD_TRY(copy != nullptr ? copy->array->enqueueCopy(copy->fromBuffer, stream)
                                  : GpuModule::enqueue(std::get<Launch>(command), stream));
  }
  return {};
}

}  // namespace kernelpad
