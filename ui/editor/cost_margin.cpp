#include "ui/editor/cost_margin.h"

#include "core/base/units.h"
#include "core/report/phrases.h"
#include "ui/editor/code_editor.h"
#include "ui/kit/theme.h"
#include "ui/views/heat_bar.h"

namespace kernelpad::ui {

CostMargin::Cost CostMargin::costOf(const Counts& counts) {
  using enum Counter;
  QStringList parts;
  const auto mean = [&](Counter total, qint64 occasions) {
    return static_cast<double>(counts.count(total)) /
           static_cast<double>(std::max<qint64>(1, occasions));
  };
  const auto add = [&](double each, const QString& noun) {
    const QString number = QString::number(each, 'g', each < 10 ? 2 : 3);
    parts << number + ' ' + noun + (number == "1" ? "" : "s");
  };
  // A tidy store must not hide a scattered load on its line.
  const double sectors = std::max(mean(GlobalLoadSectors, counts.count(GlobalLoadRequests)),
                                  mean(GlobalStoreSectors, counts.count(GlobalStoreRequests)));
  const qint64 global = counts.count(GlobalLoadRequests) + counts.count(GlobalStoreRequests);
  const qint64 shared = counts.count(SharedLoadRequests) + counts.count(SharedStoreRequests);
  const bool idleLanes = counts.count(ActiveLanes) < 31 * counts.count(Instructions);
  if (global > 0) add(sectors, "sector");
  if (shared > 0 && (counts.count(BankConflicts) > 0 || global == 0))
    add(mean(BankConflicts, shared), "conflict");
  if (counts.count(AtomicCollisions) > 0)
    parts << units::percent(mean(AtomicCollisions, counts.count(Atomics))) + " collide";
  if (idleLanes) add(mean(ActiveLanes, counts.count(Instructions)), "lane");
  QStringList help;
  for (const auto& [label, value] : phrases::counts(counts)) help << label + ": " + value;
  // Even 16 bytes a lane need no more sectors than this.
  constexpr double kMostNeededSectors = 16;
  return {parts.join(", "), help.join('\n'),
          counts.count(BankConflicts) > 0 || (idleLanes && counts.count(DivergentBranches) > 0) ||
              sectors > kMostNeededSectors ||
              2 * counts.count(AtomicCollisions) > counts.count(Atomics)};
}

void CostMargin::present(const Profile* simulated, const Diagnosis* diagnosis, bool held) {
  QMap<int, Cost> costs;
  Room room = held ? room_ : Room();
  if (diagnosis != nullptr && !diagnosis->metrics.lines.isEmpty())
    simulated = diagnosis->metrics.simulated ? &diagnosis->metrics : nullptr;
  for (const LineCounts& line : simulated != nullptr ? simulated->lines : QList<LineCounts>()) {
    const Cost& cost = costs[line.line] = costOf(line.counts);
    if (cost.text.size() > room.widest.size()) room.widest = cost.text;
  }
  const QMap<int, Heat> lines = diagnosis != nullptr ? heatOfLines(*diagnosis) : QMap<int, Heat>();
  for (const auto& [line, heat] : lines.asKeyValueRange()) {
    costs[line].heat = heat;
    room.bars = room.bars || heat.share;
    room.marks = room.marks || heat.guilty;
  }
  if (costs == costs_ && room == room_) return;
  costs_ = costs;
  room_ = room;
  fitWidth();
  editor_.fitToProjector();
  editor_.viewport()->update();
}

QString CostMargin::textAt(int line) const {
  const Cost cost = costs_.value(line);
  return cost.text + heatText(cost.heat);
}

QString CostMargin::helpAt(int line) const {
  const Cost cost = costs_.value(line);
  return (cost.heat.details + "\n\n" + cost.help).trimmed();
}

void CostMargin::fitWidth() {
  int width = room_.marks ? guiltyMarkWidth() : 0;
  if (!room_.widest.isEmpty())
    width += QFontMetrics(marginFont()).horizontalAdvance(room_.widest) + 3 * kGrid / 2;
  editor_.setMarginWidth(kMargin, std::max(width, room_.bars ? heatWidth() : 0));
}

void CostMargin::paint(QPainter& painter) const {
  const int width = editor_.marginWidth(kMargin);
  const auto [first, last] = editor_.linesShown();
  painter.setFont(marginFont());
  for (auto cost = costs_.lowerBound(first + 1); cost != costs_.end() && cost.key() <= last + 1;
       ++cost) {
    if (editor_.SendScintilla(QsciScintilla::SCI_GETLINEVISIBLE, cost.key() - 1) == 0) continue;
    const auto y = static_cast<int>(editor_.SendScintilla(QsciScintilla::SCI_POINTYFROMPOSITION, 0,
                                                          editor_.byteAt({cost.key()})));
    const QRect row(editor_.textLeft() - width, y, width, editor_.textHeight(0));
    paintHeat(painter, row, cost->heat);
    painter.setPen(colour(cost->wasteful ? Colour::Warning : Colour::Muted));
    painter.drawText(row.adjusted(0, 0, room_.marks ? -guiltyMarkWidth() - kGrid / 2 : -kGrid, 0),
                     Qt::AlignRight | Qt::AlignVCenter, cost->text);
  }
}

}  // namespace kernelpad::ui
