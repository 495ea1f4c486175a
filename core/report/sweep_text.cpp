#include "core/report/sweep_text.h"

#include "core/base/units.h"
#include "core/report/counter_text.h"
#include "core/report/phrases.h"

namespace kernelpad::phrases {

QString verdict(const SweepPoint& point) {
  return point.error.isEmpty() ? verdict(point.result.verdict) : "compile_error";
}

QString failure(const SweepPoint& point) {
  if (!point.error.isEmpty() || !point.failed()) return point.error;
  if (point.result.verdict != Verdict::Wrong)
    return std::ranges::min_element(point.result.faults, {}, &Fault::warning)->message;
  for (const BufferCheck& check : point.result.checks) {
    if (!check.passed) return check.wrongCount > 0 ? comparison(check) : unwritten(check);
  }
  return point.result.unmet.value(0).message;
}

QString trouble(const SweepPoint& point) {
  return point.failed() ? failure(point) : point.result.faults.value(0).message;
}

QString point(const Sweep& sweep, const SweepPoint& point) {
  return (sweep.variants.size() > 1 ? point.result.name + " with " : QString()) +
         sweep.space.assignmentsAt(point.combination).join(", ");
}

QString progress(const Sweep& sweep) {
  if (sweep.stage == Sweep::Stage::Filtering) return "Applying the where lines…";
  if (sweep.stage == Sweep::Stage::Remeasuring) return "Measuring the leaders again…";
  QString text = QString("%1 %2 of %3")
                     .arg(sweep.stage == Sweep::Stage::Stopped ? "Stopped after" : "Tried",
                          units::count(sweep.done),
                          units::counted(sweep.space.size() - sweep.skipped, "combination"));
  if (sweep.devices.size() > 1) text += " on " + units::counted(sweep.devices.size(), "device");
  if (sweep.skipped > 0)
    text += QString(", leaving out %1 by where").arg(units::count(sweep.skipped));
  const auto failed = std::ranges::count_if(sweep.points, &SweepPoint::failed);
  if (failed > 0) text += ". " + units::counted(failed, "point") + " failed";
  const auto warned = std::ranges::count_if(sweep.points, [](const SweepPoint& point) {
    return !point.failed() && point.result.hasWarnings();
  });
  if (warned > 0) text += ". " + units::counted(warned, "point") + " had warnings";
  const auto refused = std::ranges::find_if(sweep.points, [](const SweepPoint& point) {
    return point.result.diagnosis && point.result.diagnosis->refusal;
  });
  return text + '.' +
         (refused == sweep.points.end() ? QString() : ' ' + refusal({refused->result}));
}

QString conclusion(const Sweep& sweep) {
  if (sweep.problem) return problem(*sweep.problem);
  if (sweep.stage != Sweep::Stage::Finished) return {};
  const SweepPoint* best = sweep.best();
  if (std::ranges::all_of(sweep.points, &SweepPoint::failed)) return "No point passed.";
  if (best == nullptr)
    return sweep.device.simulated ? "The simulator gives counts and no times, so it names no best."
                                  : "The leaders failed when they were run again.";
  QString text = QString("Best%1: %2, at %3.")
                     .arg(sweep.ranksByRate() ? " for its work" : "", point(sweep, *best),
                          units::duration(best->result.timing->median()));
  if (best->result.verdict == Verdict::Unchecked)
    text += " Nothing checked its results: add an expect line.";
  if (best->result.hasWarnings())
    text += " It has a warning: " + best->result.faults.first().message;
  return text;
}

}  // namespace kernelpad::phrases
