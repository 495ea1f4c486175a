#include "core/engine/execute/perturbed_runs.h"

#include <QSet>

#include <cmath>
#include <cstring>

#include "core/engine/execute/host_search.h"

namespace kernelpad {
namespace {

bool isPerturbable(const Buffer& input) {
  return input.declared.initialised && isReal(input.shape.element);
}

/// Judges by its first values: they are whole, none is negative, and they vary.
Attempt<bool> looksLikeIndices(Device& device, const Buffer& input) {
  constexpr qint64 kSampledBytes = 16 << 10;
  constexpr qsizetype kFewestDifferent = 8;
  const layout::ElementType& type = input.shape.element;
  const Attempt<QByteArray> bytes =
      device.download({input.initial->span().address, std::min(input.bytes(), kSampledBytes)});
  KERNELPAD_TRY(bytes);
  QSet<double> values;
  for (qsizetype at = 0; at + type.scalarBytes <= bytes->size(); at += type.scalarBytes) {
    layout::Bits bits = 0;
    std::memcpy(&bits, bytes->constData() + at, type.scalarBytes);
    const double value = layout::valueOf(bits, type);
    if (value < 0 || value != std::floor(value)) return false;
    values.insert(value);
  }
  return values.size() >= kFewestDifferent;
}

}  // namespace

bool PerturbedRuns::haveInputs() const {
  return std::ranges::any_of(workspace_.buffers(), isPerturbable) ||
         std::ranges::any_of(workspace_.filledVariables(), isPerturbable);
}

Attempt<void> PerturbedRuns::keep(DeviceSpan span, std::vector<Saved>& list) {
  auto copy = workspace_.device().allocate({span.bytes});
  KERNELPAD_TRY(copy);
  KERNELPAD_TRY(workspace_.device().copy((*copy)->span().address, span));
  list.push_back({span.address, std::move(*copy)});
  return {};
}

Attempt<void> PerturbedRuns::save(const QList<const Buffer*>& outputs) {
  for (const Buffer* output : outputs) KERNELPAD_TRY(keep(output->live->span(), outputs_));
  for (const Restore& variable : workspace_.variableRestores())
    KERNELPAD_TRY(keep({variable.to, variable.from.bytes}, outputs_));
  for (const Buffer& variable : workspace_.filledVariables()) {
    KERNELPAD_TRY(workspace_.spanOf(variable).and_then(
        [this](DeviceSpan span) { return keep(span, filledVariables_); }));
  }
  for (const Buffer& input : workspace_.buffers()) {
    if (!isPerturbable(input)) continue;
    layout::Search itself = BufferSearch::describe(input, layout::Test::Marked);
    itself.got = itself.want = input.initial->span().address;
    const Attempt<layout::Survey> survey = search_.survey(itself);
    KERNELPAD_TRY(survey);
    inputSize_ = std::max(inputSize_, typicalSize(*survey));
    const Attempt<bool> indices = looksLikeIndices(workspace_.device(), input);
    KERNELPAD_TRY(indices);
    if (*indices) likeIndices_ = input.declared.name;
  }
  return {};
}

DeviceAddress PerturbedRuns::savedCopyOf(const Buffer& output) const {
  return std::ranges::find(outputs_, output.live->span().address, &Saved::home)
      ->copy->span()
      .address;
}

Attempt<void> PerturbedRuns::reset(bool secondPoison) {
  // The workspace has the last word on a variable that kernels may change.
  for (const Saved& variable : filledVariables_)
    KERNELPAD_TRY(workspace_.device().copy(variable.home, variable.copy->span()));
  return workspace_.reset(secondPoison);
}

Attempt<void> PerturbedRuns::run(const Buffer& output) {
  const auto perturbationOf = [&](const Buffer& input, DeviceSpan span) {
    const layout::ElementType& type = input.shape.element;
    return layout::Perturbation{type, span.address,
                                std::min<qint64>(input.count, span.bytes / type.bytes),
                                stepsToPerturb(type, output.shape.element), ++perturbations_};
  };
  KERNELPAD_TRY(reset(false));
  for (const Buffer& input : workspace_.buffers()) {
    if (isPerturbable(input))
      KERNELPAD_TRY(search_.perturb(perturbationOf(input, input.live->span())));
  }
  for (const Buffer& input : workspace_.filledVariables()) {
    if (!isPerturbable(input)) continue;
    // A kernel cannot write constant memory.
    KERNELPAD_TRY(workspace_.spanOf(input).and_then([&](DeviceSpan span) {
      return HostSearch(workspace_.device(), workspace_.pacing())
          .perturb(perturbationOf(input, span));
    }));
  }
  return launcher_();
}

Attempt<void> PerturbedRuns::restore(bool secondPoison) {
  KERNELPAD_TRY(reset(secondPoison));
  for (const Saved& output : outputs_)
    KERNELPAD_TRY(workspace_.device().copy(output.home, output.copy->span()));
  return {};
}

}  // namespace kernelpad
