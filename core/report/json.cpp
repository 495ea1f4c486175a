#include "core/report/json.h"

#include <cmath>

#include "core/base/compiled_name.h"
#include "core/base/json_values.h"
#include "core/model/statistics.h"
#include "core/report/hardware_json.h"
#include "core/report/phrases.h"
#include "core/report/reading_text.h"
#include "core/report/sweep_text.h"
#include "core/source/lesson_text.h"

namespace kernelpad::json {
namespace {

QJsonObject diagnosticObject(const Diagnostic& diagnostic) {
  return {{"severity", severityName(diagnostic.severity)},
          {"file", orNull(diagnostic.file)},
          {"line", orNull(diagnostic.line)},
          {"column", orNull(diagnostic.column)},
          {"message", diagnostic.message},
          {"hint", orNull(diagnostic.hint)},
          {"details", arrayOf(diagnostic.details)}};
}

QJsonObject kernelObject(const KernelInfo& kernel) {
  const auto figure = [&](qint64 KernelResources::* member) {
    return orNull(kernel.resources, std::mem_fn(member));
  };
  const auto parameterObject = [](const KernelParameter& parameter) {
    return QJsonObject{{"name", orNull(parameter.name)}, {"type", parameter.type}};
  };
  return {{"name", kernel.name},
          {"symbol", orNull(QString(kernel.symbol))},
          {"line", orNull(kernel.line)},
          {"parameters", arrayOf(kernel.parameters, parameterObject)},
          {"registers", figure(&KernelResources::registers)},
          {"static_shared_bytes", figure(&KernelResources::staticSharedBytes)},
          {"local_bytes", figure(&KernelResources::stackBytes)},
          {"spill_bytes", figure(&KernelResources::spillStoreBytes)},
          {"spill_load_bytes", figure(&KernelResources::spillLoadBytes)}};
}

QJsonObject faultObject(const Fault& fault) {
  QJsonValue header;
  if (const std::optional<PlaceInHeader>& place = fault.inHeader)
    header = QJsonObject{{"file", pathOfCompiledName(place->file)}, {"line", place->line}};
  return {{"kind", faultKind(fault.kind)},
          {"line", orNull(fault.line)},
          {"other_line", orNull(fault.otherLine)},
          {"header", header},
          {"message", fault.message}};
}

/// A number where a JSON reader's double holds it exactly, and its text otherwise.
QJsonValue elementValue(const QString& text) {
  bool isNumber = false;
  const double value = text.toDouble(&isNumber);
  const bool longInteger = std::abs(value) >= 0x1p53 && !text.contains('e');
  return isNumber && std::isfinite(value) && !longInteger ? QJsonValue(value) : QJsonValue(text);
}

QJsonObject checkObject(const BufferCheck& check) {
  const auto wrongObject = [](const WrongElement& wrong) {
    QJsonObject object{{"index", wrong.index},
                       {"got", elementValue(wrong.got)},
                       {"wanted", elementValue(wrong.wanted)}};
    if (!wrong.members.isEmpty()) object["members"] = arrayOf(wrong.members);
    return object;
  };
  const auto largestObject = [](const LargestError& largest) {
    QJsonObject object{{"index", largest.index},
                       {"got", elementValue(largest.got)},
                       {"wanted", elementValue(largest.wanted)},
                       {"absolute", orNull(largest.absolute)},
                       {"relative", orNull(largest.relative)}};
    if (!largest.member.isEmpty()) object["member"] = largest.member;
    return object;
  };
  return {{"buffer", check.name},
          {"dimensions", arrayOf(check.dimensions)},
          {"passed", check.compared ? QJsonValue(check.passed) : QJsonValue()},
          {"reference", orNull(check.reference)},
          {"tolerance", orNull(check.tolerance)},
          {"allowance", check.tolerance ? QJsonValue(check.allowance) : QJsonValue()},
          {"ulps", orNull(check.ulps)},
          {"largest_error", orNull(check.largestError, largestObject)},
          {"cancelling", check.compared ? QJsonValue(check.cancellingCount) : QJsonValue()},
          {"wrong", check.compared ? QJsonValue(check.wrongCount) : QJsonValue()},
          {"first_wrong", arrayOf(check.firstWrong, wrongObject)},
          {"unwritten", check.unwrittenCount},
          {"first_unwritten", arrayOf(check.firstUnwritten)}};
}

QJsonObject timingObject(const Timing& timing) {
  const Distribution distribution = distributionOf(timing.microseconds);
  return {{"median", distribution.median},
          {"p05", distribution.p05},
          {"p95", distribution.p95},
          {"samples", timing.microseconds.size()},
          {"method", timing.method == TimingMethod::Cupti ? "cupti" : "events"},
          {"cache", timing.cache == CacheState::Cold ? "cold" : "warm"},
          {"settled", timing.settled},
          {"throttled_by", orNull(timing.conditions.throttling,
                                  [](quint32 bits) { return arrayOf(phrases::throttles(bits)); })},
          {"shared", orNull(timing.conditions.shared)},
          {"fallback_reason", orNull(timing.fallbackReason)},
          {"notes", arrayOf(timing.notes)}};
}

QJsonObject sustainedObject(const Sustained& sustained) {
  return {{"seconds", sustained.seconds},
          {"runs", sustained.runs},
          {"mean_us", sustained.microseconds},
          {"sm_clock_mhz", orNull(sustained.clockHertz, [](double hertz) { return hertz / 1e6; })},
          {"power_w", orNull(sustained.watts)},
          {"energy_j", orNull(sustained.joules)},
          {"throttled_by", orNull(sustained.throttling,
                                  [](quint32 bits) { return arrayOf(phrases::throttles(bits)); })},
          {"notes", arrayOf(sustained.notes)}};
}

QJsonObject countsObject(const Counts& counts) {
  QJsonObject object;
  for (const CounterInfo& info : kCounters) {
    if (info.simulated) object[info.key] = orNull(counts[info.id]);
  }
  return object;
}

/// The field `counts` is the simulator's alone.
QJsonValue simulatedCounts(const Profile& profile) {
  if (!profile.simulated) return {};
  QJsonObject object = countsObject(profile.total);
  object["lines"] = arrayOf(profile.lines, [](const LineCounts& line) {
    QJsonObject counts = countsObject(line.counts);
    counts["line"] = line.line;
    return counts;
  });
  return object;
}

/// Only what was measured has a key.
QJsonObject measuredObject(const Counts& counts) {
  QJsonObject object;
  for (const CounterInfo& info : kCounters) {
    if (const std::optional<double>& value = counts[info.id]) object[info.key] = *value;
  }
  return object;
}

QJsonObject metricsObject(const Profile& metrics) {
  QJsonObject object = measuredObject(metrics.total);
  object["source"] = metrics.simulated ? "simulator" : "gpu";
  object["lines"] = arrayOf(metrics.lines, [](const LineCounts& line) {
    QJsonObject counts = measuredObject(line.counts);
    counts["line"] = line.line > 0 ? line.line : QJsonValue();
    return counts;
  });
  return object;
}

QJsonObject causeObject(const Cause& cause) {
  return {{"kind", cause.kind},     {"line", orNull(cause.line)}, {"message", cause.message},
          {"advice", cause.advice}, {"evidence", cause.evidence}, {"cost", cause.cost}};
}

QJsonObject diagnosisObject(const Diagnosis& diagnosis) {
  const auto refusalObject = [](const Problem& problem) {
    return QJsonObject{{"message", problem.message}, {"remedy", orNull(problem.remedy)}};
  };
  return {{"summary", orNull(diagnosis.summary)},
          {"notes", arrayOf(diagnosis.notes)},
          {"refusal", orNull(diagnosis.refusal, refusalObject)}};
}

QJsonObject comparisonObject(const Comparison& comparison) {
  static const QMap<Change, QString> changes = {{Change::Unclear, "no_clear_difference"},
                                                {Change::Faster, "faster"},
                                                {Change::Slower, "slower"}};
  const auto known = [&](const QJsonValue& value) {
    return comparison.failure.isEmpty() ? value : QJsonValue();
  };
  return {{"variant", orNull(comparison.variant)},
          {"change", known(changes[comparison.change])},
          {"ratio", known(comparison.ratio)},
          {"ratio_low", known(comparison.lowRatio)},
          {"ratio_high", known(comparison.highRatio)},
          {"time_us", known(comparison.baselineMicroseconds)},
          {"rounds", known(comparison.rounds)},
          {"failure", orNull(comparison.failure)}};
}

QJsonObject limitObject(const Assessment& assessment) {
  const Placement& placement = *assessment.placement;
  const char* resource = placement.isNearerMemoryRoof() ? "memory" : "arithmetic";
  return {{"bound", placement.isBound() ? resource : QJsonValue()},
          {"share", placement.share()},
          {"ceiling", placement.nearerRoof().perSecond},
          {"flops_per_byte", orNull(placement.intensity())},
          {"summary", assessment.limit}};
}

/// What `--against` needs to compile the run again.
QJsonObject sourceObject(const CompileRequest& source, const QList<HeaderText>& headers) {
  const auto headerObject = [](const HeaderText& header) {
    return QJsonObject{{"path", header.path}, {"text", header.text}};
  };
  const bool plain =
      headers.isEmpty() && source.definitions.isEmpty() && source.assignments.isEmpty();
  return {{"text", source.text},
          {"headers", arrayOf(headers, headerObject)},
          {"arch", orNull(source.target)},
          {"definitions", arrayOf(source.definitions)},
          {"set", arrayOf(source.assignments)},
          {"compiler", compilerKey(source.compiler)},
          {"code_sha256", plain ? QString(codeDigestOf(source.text)) : QJsonValue()}};
}

QJsonObject variantObject(const VariantResult& variant) {
  QJsonArray faults;
  QJsonArray warnings;
  for (const Fault& fault : variant.faults) {
    QJsonArray& list = fault.warning ? warnings : faults;
    list.append(faultObject(fault));
  }
  const Diagnosis diagnosis = variant.diagnosis.value_or(Diagnosis());
  return {
      {"name", variant.name},
      {"causes", diagnosis.judged() ? arrayOf(diagnosis.causes, causeObject) : QJsonValue()},
      {"metrics", diagnosis.metrics.total[Counter::Instructions] ? metricsObject(diagnosis.metrics)
                                                                 : QJsonValue()},
      {"why", orNull(variant.diagnosis, diagnosisObject)},
      {"verdict", phrases::verdict(variant.verdict)},
      {"failed", variant.failed()},
      {"time_us", orNull(variant.timing, timingObject)},
      {"sustained", orNull(variant.sustained, sustainedObject)},
      {"bytes_per_second", orNull(bytesPerSecond(variant))},
      {"flops_per_second", orNull(flopsPerSecond(variant))},
      {"output", variant.output},
      {"faults", faults},
      {"warnings", warnings},
      {"unmet", arrayOf(variant.unmet, faultObject)},
      {"checks", arrayOf(variant.checks, checkObject)},
      {"unchecked", arrayOf(variant.unchecked)},
      {"failed_case", variant.failedCase.isEmpty() ? QJsonValue() : variant.failedCase},
      {"notes", arrayOf(variant.notes)},
      {"baseline", orNull(variant.comparison, comparisonObject)},
      {"counts", orNull(variant.profile, simulatedCounts)}};
}

/// Each of `assignments` is "NAME=VALUE".
QJsonObject valuesObject(const QStringList& assignments) {
  QJsonObject values;
  for (const QString& assignment : assignments) {
    const QString text = assignment.section('=', 1);
    // C++ reads 010 as 8.
    const bool octal = text.size() > 1 && text.startsWith('0') && text[1].isDigit();
    values[assignment.section('=', 0, 0)] = octal ? text : elementValue(text);
  }
  return values;
}

QJsonObject searchObject(const SearchExtent& search) {
  constexpr std::array kCounts{"exact", "at_most", "estimated"};
  return {{"allowed", search.allowed},
          {"allowed_is", kCounts.at(static_cast<size_t>(search.count))},
          {"planned", search.planned},
          {"seconds", orNull(search.seconds)},
          {"seed", QString::number(search.seed)}};
}

QJsonObject pointObject(const Sweep& sweep, const SweepPoint& point) {
  QJsonObject object = variantObject(point.result);
  for (const char* key : {"name", "output", "baseline", "sustained"}) object.remove(key);
  object["values"] = valuesObject(sweep.space.assignmentsAt(point.combination));
  object["variant"] = point.result.name;
  object["verdict"] = phrases::verdict(point);
  object["failure"] = orNull(phrases::failure(point));
  object["registers"] = orNull(point.registers);
  object["spill_bytes"] = orNull(point.spillBytes);
  object["remeasured"] = point.remeasured;
  object["device"] = orNull(point.device);
  return object;
}

}  // namespace

QString faultKind(Fault::Kind kind) {
  using Kind = Fault::Kind;
  static const QMap<Kind, QString> kinds = {{Kind::OutOfBounds, "out_of_bounds"},
                                            {Kind::Misaligned, "misaligned"},
                                            {Kind::Race, "race"},
                                            {Kind::Barrier, "barrier"},
                                            {Kind::Uninitialised, "uninitialised"},
                                            {Kind::Assert, "assert"},
                                            {Kind::Unsupported, "unsupported"},
                                            {Kind::Launch, "launch"}};
  return kinds.value(kind, "other");
}

QJsonObject compilation(const Compilation& compilation) {
  return document(
      compilation.ok(), compilation.problem,
      {{"target", orNull(compilation.target)},
       {"nvrtc",
        compilation.compilerVersion > 0 ? versionText(compilation.compilerVersion) : QJsonValue()},
       {"nvcc", compilation.nvccVersion > 0 ? versionText(compilation.nvccVersion) : QJsonValue()},
       {"compiler", compilation.compilerVersion + compilation.nvccVersion > 0
                        ? compilerKey(compilation.compiler())
                        : QJsonValue()},
       {"diagnostics", arrayOf(compilation.diagnostics, diagnosticObject)},
       {"kernels", arrayOf(compilation.kernels, kernelObject)}});
}

QJsonObject sweep(const Sweep& sweep) {
  const auto describe = [&](const SweepPoint& point) { return pointObject(sweep, point); };
  const auto winnerObject = [&](qsizetype index) {
    const SweepPoint& point = sweep.points[index];
    return QJsonObject{{"size", valuesObject(sweep.space.sizeAt(point.combination))},
                       {"set", arrayOf(sweep.space.assignmentsAt(point.combination))},
                       {"best", describe(point)},
                       {"baseline", orNull(point.result.comparison, comparisonObject)}};
  };
  QJsonArray sizes;
  for (const SweepAxis& axis : sweep.space.axes) {
    if (axis.isSize) sizes.append(axis.name);
  }
  const bool uncounted = sweep.search && sweep.search->count != SearchExtent::Count::Exact;
  const SweepPoint* best = sweep.best();
  return document(
      sweep.ok(), sweep.problem,
      {{"device", sweep.device.id.isEmpty() ? QJsonValue() : deviceObject(sweep.device)},
       {"devices", arrayOf(sweep.devices, deviceObject)},
       {"losses", arrayOf(sweep.losses)},
       {"points", arrayOf(sweep.pointsInOrder(), describe)},
       {"tried", sweep.done},
       {"skipped", uncounted ? QJsonValue() : sweep.skipped},
       {"search", orNull(sweep.search, searchObject)},
       {"sizes", sizes},
       {"winners", arrayOf(sweep.winners(), winnerObject)},
       {"source",
        sweep.points.isEmpty() ? QJsonValue() : sourceObject(sweep.source, sweep.source.headers)},
       {"stopped", sweep.stage == Sweep::Stage::Stopped},
       {"best", best != nullptr ? describe(*best) : QJsonValue()}});
}

QJsonObject run(const RunReport& report) {
  const Compilation& compilation = report.compilation;
  const std::optional<RunResult>& run = report.run;
  const auto describe = [&](const VariantResult& variant) {
    const Assessment* assessment = report.assessmentOf(variant.name);
    QJsonObject object = variantObject(variant);
    object["limit"] =
        assessment != nullptr && assessment->placement ? limitObject(*assessment) : QJsonValue();
    object["rival"] = orNull(rivalryOf(variant, run->variants), [](const Rivalry& rivalry) {
      return QJsonObject{{"variant", rivalry.rival}, {"share", rivalry.share}};
    });
    object["findings"] = arrayOf(assessment != nullptr ? assessment->findings : QStringList());
    return object;
  };
  QJsonObject object = json::compilation(compilation);
  object["proposed_lines"] = orNull(
      compilation.proposal, [](const Proposal& proposal) { return arrayOf(proposal.lines); });
  object["device"] =
      report.source.device.id.isEmpty() ? QJsonValue() : deviceObject(report.source.device);
  object["source"] = run ? sourceObject(report.source, compilation.headers) : QJsonValue();
  object["variants"] = run ? arrayOf(run->variants, describe) : QJsonArray();
  object["unfinished"] = arrayOf(run ? run->unfinished() : QStringList());
  return document(run && run->ok(), run ? run->problem : compilation.problem, object);
}

QJsonObject doctor(const MachineReport& report) {
  const auto findingObject = [](const Finding& finding) {
    return QJsonObject{{"subject", finding.subject},   {"state", stateName(finding.state)},
                       {"summary", finding.summary},   {"version", orNull(finding.version)},
                       {"path", orNull(finding.path)}, {"remedy", orNull(finding.remedy)}};
  };
  return document(
      report.ok, std::nullopt,
      {{"conclusion", report.conclusion}, {"findings", arrayOf(report.findings, findingObject)}});
}

QJsonObject failure(const Problem& problem) { return document(false, problem, {}); }

}  // namespace kernelpad::json
