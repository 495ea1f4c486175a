#include "core/engine/execute/shaken_runs.h"

#include "core/engine/execute/host_search.h"

namespace kernelpad {
namespace {

bool isShakable(const Buffer& input) {
  return input.declared.initialised && isReal(input.shape.element);
}

}  // namespace

bool ShakenRuns::haveInputs() const {
  return std::ranges::any_of(workspace_.buffers(), isShakable) ||
         std::ranges::any_of(workspace_.filledVariables(), isShakable);
}

Attempt<void> ShakenRuns::keep(DeviceSpan span, std::vector<Saved>& list) {
  auto copy = workspace_.device().allocate({span.bytes});
  KERNELPAD_TRY(copy);
  KERNELPAD_TRY(workspace_.device().copy((*copy)->span().address, span));
  list.push_back({span.address, std::move(*copy)});
  return {};
}

Attempt<void> ShakenRuns::save(const QList<const Buffer*>& outputs) {
  for (const Buffer* output : outputs) KERNELPAD_TRY(keep(output->live->span(), outputs_));
  for (const Restore& variable : workspace_.variableRestores())
    KERNELPAD_TRY(keep({variable.to, variable.from.bytes}, outputs_));
  for (const Buffer& variable : workspace_.filledVariables()) {
    KERNELPAD_TRY(workspace_.spanOf(variable).and_then(
        [this](DeviceSpan span) { return keep(span, filledVariables_); }));
  }
  for (const Buffer& input : workspace_.buffers()) {
    if (!isShakable(input)) continue;
    layout::Search itself = BufferSearch::describe(input, layout::Test::Marked);
    itself.got = itself.want = input.initial->span().address;
    const Attempt<layout::Survey> survey = search_.survey(itself);
    KERNELPAD_TRY(survey);
    inputSize_ = std::max(inputSize_, typicalSize(*survey));
  }
  return {};
}

DeviceAddress ShakenRuns::savedCopyOf(const Buffer& output) const {
  return std::ranges::find(outputs_, output.live->span().address, &Saved::home)
      ->copy->span()
      .address;
}

Attempt<void> ShakenRuns::reset(bool secondPoison) {
  // The workspace has the last word on a variable that kernels may change.
  for (const Saved& variable : filledVariables_)
    KERNELPAD_TRY(workspace_.device().copy(variable.home, variable.copy->span()));
  return workspace_.reset(secondPoison);
}

Attempt<void> ShakenRuns::run(const Buffer& output) {
  const auto shakeOf = [&](const Buffer& input, DeviceSpan span) {
    const layout::ElementType& type = input.shape.element;
    return layout::Shake{type, span.address, std::min<qint64>(input.count, span.bytes / type.bytes),
                         stepsToShake(type, output.shape.element), ++shakes_};
  };
  KERNELPAD_TRY(reset(false));
  for (const Buffer& input : workspace_.buffers()) {
    if (isShakable(input)) KERNELPAD_TRY(search_.shake(shakeOf(input, input.live->span())));
  }
  for (const Buffer& input : workspace_.filledVariables()) {
    if (!isShakable(input)) continue;
    // A kernel cannot write constant memory.
    KERNELPAD_TRY(workspace_.spanOf(input).and_then([&](DeviceSpan span) {
      return HostSearch(workspace_.device(), workspace_.pacing()).shake(shakeOf(input, span));
    }));
  }
  return launcher_();
}

Attempt<void> ShakenRuns::restore(bool secondPoison) {
  KERNELPAD_TRY(reset(secondPoison));
  for (const Saved& output : outputs_)
    KERNELPAD_TRY(workspace_.device().copy(output.home, output.copy->span()));
  return {};
}

}  // namespace kernelpad
