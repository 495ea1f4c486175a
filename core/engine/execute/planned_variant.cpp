#include "core/engine/execute/planned_variant.h"

#include "core/base/units.h"

namespace kernelpad {
namespace {

using StepKind = layout::PlannedStep::Kind;

Fault refusalFor(const layout::PlannedStep& step, const ProgramVariant& variant) {
  const QString message =
      step.kind == StepKind::NegativeCount
          ? QString("The loop's count is %1; it must be 0 or more.").arg(units::count(step.second))
          : QString("A variant may make %1 launches at most, and its loops go beyond that.")
                .arg(units::count(layout::kMostLaunches));
  return {Fault::Kind::Launch, message,
          static_cast<int>(variant.stepLines.value(step.first, variant.stepLines.first()))};
}

}  // namespace

QString PlannedVariant::placeOf(qint64 launch) const {
  QString text;
  if (loops)
    text = QString(" This is launch %1 of %2.")
               .arg(units::count(launch + 1), units::count(workload.kernelCount()));
  if (firstSwap && launch >= *firstSwap)
    text += " Buffers are named here as they were before any swap.";
  return text;
}

PlannedVariant PlannedVariant::take(Plan& plan, const Program& program,
                                    const ProgramVariant& variant, const BufferViews& views,
                                    const Launch& common, Module* calls) {
  PlannedVariant planned{.workload = {.graph = variant.graph}};
  QList<qint64>& memoryOf = planned.memoryOf;
  const qsizetype storages = program.storage.size();
  for (qsizetype slot = 0; slot < storages; ++slot) memoryOf.append(slot);
  for (const ProgramView& view : program.views) memoryOf.append(view.buffer);

  for (layout::PlannedStep step = plan.takeStep(); step.kind != StepKind::EndOfVariant;
       step = plan.takeStep()) {
    if (step.kind == StepKind::Swap) {
      memoryOf.swapItemsAt(step.first, step.second);
      if (!planned.firstSwap) planned.firstSwap = planned.workload.steps.size();
      continue;
    }
    if (step.kind != StepKind::Launch) {
      planned.refusal = refusalFor(step, variant);
      return planned;
    }
    const ProgramLaunch& declared = variant.launches[step.first];
    Launch launch = plan.takeLaunch(common);
    launch.declared = &declared;
    launch.symbol = declared.symbol;
    launch.cooperative = declared.cooperative;
    if (declared.call) std::tie(launch.module, launch.outputWatch) = std::pair(calls, nullptr);
    if (!declared.clustered) launch.cluster.reset();
    for (const qint64 at : declared.views) {
      launch.views.append(views.over(at, memoryOf[memoryOf[storages + at]]));
    }
    planned.workload.steps.append(launch);
  }
  planned.loops = planned.workload.steps.size() > variant.launches.size();
  if (planned.workload.steps.isEmpty()) {
    planned.refusal = {Fault::Kind::Launch, "The loops take no turn, so nothing is launched.",
                       static_cast<int>(variant.stepLines.first())};
  }
  return planned;
}

}  // namespace kernelpad
