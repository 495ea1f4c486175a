#include "core/report/value_text.h"

#include <QRegularExpression>

namespace kernelpad {
namespace {

/// Fewer are as quickly read one by one.
constexpr int kShortestSeries = 4;

/// A whole number, or a pointer's buffer and index. Absent for anything else.
std::optional<std::pair<QString, qint64>> countedValue(const QString& text) {
  static const QRegularExpression counted(R"(^(\w+ \+ |)(-?\d{1,18})$)");
  const QRegularExpressionMatch match = counted.match(text);
  if (!match.hasMatch()) return std::nullopt;
  return std::pair(match.captured(1), match.captured(2).toLongLong());
}

int lengthOfSeries(const ShownValue& value, int first) {
  const auto start = countedValue(value.texts[first]);
  const auto second = countedValue(value.texts.value(first + 1));
  if (!start || !second) return 1;
  const qint64 step = second->second - start->second;
  int end = first + 1;
  for (qint64 last = start->second;
       countedValue(value.texts.value(end)) == std::pair(start->first, last + step); last += step)
    ++end;
  return end - first;
}

}  // namespace

QList<LaneRun> laneRunsOf(const ShownValue& value) {
  QList<LaneRun> runs;
  const QStringList& texts = value.texts;
  for (int lane = 0; lane < texts.size(); lane += runs.last().count) {
    LaneRun& run = runs.emplace_back(LaneRun{lane, 1, value.states[lane], texts[lane]});
    while (lane + run.count < texts.size() && value.states[lane + run.count] == run.state &&
           texts[lane + run.count] == run.text)
      ++run.count;
    if (const int length = lengthOfSeries(value, lane);
        run.count == 1 && length >= kShortestSeries) {
      run.count = length;
      run.isSeries = true;
      run.text =
          QString("%1, %2, … %3").arg(texts[lane], texts[lane + 1], texts[lane + length - 1]);
    }
  }
  return runs;
}

QString withFewerDigits(const QString& value, int digits) {
  bool isNumber = false;
  const double number = value.toDouble(&isNumber);
  return isNumber && value.contains('.') ? QString::number(number, 'g', digits) : value;
}

QString subscriptsOf(qint64 index, const QList<qint64>& extents) {
  QString text;
  for (auto extent = extents.rbegin(); extent != extents.rend(); index /= *extent++)
    text.prepend(QString("[%1]").arg(index % *extent));
  return text;
}

namespace phrases {

QString value(ValueState state, const QString& text) {
  static const QStringList words = {
      {},          "not set",  "undefined", "being copied", "out of bounds",
      "not shown", "not here", "exited",    "no thread"};
  return state == ValueState::Known ? text : words[static_cast<int>(state)];
}

QString valueSentence(const QString& name, ValueState state, const QString& text,
                      const QString& place) {
  static const QStringList forms = {
      {},
      "%1 is not set yet%2: nothing has written it.",
      "%1 is undefined%2: it comes from a value that was never set, or from a division by zero.",
      "%1 is still being copied%2. Wait for the copy before you read it.",
      "%1 is out of bounds%2: it lies in no array or buffer.",
      "%1 cannot be shown%2, because the compiler does not say where it is.",
      "%1 does not exist%2, which is in another part of the code.",
      "%1 has no value%2, whose thread has exited.",
      "%1 has no value%2, which has no thread: the block ends before it."};
  return state == ValueState::Known ? name + " is " + text + place + '.'
                                    : forms[static_cast<int>(state)].arg(name, place);
}

QString valueInAllLanes(const ShownValue& shown) {
  // A struct gets a line to itself, and 32 of those would cover the code.
  constexpr int kMostLines = 10;
  const bool wide =
      std::ranges::any_of(shown.texts, [](const QString& text) { return text.contains('{'); });
  const int valuesOnLine = wide ? 1 : 4;
  QStringList lines{QString("%1 (%2)").arg(shown.name, shown.type)};
  const QList<LaneRun> runs = laneRunsOf(shown);
  for (qsizetype at = 0; at < runs.size();) {
    if (wide && lines.size() == kMostLines)
      return lines.join('\n') + "\nThe Variables pane has the rest.";
    const int first = runs[at].first;
    QStringList texts;
    do {
      texts << value(runs[at].state, runs[at].text);
      ++at;
    } while (runs[at - 1].count == 1 && at < runs.size() && runs[at].count == 1 &&
             texts.size() < valuesOnLine);
    const int last = runs[at - 1].first + runs[at - 1].count - 1;
    const QString lanes = first == last ? QString("Lane %1").arg(first)
                                        : QString("Lanes %1 to %2").arg(first).arg(last);
    lines << (runs.size() == 1 && !runs[0].isSeries ? "All lanes" : lanes) + ": " +
                 texts.join(", ");
  }
  return lines.join('\n');
}

}  // namespace phrases
}  // namespace kernelpad
