#include "ui/panes/diagnosis/traffic_picture.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

#include "core/base/units.h"
#include "ui/kit/plain_label.h"

namespace kernelpad::ui {
namespace {

constexpr double kBytesInSector = 32;
/// A word from each of the 32 banks.
constexpr double kBytesInWavefront = 128;

QString shareOrDash(std::optional<double> perCent) {
  return perCent ? units::percent(*perCent / 100) : "–";
}

QString explainedShare(const Counts& totals, Counter id) {
  return QString("\n\n%1: %2\n%3")
      .arg(infoOf(id).name, totals[id] ? shareOrDash(totals[id]) : "not measured",
           infoOf(id).meaning);
}

/// The outline of an arrow's head at `tip`, from one side of its shaft to the other.
QPolygonF arrowEnd(QPointF tail, QPointF tip, double thickness, bool pointed) {
  const QPointF along = (tip - tail) / QLineF(tail, tip).length();
  const QPointF across(along.y(), -along.x());
  const QPointF shaft = across * thickness / 2;
  if (!pointed) return {{tip + shaft, tip - shaft}};
  const QPointF neck = tip - along * (5 + thickness / 2);
  const QPointF barb = across * (thickness / 2 + 3);
  return {{neck + shaft, neck + barb, tip, neck - barb, neck - shaft}};
}

}  // namespace

TrafficPicture::TrafficPicture() {
  setAccessibleName("Picture of the traffic");
  setFont(textFont(TextSize::Small));
  connect(&Theme::instance(), &Theme::changed, this, qOverload<>(&QWidget::update));
}

void TrafficPicture::Unit::remark(const QString& label, const Counts& totals, Counter id) {
  remarks << label + ' ' + shareOrDash(totals[id]);
  help += explainedShare(totals, id);
}

void TrafficPicture::Unit::remarkOnParts(QList<std::pair<QString, Counter>> parts,
                                         const Counts& totals) {
  constexpr double kLeastPerCent = 10;
  std::ranges::sort(parts, std::greater(), [&](const auto& part) { return totals[part.second]; });
  for (const auto& [label, id] : std::as_const(parts)) {
    if (totals[id] >= kLeastPerCent) remark(label, totals, id);
  }
}

TrafficPicture::Unit TrafficPicture::unitOf(const QString& name, const QString& what,
                                            const Counts& totals, Counter use) {
  Unit unit{.name = name, .help = what + explainedShare(totals, use)};
  if (const std::optional<double> perCent = totals[use]) unit.use = *perCent / 100;
  return unit;
}

TrafficPicture::Flow TrafficPicture::flowOf(Flow::Way way, const Counts& totals, Counter id) {
  const CounterInfo& info = infoOf(id);
  const std::optional<double> value = totals[id];
  if (!value) return {way, "–", {}, QString("%1: not measured\n%2").arg(info.name, info.meaning)};
  const QString unit = info.unit;
  const double bytes = *value * (unit == "sector" ? kBytesInSector : 1);
  const QString exact = units::counted(totals.count(id), unit);
  Flow flow{way, units::bytes(qRound64(bytes)), bytes,
            QString("%1: %2\n%3").arg(info.name, exact, info.meaning)};
  if (unit == "wavefront") {
    // With bank conflicts a wavefront is far from full, so its bytes would mislead.
    constexpr double kMostInFull = 1e4;
    flow.amount =
        (*value < kMostInFull ? units::count(totals.count(id)) : units::rate(*value, {})) +
        "\nwavefronts";
    flow.bytes = *value * kBytesInWavefront;
  }
  return flow;
}

void TrafficPicture::present(const Counts& totals) {
  using enum Counter;
  using enum Flow::Way;
  units_ = {unitOf("SMs", "The multiprocessors, which run the warps.", totals, SmThroughput),
            unitOf("L1", "Each SM's own cache.", totals, L1Throughput),
            unitOf("Shared", "The memory that a block's threads share. It is a part of L1.", totals,
                   SharedThroughput),
            unitOf("L2", "The cache that all SMs share.", totals, L2Throughput),
            unitOf("DRAM", "The card's memory.", totals, DramThroughput)};
  units_[Sms].remark("Occupancy", totals, AchievedOccupancy);
  units_[Sms].remarkOnParts({{"Issue slots", IssueThroughput},
                             {"FP32", Fp32Throughput},
                             {"Integer", IntegerThroughput},
                             {"FP64", Fp64Throughput},
                             {"Special", SpecialThroughput},
                             {"Tensor", TensorThroughput}},
                            totals);
  units_[L1].remark("Hits", totals, L1HitRate);
  units_[L2].remark("Hits", totals, L2HitRate);
  units_[L2].remarkOnParts({{"Atomics", AtomicThroughput}}, totals);

  const auto flow = [&](Flow::Way way, Counter id) { return flowOf(way, totals, id); };
  QList<Flow> global{flow(Both, totals[L1Sectors] ? L1Sectors : GlobalSectors)};
  if (!totals[L1Sectors] && totals[GlobalLoadSectors])
    global = {flow(Read, GlobalLoadSectors), flow(Write, GlobalStoreSectors)};
  Counts shared;
  if (const std::optional<qint64> wavefronts = totals.sharedWavefronts())
    shared[SharedWavefronts] = static_cast<double>(*wavefronts);
  paths_ = {{Sms, L1, global},
            {Sms, Shared, {flowOf(Both, shared, SharedWavefronts)}},
            {L1, L2, {flow(Read, L2ReadBytes), flow(Write, L2WriteBytes)}},
            {L2, Dram, {flow(Read, DramReadBytes), flow(Write, DramWriteBytes)}}};
  mostBytes_ = 1;
  for (const Path& path : std::as_const(paths_)) {
    for (const Flow& each : path.flows) mostBytes_ = std::max(mostBytes_, each.bytes.value_or(0));
  }
  setAccessibleDescription(inWords());
  update();
}

QString TrafficPicture::inWords() const {
  QStringList lines;
  for (const Unit& unit : units_) {
    lines << QString("%1: %2 of peak. %3")
                 .arg(unit.name, unit.use ? units::percent(*unit.use) : "–",
                      unit.remarks.join(", "))
                 .trimmed();
  }
  for (const Path& path : paths_) {
    for (const Flow& flow : path.flows) {
      const bool read = flow.way == Flow::Way::Read;
      lines << QString("%1 %2 %3: %4")
                   .arg(units_[read ? path.farther : path.nearer].name,
                        flow.way == Flow::Way::Both ? "and" : "to",
                        units_[read ? path.nearer : path.farther].name, flow.amount.simplified());
    }
  }
  return lines.join('\n');
}

bool TrafficPicture::runsDownwards(int width) const {
  return width < unitWidth(Sms) + 3 * (unitWidth(L1) +
                                       fontMetrics().horizontalAdvance("wavefronts") + kGrid / 2);
}

int TrafficPicture::unitWidth(Place place) const {
  const int widest =
      place == Sms
          ? fontMetrics().horizontalAdvance("Occupancy 100 %")
          : QFontMetrics(textFont(TextSize::Body, true)).horizontalAdvance("Shared  0.0 %");
  return widest + 2 * kGrid;
}

int TrafficPicture::unitHeight() const { return 3 * fontMetrics().height() + 7 * kGrid / 2; }

int TrafficPicture::heightForWidth(int width) const {
  return runsDownwards(width) ? 4 * unitHeight() + 3 * 5 * kGrid : 2 * unitHeight() + kGrid;
}

QRectF TrafficPicture::rectOf(Place place) const {
  constexpr int kStages[] = {0, 1, 1, 2, 3};
  const bool downwards = runsDownwards(width());
  // It is laid out as if it ran to the right, and then turned if need be.
  const double length = downwards ? heightForWidth(width()) : std::min(width(), 120 * kGrid);
  const double breadth = downwards ? width() : std::min(height(), 3 * unitHeight());
  const double first = downwards ? unitHeight() : std::max<double>(unitWidth(Sms), length / 7);
  const double size = downwards ? unitHeight() : std::max<double>(unitWidth(L1), length / 7);
  const double half = (breadth - kGrid) / 2;
  QRectF rect(0, 0, first, breadth);
  if (place != Sms) rect = {first - size + kStages[place] * (length - first) / 3, 0, size, breadth};
  if (place == L1 || place == Shared) rect.setHeight(half);
  if (place == Shared) rect.moveBottom(breadth);
  rect.adjust(1, 1, -1, -1);
  if (downwards) return {rect.y(), rect.x(), rect.height(), rect.width()};
  return rect.translated((width() - length) / 2, (height() - breadth) / 2);
}

QRectF TrafficPicture::laneOf(const Path& path, qsizetype flow) const {
  const QRectF from = rectOf(path.nearer);
  const QRectF to = rectOf(path.farther);
  const double share = 1.0 / static_cast<double>(path.flows.size());
  const double start = static_cast<double>(flow) * share;
  if (runsDownwards(width())) {
    const double left = std::max(from.left(), to.left());
    const double breadth = std::min(from.right(), to.right()) - left;
    return {left + start * breadth, from.bottom(), share * breadth, to.top() - from.bottom()};
  }
  // Those between L2 and DRAM stay level with the others.
  const QRectF level = path.farther == Shared ? to : rectOf(L1);
  return {from.right(), level.top() + start * level.height(), to.left() - from.right(),
          share * level.height()};
}

void TrafficPicture::paintUnit(QPainter& painter, Place place, bool busiest) const {
  const Unit& unit = units_[place];
  const QRectF rect = rectOf(place);
  const Colour ink = busiest ? Colour::Warning : Colour::Accent;
  painter.setPen(busiest ? QPen(colour(ink), 2) : QPen(colour(Colour::Separator)));
  painter.setBrush(colour(Colour::Window));
  painter.drawRoundedRect(rect, 4, 4);

  const int line = fontMetrics().height();
  QRectF row(rect.left() + kGrid, rect.top() + kGrid - 2, rect.width() - 2 * kGrid, line);
  const auto write = [&](const QString& text, Colour meaning, Qt::Alignment side) {
    painter.setPen(colour(meaning));
    painter.drawText(row, static_cast<int>(side | Qt::AlignVCenter | Qt::TextDontClip), text);
  };
  painter.setFont(textFont(TextSize::Body, true));
  write(unit.name, Colour::Text, Qt::AlignLeft);
  write(unit.use ? units::percent(*unit.use) : "–", unit.use ? ink : Colour::Muted, Qt::AlignRight);

  QRectF bar(row.left(), row.bottom() + kGrid / 2.0, row.width(), kGrid - 2);
  painter.fillRect(bar, colour(Colour::Separator));
  bar.setWidth(bar.width() * std::clamp(unit.use.value_or(0), 0.0, 1.0));
  painter.fillRect(bar, colour(ink));

  painter.setFont(font());
  row.moveTop(bar.bottom() + kGrid / 2.0);
  if (busiest) {
    write("Busiest", ink, Qt::AlignLeft);
    row.translate(0, line);
  }
  for (const QString& remark : unit.remarks) {
    if (row.bottom() > rect.bottom() - 2) break;
    write(remark, Colour::Text, Qt::AlignLeft);
    row.translate(0, line);
  }
}

void TrafficPicture::paintFlow(QPainter& painter, const QRectF& lane, const Flow& flow) const {
  const double thickness = 1 + 6 * std::sqrt(flow.bytes.value_or(0) / mostBytes_);
  const QColor ink = colour(flow.bytes > 0 ? Colour::Muted : Colour::Separator);
  const QSizeF text = fontMetrics().size(0, flow.amount);
  QRectF label(QPointF(), text);
  QLineF shaft;
  constexpr double kRoom = 14;  // across the thickest arrow
  if (runsDownwards(width())) {
    const double x = lane.center().x() - (text.width() + kRoom) / 2 + kRoom / 2;
    shaft = {x, lane.top() + 3, x, lane.bottom() - 3};
    label.moveCenter({x + (kRoom + text.width()) / 2 + 2, lane.center().y()});
  } else {
    const double y = lane.center().y() + (text.height() + kRoom) / 2 - kRoom / 2;
    shaft = {lane.left() + 3, y, lane.right() - 3, y};
    label.moveCenter({lane.center().x(), y - (kRoom + text.height()) / 2 + 1});
  }
  painter.setPen(Qt::NoPen);
  painter.setBrush(ink);
  painter.drawPolygon(arrowEnd(shaft.p1(), shaft.p2(), thickness, flow.way != Flow::Way::Read) +
                      arrowEnd(shaft.p2(), shaft.p1(), thickness, flow.way != Flow::Way::Write));
  painter.setPen(colour(flow.bytes ? Colour::Text : Colour::Muted));
  painter.setFont(font());
  painter.drawText(label, Qt::AlignCenter | Qt::TextDontClip, flow.amount);
}

void TrafficPicture::paintEvent(QPaintEvent* /*event*/) {
  if (units_.isEmpty()) return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  const auto busiest = std::ranges::max_element(std::as_const(units_), {}, &Unit::use);
  for (const Place place : {Sms, L1, Shared, L2, Dram})
    paintUnit(painter, place, busiest->use && busiest - units_.cbegin() == place);
  for (const Path& path : std::as_const(paths_)) {
    for (qsizetype flow = 0; flow < path.flows.size(); ++flow)
      paintFlow(painter, laneOf(path, flow), path.flows[flow]);
  }
}

QString TrafficPicture::helpAt(QPoint point) const {
  for (qsizetype place = 0; place < units_.size(); ++place) {
    if (rectOf(static_cast<Place>(place)).contains(point)) return units_[place].help;
  }
  for (const Path& path : paths_) {
    for (qsizetype flow = 0; flow < path.flows.size(); ++flow) {
      if (laneOf(path, flow).contains(point)) return path.flows[flow].help;
    }
  }
  return {};
}

bool TrafficPicture::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QToolTip::showText(help->globalPos(), plainToolTip(helpAt(help->pos())), this);
  return true;
}

}  // namespace kernelpad::ui
