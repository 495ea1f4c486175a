#include "core/report/sweep_text.h"

#include <QSet>

#include "core/base/units.h"
#include "core/report/counter_text.h"
#include "core/report/phrases.h"

namespace kernelpad::phrases {
namespace {

/// "40 of 108 combinations"
QString shareTried(const Sweep& sweep) {
  const QString tried = units::count(sweep.done) + " of ";
  if (!sweep.search)
    return tried + units::counted(sweep.space.size() - sweep.skipped, "combination");
  const auto allowed = static_cast<double>(std::max<qsizetype>(1, sweep.search->allowed));
  if (sweep.search->count == SearchExtent::Count::AtMost)
    return tried + "at most " + units::counted(sweep.search->allowed, "combination");
  const bool exact = sweep.search->count == SearchExtent::Count::Exact;
  const qint64 rounded = qRound64(QString::number(allowed, 'g', 2).toDouble());
  const double share = static_cast<double>(sweep.done) / allowed;
  return tried +
         (exact ? units::counted(sweep.search->allowed, "combination")
                : "about " + units::counted(rounded, "combination")) +
         " (" + (share > 0 && share < 0.001 ? "under 0.1 %" : units::percent(share)) + ')';
}

bool leftSomeUntried(const Sweep& sweep) {
  return sweep.search && sweep.done < sweep.search->allowed;
}

QString winnerSentence(const Sweep& sweep, const SweepPoint& best, bool byRate) {
  const QStringList size =
      sweep.space.hasSeveralSizes() ? sweep.space.sizeAt(best.combination) : QStringList();
  QStringList values = sweep.space.assignmentsAt(best.combination);
  values.removeIf([&](const QString& value) { return size.contains(value); });
  QStringList choice{sweep.variants.size() > 1 ? best.result.name : QString(), values.join(", ")};
  choice.removeAll(QString());
  const QString time = units::duration(best.result.timing ? best.result.timing->median() : 0);
  QString text =
      choice.isEmpty()
          ? QString("With %1 it takes %2.").arg(size.join(", "), time)
          : QString("Best%1%2%3: %4, at %5.")
                .arg(leftSomeUntried(sweep) ? " found" : "", byRate ? " for its work" : "",
                     size.isEmpty() ? QString() : " with " + size.join(", "), choice.join(" with "),
                     time);
  if (best.result.comparison)
    text += ' ' + againstBaseline(*best.result.comparison, best.result.name);
  if (best.result.hasWarnings()) text += " It has a warning: " + best.result.faults.first().message;
  return text;
}

}  // namespace

QString verdict(const SweepPoint& point) {
  return point.error.isEmpty() ? verdict(point.result.verdict) : "compile_error";
}

QString failure(const SweepPoint& point) {
  if (!point.error.isEmpty() || !point.failed()) return point.error;
  if (point.result.verdict != Verdict::Wrong)
    return std::ranges::min_element(point.result.faults, {}, &Fault::warning)->message;
  // A fault's message names its case already.
  const QString& failedCase = point.result.failedCase;
  const QString start = failedCase.isEmpty() ? QString() : "With " + failedCase + ": ";
  for (const BufferCheck& check : point.result.checks) {
    if (!check.passed) return start + (check.wrongCount > 0 ? comparison(check) : unwritten(check));
  }
  return start + point.result.unmet.value(0).message;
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
  if (sweep.busy() && !sweep.awaited.isEmpty()) return sweep.awaited + "…";
  const char* tried = sweep.search ? "The search tried " : "Tried ";
  QString text =
      (sweep.stage == Sweep::Stage::Stopped ? "Stopped after " : tried) + shareTried(sweep);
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

QStringList conclusions(const Sweep& sweep) {
  if (sweep.problem) return {problem(*sweep.problem)};
  if (sweep.stage != Sweep::Stage::Finished) return {};
  if (std::ranges::all_of(sweep.points, &SweepPoint::failed)) return {"No point passed."};
  if (sweep.device.simulated)
    return {"The simulator gives counts and no times, so it names no best."};
  QMap<qsizetype, const SweepPoint*> winners;
  QSet<qsizetype> passed;
  for (const SweepPoint& point : sweep.points) {
    winners.insert(sweep.space.problemOf(point.combination), nullptr);
    if (!point.failed()) passed.insert(sweep.space.problemOf(point.combination));
  }
  bool unchecked = false;
  for (const qsizetype index : sweep.winners()) {
    winners[sweep.space.problemOf(sweep.points[index].combination)] = &sweep.points[index];
    unchecked = unchecked || sweep.points[index].result.verdict == Verdict::Unchecked;
  }
  const bool byRate = sweep.ranksByRate();
  QStringList lines;
  for (const auto& [size, best] : winners.asKeyValueRange()) {
    const QString where = winners.size() > 1 ? " with " + sweep.space.sizeAt(size).join(", ") : "";
    const QString whyNone = passed.contains(size) ? "The leaders%1 failed when they were run again."
                                                  : "No point%1 passed.";
    lines.append(best != nullptr ? winnerSentence(sweep, *best, byRate) : whyNone.arg(where));
  }
  if (unchecked) lines.last() += " Nothing checked its results: add an expect line.";
  return lines;
}

}  // namespace kernelpad::phrases
