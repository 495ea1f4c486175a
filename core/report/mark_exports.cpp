#include "core/base/csv.h"
#include "core/base/json_values.h"
#include "core/report/marks.h"

namespace kernelpad {
namespace {

QString outcomeKey(SubmissionMark::Outcome outcome) {
  using enum SubmissionMark::Outcome;
  static const QHash<SubmissionMark::Outcome, QString> keys = {
      {Passed, "passed"},    {MissedLimit, "missed_limit"},
      {Warning, "warning"},  {Wrong, "wrong"},
      {Fault, "fault"},      {Overran, "stopped"},
      {Refused, "refused"},  {DoesNotCompile, "compile_error"},
      {Unmarked, "unmarked"}};
  return keys.value(outcome);
}

QStringList reasonsOf(const SubmissionMark& mark) {
  QStringList texts;
  for (const MarkReason& reason : mark.reasons) texts << reason.text;
  return texts;
}

QJsonObject markedLimitObject(const MarkedLimit& limit) {
  return {{"count", infoOf(limit.count).key},
          {"relation", limit.relation},
          {"limit", limit.limit},
          {"value", limit.figure},
          {"met", limit.met()},
          {"where", json::orNull(limit.where)}};
}

QJsonObject markObject(const SubmissionMark& mark) {
  return {{"file", mark.name},
          {"path", json::orNull(mark.path)},
          {"passed", mark.passed()},
          {"score", mark.marked() ? QJsonValue(mark.score) : QJsonValue()},
          {"outcome", outcomeKey(mark.outcome)},
          {"cases", mark.cases},
          {"cases_right", mark.casesRight},
          {"reasons", json::arrayOf(reasonsOf(mark))},
          {"limits", json::arrayOf(mark.limits, markedLimitObject)},
          {"notes", json::arrayOf(mark.notes)},
          {"feedback", phrases::feedback(mark).join('\n')}};
}

/// Some spreadsheets drop a cell's leading spaces before they look for a formula.
QString textCell(const QString& text) {
  const QString plain = phrases::printable(text);
  return plain.startsWith(' ') ? '\'' + plain : csv::guarded(plain);
}

}  // namespace

QByteArray marksAsCsv(const Marking& marking) {
  QString text = csv::line({"file", "passed", "score", "outcome", "cases_right", "cases",
                            "limits_met", "reasons", "feedback"});
  for (const SubmissionMark& mark : marking.marks) {
    const auto known = [&](const QString& cell) { return mark.marked() ? cell : QString(); };
    text += csv::line(
        {textCell(mark.name), known(mark.passed() ? "true" : "false"),
         known(QString::number(mark.score)), outcomeKey(mark.outcome),
         known(QString::number(mark.casesRight)), known(QString::number(mark.cases)),
         known(QString::number(std::ranges::count_if(mark.limits, &MarkedLimit::met))),
         textCell(reasonsOf(mark).join(' ')), textCell(phrases::feedback(mark).join(' '))});
  }
  // Excel needs a byte-order mark to read anything but ASCII as UTF-8, and scripts trip over one.
  const QByteArray bytes = text.toUtf8();
  return bytes.size() == text.size() ? bytes : "\xEF\xBB\xBF" + bytes;
}

QJsonObject marksAsJson(const Marking& marking) {
  return json::document(marking.markedAll(), marking.problem,
                        {{"exercise", marking.exercise},
                         {"seed", QString::number(marking.seed)},
                         {"instructions", marking.steps},
                         {"seconds", marking.seconds},
                         {"stopped", marking.stage == Marking::Stage::Stopped},
                         {"warnings", json::arrayOf(marking.warnings)},
                         {"submissions", json::arrayOf(marking.marks, markObject)}});
}

}  // namespace kernelpad
