#include "core/report/phrases.h"

#include <QFileInfo>
#include <QMap>

#include "core/base/compiled_name.h"
#include "core/base/units.h"
#include "core/model/statistics.h"
#include "core/report/reading_text.h"

namespace kernelpad::phrases {
namespace {

QString share(qint64 part, const BufferCheck& check) {
  const qint64 whole = check.elements();
  if (whole == 1) return "The one element of " + check.name;
  const QString elements = units::counted(whole, "element") + " of " + check.name;
  return part == whole ? "All " + elements : units::count(part) + " of the " + elements;
}

QString asPercent(double part) { return QString::number(100 * part, 'g', 3) + " %"; }

/// How far off an element may be; empty if not at all.
QString roomIn(const BufferCheck& check) {
  // The check has the figures of one member only.
  if (check.largestError && !check.largestError->member.isEmpty())
    return "that of each member's type";
  if (check.ulps > 0)
    return QString("%1 %2 from one value of the type to the next")
        .arg(*check.ulps)
        .arg(check.ulps == 1 ? "step" : "steps");
  QStringList parts;
  if (check.tolerance > 0) parts << asPercent(*check.tolerance) + " of each wanted value";
  if (check.allowance > 0) parts << QString::number(check.allowance, 'g', 3);
  return parts.join(", plus a fixed ");
}

bool isExact(const BufferCheck& check) {
  return check.largestError ? check.largestError->absolute == 0 : roomIn(check).isEmpty();
}

QString withUnit(const Counts& counts, Counter id) {
  return units::counted(counts.count(id), infoOf(id).unit);
}

}  // namespace

QString verdict(Verdict verdict) {
  static const QMap<Verdict, QString> names = {{Verdict::Correct, "correct"},
                                               {Verdict::Wrong, "wrong"},
                                               {Verdict::Unchecked, "unchecked"},
                                               {Verdict::Fault, "fault"},
                                               {Verdict::Timeout, "timeout"}};
  return names.value(verdict);
}

bool onlyMissesALimit(const VariantResult& variant) {
  return variant.verdict == Verdict::Wrong && !variant.unmet.isEmpty() &&
         std::ranges::all_of(variant.checks, &BufferCheck::passed) &&
         std::ranges::all_of(variant.faults, &Fault::warning);
}

QString verdictWithWarnings(const VariantResult& variant) {
  const bool passed = variant.verdict == Verdict::Correct || variant.verdict == Verdict::Unchecked;
  if (onlyMissesALimit(variant)) return "misses a limit";
  if (!passed || !variant.hasWarnings()) return verdict(variant.verdict);
  return variant.strict ? "failed by its warnings" : verdict(variant.verdict) + ", with warnings";
}

QString diagnostic(const Diagnostic& diagnostic) {
  QString place = diagnostic.file;
  if (diagnostic.line) place += ':' + QString::number(*diagnostic.line);
  if (diagnostic.column) place += ':' + QString::number(*diagnostic.column);
  return place + ": " + severityName(diagnostic.severity) + ": " + diagnostic.message;
}

QList<Diagnostic> asDiagnostics(const Fault& fault, const QString& file) {
  using enum Diagnostic::Severity;
  const Diagnostic::Severity severity = fault.warning ? Warning : Error;
  if (!fault.inHeader) return {{severity, fault.message, file, fault.line}};
  const QString header = pathOfCompiledName(fault.inHeader->file);
  QList<Diagnostic> messages{{severity, fault.message, header, fault.inHeader->line}};
  if (fault.line) {
    messages.append({Note,
                     QString("line %1 of %2 is reached from here")
                         .arg(QString::number(fault.inHeader->line), QFileInfo(header).fileName()),
                     file, fault.line});
  }
  return messages;
}

QString problem(const Problem& problem) {
  return (problem.message + ' ' + problem.remedy).trimmed();
}

QString signature(const KernelInfo& kernel) {
  QStringList parameters;
  for (const KernelParameter& parameter : kernel.parameters) {
    parameters.append((parameter.type + ' ' + parameter.name).trimmed());
  }
  return kernel.name + '(' + parameters.join(", ") + ')';
}

QString resources(const KernelResources& resources) {
  const auto amount = [](qint64 bytes, const char* what) {
    return (bytes == 0 ? "no" : units::bytes(bytes)) + ' ' + what;
  };
  return QStringList{units::counted(resources.registers, "register"),
                     amount(resources.staticSharedBytes, "static shared"),
                     amount(resources.stackBytes, "stack"),
                     amount(resources.spillStoreBytes, "spills")}
      .join(", ");
}

QString comparison(const BufferCheck& check) {
  const bool wrong = check.wrongCount > 0;
  const qint64 count = wrong ? check.wrongCount : check.elements() - check.unwrittenCount;
  if (count == 0) return {};
  const QString subject = share(count, check) + (count == 1 ? " is " : " are ");
  const QString right = subject + (isExact(check) ? "exactly " : "");
  if (check.reference.isEmpty()) return wrong ? subject + "wrong." : right + "right.";
  return (wrong ? subject + "not as" : right + "as") + " in variant " + check.reference + '.';
}

QString largestError(const BufferCheck& check) {
  if (!check.largestError || isExact(check)) return {};
  const LargestError& largest = *check.largestError;
  QString size;
  if (const std::optional<double> error = largest.absolute) {
    const bool readsBetterWhole = *error >= 999.5 && *error < 1e12;
    size = (readsBetterWhole ? units::count(qRound64(*error)) : QString::number(*error, 'g', 3)) +
           ", ";
  }
  QString text =
      QString("The largest error is %1at %2: got %3, wanted %4.")
          .arg(size, check.memberName(largest.index, largest.member), largest.got, largest.wanted);
  if (const QString room = roomIn(check); !room.isEmpty())
    text += " The tolerance is " + room + '.';
  if (check.cancellingCount > 0)
    text += " More is allowed for " + units::counted(check.cancellingCount, "element") +
            " whose terms cancel.";
  return text;
}

QString uncheckedBuffers(const VariantResult& variant) {
  if (variant.unchecked.isEmpty()) return {};
  const QString names = variant.unchecked.join(", ");
  if (variant.verdict == Verdict::Unchecked) return "Changed but unchecked: " + names + '.';
  return "Changed but unchecked: " + names +
         ". Add an expect line, or a scratch line for work space.";
}

QString wrongElement(const BufferCheck& check, const WrongElement& wrong) {
  constexpr qsizetype kNamed = 4;
  if (wrong.members.size() <= 1) return check.memberName(wrong.index, wrong.members.value(0));
  return QString("%1 (%2%3)")
      .arg(check.elementName(wrong.index), wrong.members.mid(0, kNamed).join(", "),
           wrong.members.size() > kNamed ? ", …" : "");
}

QString unwritten(const BufferCheck& check) {
  if (!check.unwrittenMembers.isEmpty()) {
    QStringList missing;
    for (const QString& member : check.unwrittenMembers)
      missing.append(check.memberName(check.firstUnwritten.value(0), member));
    return QString("%1 %2 not written in full. Nothing wrote %3.")
        .arg(share(check.unwrittenCount, check), check.unwrittenCount == 1 ? "was" : "were",
             missing.join(", "));
  }
  const QString sentence = share(check.unwrittenCount, check) +
                           (check.unwrittenCount == 1 ? " was" : " were") + " never written";
  if (check.unwrittenCount == check.elements()) return sentence + '.';
  constexpr qsizetype kNamed = 4;
  QStringList names;
  for (const qint64 index : check.firstUnwritten.mid(0, kNamed))
    names.append(check.elementName(index));
  return sentence + ": " + names.join(", ") +
         (check.unwrittenCount > names.size() ? " and more." : ".");
}

QString whyUnchecked(const RunResult& run, const VariantResult& variant) {
  const bool isReference = std::ranges::any_of(run.variants, [&](const VariantResult& other) {
    return std::ranges::find(other.checks, variant.name, &BufferCheck::reference) !=
           other.checks.end();
  });
  return isReference
             ? "The other variants are compared with this one. An expect line would check it too."
             : "It ran, but nothing says what is right. Add an expect line to check it.";
}

QString timing(const Timing& timing) {
  const Distribution distribution = distributionOf(timing.microseconds);
  const double spread = (distribution.p95 - distribution.p05) / 2 / distribution.median;
  QString text =
      QString("90 % of %1 took %2 to %3 (±%4). Timed by %5, with a %6 L2.")
          .arg(units::counted(timing.microseconds.size(), "run"), units::duration(distribution.p05),
               units::duration(distribution.p95), units::percent(spread),
               timing.method == TimingMethod::Cupti ? "CUPTI" : "events",
               timing.cache == CacheState::Cold ? "cold" : "warm");
  if (!timing.fallbackReason.isEmpty())
    text += " Events read a little high, and stand in because " + timing.fallbackReason + '.';
  for (const QString& note : timing.notes) text += ' ' + note;
  if (!timing.settled) text += timing.finished ? " The median did not settle." : " Still refining.";
  return text;
}

QString conditions(const Timing& timing) {
  QStringList sentences;
  if (const QStringList causes = throttles(timing.conditions.throttling.value_or(0));
      !causes.isEmpty())
    sentences << "The GPU was throttled by " + causes.join(" and ") + " while this was timed.";
  if (timing.conditions.shared == true)
    sentences << "Another process kept the GPU busy, so this time may be too long.";
  return sentences.join(' ');
}

QString speedUp(const VariantResult& variant, const RunResult& run) {
  const std::optional<Timing>& first = run.variants.first().timing;
  if (!first || !variant.timing) return {};
  return units::significant(first->median() / variant.timing->median()) + 'x';
}

QString againstRival(const VariantResult& variant, const RunResult& run) {
  const std::optional<Rivalry> rivalry = rivalryOf(variant, run.variants);
  if (!rivalry) return {};
  const double percent = 100 * rivalry->share;
  return (percent >= 10 ? units::count(qRound64(percent)) : QString::number(percent, 'g', 2)) +
         " % of " + rivalry->rival;
}

QString change(const Comparison& comparison) {
  if (!comparison.failure.isEmpty()) return "Not compared";
  if (comparison.change == Change::Unclear) return "No clear difference";
  const bool faster = comparison.change == Change::Faster;
  const double factor = faster ? 1 / comparison.ratio : comparison.ratio;
  return (factor >= 1.5 ? units::significant(factor) + 'x' : units::percent(factor - 1)) +
         (faster ? " faster" : " slower");
}

QString againstBaseline(const Comparison& comparison, const QString& variant) {
  const QString other = comparison.pinned ? " the baseline" : " the last try";
  if (!comparison.failure.isEmpty()) return "Not compared with" + other + ". " + comparison.failure;
  return change(comparison) + (comparison.change == Change::Unclear ? " from" : " than") + other +
         (comparison.variant == variant || comparison.variant == "default"
              ? QString()
              : "'s " + comparison.variant) +
         (comparison.sameSizes ? "." : ", whose buffers have other sizes.");
}

QString comparisonMethod(const Comparison& comparison) {
  if (!comparison.failure.isEmpty()) return {};
  const QString time = units::duration(comparison.baselineMicroseconds);
  if (comparison.rounds == 0)
    return QString(
               "The baseline's stored time is %1. It has no source to time again, so only a gap of "
               "10 % between the two spreads counts.")
        .arg(time);
  return QString(
             "The two were timed in turn, %1 times. The earlier one took %2, and this %3 to %4 "
             "times "
             "that (99 % interval).")
      .arg(QString::number(comparison.rounds), time, QString::number(comparison.lowRatio, 'g', 4),
           QString::number(comparison.highRatio, 'g', 4));
}

QString rates(const VariantResult& variant) {
  QStringList parts;
  if (const auto bytes = bytesPerSecond(variant)) parts.append(units::rate(*bytes, "B/s"));
  if (const auto flops = flopsPerSecond(variant)) parts.append(units::rate(*flops, "FLOP/s"));
  return parts.join(", ");
}

QString collisions(const Counts& counts) {
  return withUnit(counts, Counter::AtomicCollisions) + " in " + withUnit(counts, Counter::Atomics) +
         ". Lanes of a warp that update one address must take turns.";
}

QStringList countHeadings() {
  QStringList headings{"Sectors", "Bank conflicts", "Divergent"};
  for (const Counter id : kOccasionalCounters) headings.append(infoOf(id).name);
  return headings;
}

QList<std::optional<qint64>> countFigures(const Counts& counts) {
  QList figures{counts.globalSectors(), counts.sum({Counter::BankConflicts}),
                counts.sum({Counter::DivergentBranches})};
  for (const Counter id : kOccasionalCounters) figures.append(counts.sum({id}));
  return figures;
}

QStringList countCells(const Counts& counts, const std::function<bool(Counter)>& counted) {
  QStringList cells;
  for (const std::optional<qint64>& figure : countFigures(counts)) {
    const qsizetype occasional = cells.size() - kUsualCounts;
    const bool shown = occasional < 0 || counted(kOccasionalCounters[occasional]);
    cells.append(figure && shown ? units::count(*figure) : QString());
  }
  return cells;
}

QList<Figure> counts(const Counts& counts) {
  using enum Counter;
  QList<Figure> figures;
  const auto number = [&](Counter id) { return units::count(counts.count(id)); };
  // Whether both were measured, and the whole is above 0.
  const auto have = [&](Counter part, Counter whole) { return counts[part] && counts[whole] > 0; };
  const auto ratio = [&](Counter part, Counter whole) {
    return units::significant(*counts[part] / *counts[whole]);
  };
  const auto perRequest = [&](const char* label, Counter cost, Counter requests) {
    if (have(cost, requests))
      figures.append({label, withUnit(counts, cost) + ", " + ratio(cost, requests) + " a request"});
  };
  const auto add = [&](Counter id, const QString& value) {
    figures.append({infoOf(id).name, value});
  };
  perRequest("Global loads", GlobalLoadSectors, GlobalLoadRequests);
  perRequest("Global stores", GlobalStoreSectors, GlobalStoreRequests);
  perRequest("Shared loads", SharedLoadWavefronts, SharedLoadRequests);
  perRequest("Shared stores", SharedStoreWavefronts, SharedStoreRequests);
  if (have(BankConflicts, SharedLoadRequests) || have(BankConflicts, SharedStoreRequests))
    add(BankConflicts, number(BankConflicts));
  if (have(DivergentBranches, Branches))
    add(DivergentBranches, number(DivergentBranches) + " of " + number(Branches));
  if (have(AtomicCollisions, Atomics))
    add(Atomics, number(Atomics) + ", " + withUnit(counts, AtomicCollisions));
  for (const CounterInfo& info : kCounters) {
    if (info.shown == CounterInfo::Shown::Alone && counts[info.id] > 0)
      add(info.id, withUnit(counts, info.id));
  }
  if (have(ActiveLanes, Instructions))
    figures.append({"PTX instructions", number(Instructions) + ", " +
                                            ratio(ActiveLanes, Instructions) + " lanes active"});
  return figures;
}

QString countTerms(const Counts& counts) {
  const bool global = counts.globalSectors() > 0;
  const bool shared = counts.sharedWavefronts() > 0;
  QStringList sentences;
  if (global || shared) sentences << "A request is one load or store by a warp of 32 threads.";
  if (global)
    sentences << "A sector is a 32-byte piece of global memory, and 32 floats in a row take 4.";
  if (shared)
    sentences << "A wavefront is one turn at the banks of shared memory, and each bank conflict "
                 "adds one.";
  if (counts[Counter::DivergentBranches] > 0)
    sentences << "A branch is divergent if the threads of a warp go different ways.";
  return sentences.join(' ');
}

QString stage(const RunResult& run) {
  static const QMap<RunStage, QString> verbs = {
      {RunStage::Starting, "Starting the device"},
      {RunStage::Preparing, "Filling buffers"},
      {RunStage::Running, "Running"},
      {RunStage::Checking, "Checking"},
      {RunStage::Timing, "Timing"},
      {RunStage::Sustaining, "Running back to back"},
      {RunStage::Counting, "Reading the counters of"},
      {RunStage::Comparing, "Comparing"},
      {RunStage::SecondPass, "Checking again without optimisation"},
      {RunStage::Finished, "Finished"},
      {RunStage::Stopped, "Stopped"}};
  if (run.stage == RunStage::Python) {
    return "Running " + run.currentFunction +
           (run.currentCase.isEmpty() ? "" : " with " + run.currentCase) +
           (run.functionSeconds > 0 ? QString(", %1 s so far").arg(run.functionSeconds) : "");
  }
  QString text = verbs[run.stage];
  if (!run.currentVariant.isEmpty() && run.currentVariant != "default")
    text += ' ' + run.currentVariant;
  return run.progress ? text + ", " + units::percent(*run.progress) : text;
}

}  // namespace kernelpad::phrases
