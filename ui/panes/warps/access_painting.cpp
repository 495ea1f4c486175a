#include "core/base/units.h"
#include "ui/panes/warps/warp_canvas.h"

namespace kernelpad::ui {
namespace {

void joinLaneTo(const WarpCanvas& canvas, const QRectF& area, int lane, QPointF end,
                Colour meaning) {
  canvas.painter.setPen(QPen(translucent(meaning, 0.6F), canvas.lineHeight() / 14));
  canvas.painter.drawLine(QPointF(columnOf(area, lane).center().x(), area.top()), end);
}

/// Sectors that are not neighbours in memory stand further apart.
QList<QRectF> placesOf(const QList<TouchedSector>& sectors, const QRectF& row) {
  constexpr double kGap = 0.35;
  QList<double> starts;
  for (qsizetype at = 0; at < sectors.size(); ++at) {
    const bool apart = at > 0 && (sectors[at].array != sectors[at - 1].array ||
                                  sectors[at].index != sectors[at - 1].index + 1);
    starts.append(at == 0 ? 0 : starts.last() + 1.04 + (apart ? kGap : 0));
  }
  const double width = row.width() / std::max(4.0, starts.last() + 1);
  const double left = row.center().x() - width * (starts.last() + 1) / 2;
  QList<QRectF> places;
  for (const double start : std::as_const(starts))
    places.append({left + start * width + 1, row.top(), width - 2, row.height()});
  return places;
}

}  // namespace

void paintSectors(const WarpCanvas& canvas, QRectF area) {
  const WarpAccess& access = *canvas.step.access;
  const double line = canvas.lineHeight();
  area.setHeight(std::min(area.height(), 10 * line));
  canvas.explain(
      area, "Each frame is a sector: 32 bytes that memory moves at once. The filled part is used.",
      3 * line);
  const QList<TouchedSector> sectors = sectorsOf(access);
  const QList<QRectF> places =
      placesOf(sectors, {area.left(), area.bottom() - 2.5 * line, area.width(), 1.4 * line});
  const auto inside = [](const QRectF& frame) {
    const double inset = std::min(3.0, frame.width() / 8);
    return frame.adjusted(inset, 3, -inset, -3);
  };
  for (qsizetype at = 0; at < sectors.size(); ++at) {
    const TouchedSector& sector = sectors[at];
    const QRectF& place = places[at];
    canvas.box(place, colour(Colour::Hover), colour(Colour::Text));
    const QString first =
        canvas.types.nameOf(access, {0, sector.array, sector.index * kSectorSize});
    const QString full = QString("Sector %1, from %2").arg(QString::number(at + 1), first);
    const bool fits =
        canvas.painter.fontMetrics().horizontalAdvance(full) <= places.last().width() - kGrid;
    canvas.write({place.left(), place.bottom(), place.width(), line},
                 fits ? full : QString::number(at + 1), colour(Colour::Muted));
    canvas.readings.append({place, QString("The sector from %1: %2 of its 32 bytes are used.")
                                       .arg(first)
                                       .arg(std::popcount(sector.used))});
  }
  for (const WarpAccess::Lane& lane : access.lanes) {
    const auto holds = [&](const TouchedSector& sector) {
      return sector.array == lane.array && sector.index == lane.offset / kSectorSize;
    };
    const QRectF& frame = places[std::ranges::find_if(sectors, holds) - sectors.begin()];
    const QRectF place = inside(frame);
    const double byte = place.width() / kSectorSize;
    const QRectF used(place.left() + byte * static_cast<double>(lane.offset % kSectorSize),
                      place.top(), byte * static_cast<double>(access.bytes), place.height());
    // Neighbours join up, or each would look like a sector of its own.
    canvas.painter.fillRect(used.adjusted(-0.5, 0, 0.5, 0), colour(Colour::Accent));
    joinLaneTo(canvas, area, lane.lane, {used.center().x(), frame.top()}, Colour::Accent);
  }
}

void paintBanks(const WarpCanvas& canvas, QRectF area) {
  const WarpAccess& access = *canvas.step.access;
  const double line = canvas.lineHeight();
  const QList<QList<BankWord>> banks = banksOf(access);
  const bool conflicted = access.wavefronts > access.fewestWavefronts;
  const double deepest =
      static_cast<double>(std::ranges::max(banks, {}, &QList<BankWord>::size).size());
  area.setHeight(std::min(area.height(), (8 + 1.25 * deepest) * line));
  canvas.explain(area,
                 "Each of the 32 banks gives one word in a pass, called a wavefront. Words piled "
                 "under a bank take turns. × marks a word that lanes share.",
                 (2.5 + std::min(deepest, 2.5)) * line);
  const QRectF numbers(area.left(), area.top() + std::min(2.5 * line, area.height() / 4),
                       area.width(), line);
  const double height = std::min(1.25 * line, (area.bottom() - numbers.bottom() - 1) / deepest);
  for (int bank = 0; bank < kSharedBanks; ++bank) {
    const QRectF head = columnOf(numbers, bank);
    canvas.box(head, colour(Colour::Hover));
    canvas.write(head, QString::number(bank), colour(Colour::Muted));
    const Colour meaning =
        conflicted && banks[bank].size() > access.fewestWavefronts ? Colour::Bad : Colour::Accent;
    QRectF place(head.left(), head.bottom() + 1, head.width(),
                 height > 3 ? height - 1 : 0.7 * height);
    for (const BankWord& word : banks[bank]) {
      const bool several = word.lanes.size() > 1;
      canvas.box(place, colour(several && meaning != Colour::Bad ? Colour::Good : meaning));
      const QString label =
          several ? QString("×%1").arg(word.lanes.size()) : QString::number(word.lanes.first());
      canvas.write(
          place,
          canvas.painter.fontMetrics().horizontalAdvance(label) > place.width() ? "×" : label,
          colour(Colour::OnAccent));
      canvas.readings.append(
          {place, QString("Bank %1, word %2: %3.")
                      .arg(bank)
                      .arg(word.index)
                      .arg(several ? units::counted(word.lanes.size(), "lane") + " at once"
                                   : "lane " + label)});
      place.translate(0, height);
    }
  }
  for (const WarpAccess::Lane& lane : access.lanes) {
    const qint64 bank = lane.sharedOffset / kBankWordSize % kSharedBanks;
    joinLaneTo(
        canvas, area, lane.lane, {columnOf(area, bank).center().x(), numbers.top()},
        conflicted && banks[bank].size() > access.fewestWavefronts ? Colour::Bad : Colour::Accent);
  }
}

}  // namespace kernelpad::ui
