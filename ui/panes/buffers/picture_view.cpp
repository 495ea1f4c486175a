#include "ui/panes/buffers/picture_view.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

#include "ui/kit/colour_scales.h"
#include "ui/kit/pictures.h"

namespace kernelpad::ui {
namespace {

constexpr double kLargestCell = 10 * kGrid;

struct MarkLook {
  Mark mark;
  const char* name;
  Colour colour;
  Qt::BrushStyle pattern;
};

constexpr MarkLook kMarkLooks[] = {
    {Mark::NotFinite, "not finite", Colour::Warning, Qt::HorPattern},
    {Mark::Unwritten, "never written", Colour::Muted, Qt::DiagCrossPattern},
    {Mark::Wrong, "wrong", Colour::Bad, Qt::BDiagPattern}};

/// A mark has a pattern as well as a colour.
void paintMarks(QPainter& painter, const QRectF& place, const QImage& mask, const MarkLook& look) {
  QImage layer(painter.viewport().size(), QImage::Format_ARGB32_Premultiplied);
  layer.fill(Qt::transparent);
  QPainter marks(&layer);
  marks.drawImage(place, mask);
  marks.setCompositionMode(QPainter::CompositionMode_SourceAtop);
  marks.fillRect(layer.rect(), QBrush(colour(Colour::Surface), look.pattern));
  painter.drawImage(0, 0, layer);
}

}  // namespace

PictureView::PictureView(Asker ask, bool asImage) : BufferView(std::move(ask)), asImage_(asImage) {
  setAccessibleName(asImage ? "Buffer as an image" : "Buffer as a heat map");
  setFont(textFont(TextSize::Small));
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  offerAsPicture(*this);
  connect(&Theme::instance(), &Theme::changed, this, [this] {
    if (!picture_.isNull()) picture_ = colours_.paint(query_, answer_);
  });
}

void PictureView::resetZoom() {
  zoom_ = 1;
  centre_ = {0.5, 0.5};
}

int PictureView::keyWidth() const {
  return fontMetrics().horizontalAdvance("never written") + 9 * kGrid / 2;
}

QRectF PictureView::canvas() const {
  return QRectF(rect()).adjusted(kGrid, kGrid, -keyWidth(), -kGrid / 2.0);
}

QTransform PictureView::toPixels() const {
  const QSizeF whole(static_cast<double>(subject().query.region.columns),
                     static_cast<double>(subject().query.region.rows));
  const double square =
      std::max(1e-12, std::min({canvas().width() / whole.width(),
                                canvas().height() / whole.height(), kLargestCell}));
  // A long, thin heat map is stretched, or it would be a line.
  const double least = asImage_ ? 0 : 6 * kGrid;
  const QSizeF scale(std::max(square * zoom_, least / whole.width()),
                     std::max(square * zoom_, least / whole.height()));
  const auto start = [](double middle, double room, double size, double centre) {
    const double play = std::max(0.0, size - room) / 2;
    return middle - size / 2 + std::clamp((0.5 - centre) * size, -play, play);
  };
  const QRectF room = canvas();
  const double left =
      start(room.center().x(), room.width(), whole.width() * scale.width(), centre_.x());
  const double top =
      start(room.center().y(), room.height(), whole.height() * scale.height(), centre_.y());
  return {scale.width(), 0, 0, scale.height(), left, top};
}

QRectF PictureView::placeOf(qint64 row, qint64 column) const {
  return toPixels().mapRect(QRectF(static_cast<double>(column), static_cast<double>(row), 1, 1));
}

void PictureView::refresh() {
  const BufferRegion& whole = subject().query.region;
  const QRectF seen = toPixels().inverted().mapRect(canvas());
  const auto span = [](double from, double to, qint64 all) {
    const qint64 first = std::clamp<qint64>(qRound64(std::floor(from)), 0, all - 1);
    return std::pair(first, std::clamp<qint64>(qRound64(std::ceil(to)) - first, 1, all - first));
  };
  const auto [row, rows] = span(seen.top(), seen.bottom(), whole.rows);
  const auto [column, columns] = span(seen.left(), seen.right(), whole.columns);
  const QRectF part(static_cast<double>(column), static_cast<double>(row),
                    static_cast<double>(columns), static_cast<double>(rows));
  // No more cells than pixels, so that no mark falls between two.
  const QSizeF pixels = toPixels().mapRect(part).size();
  const double coarser =
      std::max(1.0, std::sqrt(pixels.width() * pixels.height() / BufferQuery::kMostCells));
  BufferQuery query = subject().about(CellColours::formFor(subject()), row, column, rows, columns);
  query.cellRows = std::clamp(static_cast<qint64>(pixels.height() / coarser), qint64{1}, rows);
  query.cellColumns = std::clamp(static_cast<qint64>(pixels.width() / coarser), qint64{1}, columns);
  ask(query, [this, query, part](const BufferAnswer& answer) { take(query, part, answer); });
  update();
}

void PictureView::take(const BufferQuery& query, const QRectF& part, const BufferAnswer& answer) {
  double low = answer.low.value_or(0);
  double high = answer.high.value_or(0);
  if (zoom_ > 1 && !picture_.isNull()) {  // zooming in changes no colour
    low = std::min(low, colours_.low);
    high = std::max(high, colours_.high);
  }
  colours_ = CellColours::fitting(subject(), asImage_, low, high);
  query_ = query;
  answer_ = answer;
  part_ = part;
  picture_ = colours_.paint(query, answer);
  update();
}

void PictureView::paintValues(QPainter& painter) const {
  const QSizeF size = placeOf(0, 0).size();
  if (colours_.kind == CellColours::Kind::Channels ||
      size.width() < fontMetrics().horizontalAdvance("-0.000") ||
      size.height() < fontMetrics().height() ||
      query_.cellRows * query_.cellColumns != query_.region.rows * query_.region.columns)
    return;
  for (int row = 0; row < picture_.height(); ++row) {
    for (int column = 0; column < picture_.width(); ++column) {
      const double value = valueOfCell(query_, answer_, row * query_.cellColumns + column);
      const QString text = QString::number(value, 'g', isInteger(subject().buffer.scalar) ? 15 : 3);
      if (std::isnan(value) || fontMetrics().horizontalAdvance(text) > size.width()) continue;
      painter.setPen(readableOn(picture_.pixelColor(column, row)));
      painter.drawText(placeOf(qRound64(part_.y()) + row, qRound64(part_.x()) + column),
                       Qt::AlignCenter, text);
    }
  }
}

void PictureView::paintKey(QPainter& painter) const {
  const double line = fontMetrics().height() + 2;
  // It stands beside the picture, unless that is too low for it.
  const QRectF seen = canvas() & toPixels().mapRect(part_);
  const double growth = std::max(0.0, 7 * line - seen.height()) / 2;
  const QRectF room = canvas() & seen.adjusted(0, -growth, 0, growth);
  const double left = room.right() + 3 * kGrid / 2.0;
  const auto write = [&](double top, const QString& text) {
    painter.setPen(colour(Colour::Muted));
    painter.drawText(QRectF(left + 2 * kGrid, top, keyWidth(), line), Qt::AlignVCenter, text);
  };
  double bottom = room.bottom();
  for (const MarkLook& look : kMarkLooks) {
    if (!subject().marked ||
        std::ranges::none_of(answer_.marks, [&](char marks) { return (marks & look.mark) != 0; }))
      continue;
    bottom -= line;
    const QRectF sample(left, bottom + line / 2 - 6, 12, 12);
    painter.fillRect(sample, colour(look.colour));
    painter.fillRect(sample, QBrush(colour(Colour::Surface), look.pattern));
    write(bottom, look.name);
  }
  const QRectF bar(left, room.top(), 12, std::min(bottom - room.top() - kGrid, 20.0 * kGrid));
  QLinearGradient gradient(bar.bottomLeft(), bar.topLeft());
  for (int stop = 0; stop <= 4; ++stop)
    gradient.setColorAt(stop / 4.0, colours_.colourAt(stop / 4.0));
  painter.setPen(colour(Colour::Separator));
  painter.setBrush(gradient);
  painter.drawRect(bar);
  // A colour image has the same scale in each of its channels.
  const int inks =
      colours_.kind == CellColours::Kind::Channels
          ? std::min(static_cast<int>(answer_.values().size() / answer_.marks.size()), 3)
          : 1;
  for (int ink = 0; inks > 1 && ink < inks; ++ink) {
    gradient.setStops({{0, Qt::black}, {1, QColor(0xFF0000U >> 8 * ink)}});
    painter.fillRect(
        QRectF(bar.left() + bar.width() * ink / inks, bar.top(), bar.width() / inks, bar.height()),
        gradient);
  }
  const bool near = colours_.high - colours_.low < std::abs(colours_.high) / 10;
  const int realDigits = near ? 5 : 3;
  const int digits = isInteger(subject().buffer.scalar) ? 10 : realDigits;
  write(bar.top() - 2, QString::number(colours_.high, 'g', digits));
  write(bar.bottom() - line + 2, QString::number(colours_.low + 0.0, 'g', digits));
}

void PictureView::paintEvent(QPaintEvent* /*event*/) {
  if (picture_.isNull()) return;
  QPainter painter(this);
  paintKey(painter);
  painter.setClipRect(canvas());
  const QRectF place = toPixels().mapRect(part_);
  painter.fillRect(place, colour(Colour::Window));
  painter.drawImage(place, picture_);
  for (const MarkLook& look : kMarkLooks) {
    const QRgb wash = translucent(look.colour, 0.8F).rgba();
    const QImage mask = subject().marked ? maskOf(query_, answer_, look.mark, wash) : QImage();
    if (!mask.isNull()) paintMarks(painter, place, mask, look);
  }
  paintValues(painter);
  ringStrays(painter);
  paintMarker(painter);
}

/// Dark inside light, to be seen on any colour.
void PictureView::paintMarker(QPainter& painter) const {
  if (!marker()) return;
  const QRectF point = placeOf(marker()->row, marker()->column);
  QRectF frame({}, point.size().expandedTo({kGrid, kGrid}));
  frame.moveCenter(point.center());
  painter.setBrush(Qt::NoBrush);
  for (const QPen& pen : {QPen(Qt::white, 4), QPen(Qt::black, 2)}) {
    painter.setPen(pen);
    painter.drawRect(frame);
  }
}

/// A few marks of a pixel each would go unseen.
void PictureView::ringStrays(QPainter& painter) const {
  constexpr qsizetype kFew = 24;
  const QRectF place = toPixels().mapRect(part_);
  const QSizeF cell(place.width() / picture_.width(), place.height() / picture_.height());
  if (!subject().marked || cell.width() > 4) return;
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setBrush(Qt::NoBrush);
  for (const MarkLook& look : kMarkLooks) {
    const auto has = [&](char marks) { return (marks & look.mark) != 0; };
    if (std::ranges::count_if(answer_.marks, has) > kFew) continue;
    painter.setPen(QPen(colour(look.colour), 2));
    for (int at = 0; at < answer_.marks.size(); ++at) {
      const auto [row, column] = std::div(at, picture_.width());
      if (has(answer_.marks.at(at)))
        painter.drawEllipse(
            place.topLeft() + QPointF((column + 0.5) * cell.width(), (row + 0.5) * cell.height()),
            kGrid, kGrid);
    }
  }
}

void PictureView::moveBy(QPointF pixels) {
  const QPointF middle = toPixels().inverted().map(canvas().center() - pixels);
  centre_ = {middle.x() / static_cast<double>(subject().query.region.columns),
             middle.y() / static_cast<double>(subject().query.region.rows)};
  refresh();
}

void PictureView::zoomAt(QPointF position, double factor) {
  const QPointF point = toPixels().inverted().map(position);
  const double cell = std::min(toPixels().m11(), toPixels().m22());
  zoom_ = std::max(1.0, zoom_ * std::min(factor, kLargestCell / cell));
  moveBy(position - toPixels().map(point));
}

void PictureView::mousePressEvent(QMouseEvent* event) { dragged_ = event->position(); }

void PictureView::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons().testFlag(Qt::LeftButton))
    moveBy(event->position() - std::exchange(dragged_, event->position()));
  const QPointF point = toPixels().inverted().map(event->position());
  const qint64 row = qRound64(std::floor(point.y()));
  const qint64 column = qRound64(std::floor(point.x()));
  const qint64 index = subject().about({}, row, column, 1, 1).region.first;
  const BufferRegion& whole = subject().query.region;
  const bool there = canvas().contains(event->position()) && row >= 0 && row < whole.rows &&
                     column >= 0 && column < whole.columns && index < subject().points();
  emit pointedAt(there ? std::optional(index) : std::nullopt);
}

void PictureView::wheelEvent(QWheelEvent* event) {
  zoomAt(event->position(), std::pow(2, event->angleDelta().y() / 120.0));
}

void PictureView::keyPressEvent(QKeyEvent* event) {
  const auto focus = [this] {
    return marker() ? placeOf(marker()->row, marker()->column).center() : canvas().center();
  };
  const int key = event->key();
  if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
    zoomAt(focus(), key == Qt::Key_Minus ? 0.5 : 2);
    return;
  }
  const QPointF middle = toPixels().inverted().map(canvas().center());
  const auto pointsIn = [](double cell) { return qRound64(std::ceil(8 * kGrid / cell)); };
  event->setAccepted(steerMarker(*event, {qRound64(middle.y()), qRound64(middle.x())},
                                 {pointsIn(toPixels().m22()), pointsIn(toPixels().m11())}));
  if (!event->isAccepted()) return;
  if (!canvas().contains(focus())) moveBy(canvas().center() - focus());
  update();
}

}  // namespace kernelpad::ui
