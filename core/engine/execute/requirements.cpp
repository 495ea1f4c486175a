#include "core/engine/execute/requirements.h"

#include <cmath>

#include "core/base/units.h"

namespace kernelpad {
namespace {

QString figureText(double number) {
  return number == std::floor(number) && number < 0x1p62 ? units::count(static_cast<qint64>(number))
                                                         : QString::number(number, 'g', 4);
}

/// What a `require` line asks for, in words; empty if the figure meets it.
QString unmetDemand(double figure, const QString& relation, double limit, bool whole) {
  if (relation == "==") return figure == limit ? QString() : "must be " + figureText(limit);
  if (relation == ">=") {
    return figure >= limit
               ? QString()
               : "must be " + figureText(whole ? std::ceil(limit) : limit) + " at least";
  }
  return figure <= limit ? QString()
                         : "may be " + figureText(whole ? std::floor(limit) : limit) + " at most";
}

/// Of the lines on the simulator's counts, or of the others.
QList<Fault> unmetLines(const Workspace& workspace, const Counts& totals, bool simulated) {
  const QList<ProgramRequirement>& requirements = workspace.program().requirements;
  QList<Fault> unmet;
  for (qsizetype at = 0; at < requirements.size(); ++at) {
    const ProgramRequirement& requirement = requirements[at];
    const CounterInfo& counter = requirement.counter();
    if (counter.simulated != simulated) continue;
    const std::optional<double> figure = totals[counter.id];
    if (!figure) {
      unmet.append(
          {.message = QString("%1 could not be read, so this require line was not checked.")
                          .arg(requirement.count),
           .line = requirement.line,
           .warning = true});
      continue;
    }
    const QString demand =
        unmetDemand(*figure, requirement.relation, workspace.requiredCounts()[at], !counter.weight);
    if (demand.isEmpty()) continue;
    QString message =
        QString("%1 is %2, and %3.").arg(requirement.count, figureText(*figure), demand);
    if (QString meaning(counter.meaning); simulated)
      message += " It counts " + meaning.replace(0, 1, meaning.front().toLower());
    unmet.append({.message = message, .line = requirement.line});
  }
  return unmet;
}

}  // namespace

void judgeCounts(const Workspace& workspace, VariantResult& result) {
  const Program& program = workspace.program();
  if (result.calls) {
    if (!program.requirements.isEmpty())
      result.notes.append("The require lines are not checked for a variant with a call.");
  } else if (result.profile) {
    result.unmet += unmetLines(workspace, result.profile->total, true);
    if (program.requiresCounters(false))
      result.notes.append("Only a GPU checks the require lines on hardware counters.");
  } else if (program.requiresCounters(true)) {
    result.notes.append(program.requiresCounters(false)
                            ? "Only the simulator checks the require lines on its counts."
                            : "Only the simulator checks the require lines.");
  }
}

QList<Fault> unmetByCounters(const Workspace& workspace, const Counts& totals) {
  return unmetLines(workspace, totals, false);
}

}  // namespace kernelpad
