#include "core/engine/execute/perturbed_runs.h"

#include <QSet>

#include <cmath>

#include "core/engine/execute/host_search.h"

namespace kernelpad {
namespace {

/// The floating-point members of its elements, if it starts with values.
QList<layout::ElementType> perturbableParts(const Buffer& input) {
  QList<layout::ElementType> parts;
  for (const Member& member : membersOf(input)) {
    const layout::ElementType type = typeOf(member, input.shape.element.bytes);
    if (input.declared.initialised && canBePerturbed(type)) parts.append(type);
  }
  return parts;
}

bool isPerturbable(const Buffer& input) { return !perturbableParts(input).isEmpty(); }

/// Judges by its first values: they are whole, none is negative, and they vary.
Attempt<bool> looksLikeIndices(Device& device, const Buffer& input,
                               const layout::ElementType& type) {
  constexpr qint64 kSampledScalars = 4096;
  constexpr qsizetype kFewestDifferent = 8;
  const qint64 count = std::clamp<qint64>(kSampledScalars / type.components, 1, input.count);
  const Attempt<QByteArray> bytes =
      device.download({input.initial->span().address, count * type.bytes});
  KERNELPAD_TRY(bytes);
  QSet<double> values;
  for (qint64 at = 0; at < count * type.components; ++at) {
    const double value = valueOf(scalarAt(reinterpret_cast<quintptr>(bytes->constData()), type,
                                          at / type.components, at % type.components),
                                 type);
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
    for (const layout::ElementType& part : perturbableParts(input)) {
      layout::Search itself = BufferSearch::describe(input, layout::Test::Marked);
      itself.element = part;
      itself.got = itself.want = input.initial->span().address;
      const Attempt<layout::Survey> survey = search_.survey(itself);
      KERNELPAD_TRY(survey);
      inputSize_ = std::max(inputSize_, typicalSize(*survey));
      const Attempt<bool> indices = looksLikeIndices(workspace_.device(), input, part);
      KERNELPAD_TRY(indices);
      if (*indices) likeIndices_ = input.declared.name;
    }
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

Attempt<void> PerturbedRuns::run(const layout::ElementType& output) {
  const auto perturbationOf = [&](const Buffer& input, const layout::ElementType& type,
                                  DeviceSpan span) {
    return layout::Perturbation{type, span.address,
                                std::min<qint64>(input.count, span.bytes / type.bytes),
                                stepsToPerturb(type, output), ++perturbations_};
  };
  KERNELPAD_TRY(reset(false));
  for (const Buffer& input : workspace_.buffers()) {
    for (const layout::ElementType& part : perturbableParts(input))
      KERNELPAD_TRY(search_.perturb(perturbationOf(input, part, input.home->span())));
  }
  for (const Buffer& input : workspace_.filledVariables()) {
    // A kernel cannot write constant memory.
    for (const layout::ElementType& part : perturbableParts(input))
      KERNELPAD_TRY(workspace_.spanOf(input).and_then([&](DeviceSpan span) {
        return HostSearch(workspace_.device(), workspace_.pacing())
            .perturb(perturbationOf(input, part, span));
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
