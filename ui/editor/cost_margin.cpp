#include "ui/editor/cost_margin.h"

#include "core/base/units.h"
#include "core/report/phrases.h"
#include "ui/editor/code_editor.h"
#include "ui/kit/preferences.h"
#include "ui/kit/theme.h"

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
          counts.count(BankConflicts) > 0 || counts.count(DivergentBranches) > 0 ||
              sectors > kMostNeededSectors ||
              2 * counts.count(AtomicCollisions) > counts.count(Atomics)};
}

void CostMargin::present(const Profile* profile, bool held) {
  QMap<int, Cost> costs;
  QString widest = held ? widest_ : QString();
  for (const LineCounts& line : profile != nullptr ? profile->lines : QList<LineCounts>()) {
    const Cost& cost = costs[line.line] = costOf(line.counts);
    if (cost.text.size() > widest.size()) widest = cost.text;
  }
  if (costs == costs_ && widest == widest_) return;
  costs_ = costs;
  widest_ = widest;
  fitWidth();
  editor_.viewport()->update();
}

QFont CostMargin::font() const {
  QFont small = textFont(TextSize::Small);
  small.setPointSizeF(0.85 * preferences().fontSize * Theme::instance().scale());
  return small;
}

void CostMargin::fitWidth() {
  editor_.setMarginWidth(
      kMargin,
      widest_.isEmpty() ? 0 : QFontMetrics(font()).horizontalAdvance(widest_) + 3 * kGrid / 2);
}

void CostMargin::paint(QPainter& painter) const {
  const int width = editor_.marginWidth(kMargin);
  const auto [first, last] = editor_.linesShown();
  painter.setFont(font());
  for (auto cost = costs_.lowerBound(first + 1); cost != costs_.end() && cost.key() <= last + 1;
       ++cost) {
    if (editor_.SendScintilla(QsciScintilla::SCI_GETLINEVISIBLE, cost.key() - 1) == 0) continue;
    const auto y = static_cast<int>(editor_.SendScintilla(QsciScintilla::SCI_POINTYFROMPOSITION, 0,
                                                          editor_.byteAt({cost.key()})));
    painter.setPen(colour(cost->wasteful ? Colour::Warning : Colour::Muted));
    painter.drawText(QRect(editor_.textLeft() - width, y, width - kGrid, editor_.textHeight(0)),
                     Qt::AlignRight | Qt::AlignVCenter, cost->text);
  }
}

}  // namespace kernelpad::ui
