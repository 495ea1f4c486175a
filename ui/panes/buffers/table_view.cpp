#include "ui/panes/buffers/table_view.h"

#include <QGridLayout>
#include <QMouseEvent>
#include <QPainter>

#include "ui/kit/theme.h"

namespace kernelpad::ui {
namespace {

QColor groundOf(char marks) {
  return (marks & Mark::Wrong) != 0 ? translucent(Colour::Bad, 0.14F) : colour(Colour::Hover);
}

int asInt(qint64 count) { return static_cast<int>(std::clamp<qint64>(count, 0, INT_MAX / 2)); }

const QStringList& textsOf(const BufferAnswer& answer, Layer layer) {
  if (layer == Layer::Got) return answer.got;
  return layer == Layer::Wanted ? answer.wanted : answer.difference;
}

/// Numbers line up at their ends, and structs at their first member, after room for a mark.
void writeInCell(QPainter& painter, const QRect& cell, const QString& text) {
  const Qt::Alignment side = text.endsWith('}') ? Qt::AlignLeft : Qt::AlignRight;
  painter.drawText(cell.adjusted(0, 0, -kGrid, 0), static_cast<int>(side | Qt::AlignVCenter),
                   text.startsWith('{') ? ' ' + text : text);
}

}  // namespace

TableView::TableView(Asker ask) : BufferView(std::move(ask)) {
  setAccessibleName("Buffer as a table");
  setFont(codeFont());
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins({});
  grid->setSpacing(0);
  grid->addWidget(down_, 0, 1);
  grid->addWidget(across_, 1, 0);
  grid->setRowStretch(0, 1);
  grid->setColumnStretch(0, 1);
  for (const QScrollBar* bar : {down_, across_})
    connect(bar, &QScrollBar::valueChanged, this, &TableView::refresh);
}

void TableView::resetZoom() {
  for (QScrollBar* bar : {down_, across_}) bar->setValue(0);
}

void TableView::clear() {
  answer_ = {};
  characters_ = 0;
}

QSize TableView::cellSize() const {
  const auto characters = static_cast<int>(
      std::max(characters_, QString::number(subject().query.region.columns).size() + 1));
  return {fontMetrics().horizontalAdvance('0') * characters + 2 * kGrid,
          fontMetrics().height() + kGrid / 2};
}

/// A flat buffer's rows are headed by their first index.
QString TableView::rowHeading(qint64 row) const {
  return QString::number(
      subject().buffer.dimensions.size() == 1 ? row * subject().query.region.stride : row);
}

QRect TableView::body() const {
  const int headings =
      fontMetrics().horizontalAdvance(rowHeading(subject().query.region.rows - 1)) + 2 * kGrid;
  return rect().adjusted(headings, cellSize().height(), -down_->sizeHint().width(),
                         across_->isVisible() ? -across_->height() : 0);
}

void TableView::refresh() {
  const BufferRegion& whole = subject().query.region;
  const int rows = std::max(1, body().height() / cellSize().height());
  const int columns = std::max(1, body().width() / cellSize().width());
  for (const auto& [bar, all, shown] :
       {std::tuple{down_, whole.rows, rows}, {across_, whole.columns, columns}}) {
    const QSignalBlocker quiet(bar);
    bar->setRange(0, asInt(all - shown));
    bar->setPageStep(shown);
    bar->setVisible(all > shown);
  }
  const QRect wanted =
      QRect(across_->value(), down_->value(), std::min(columns + 1, 100), std::min(rows + 1, 160)) &
      QRect(0, 0, asInt(whole.columns), asInt(whole.rows));
  ask(subject().about(BufferQuery::Form::Texts, wanted.y(), wanted.x(), wanted.height(),
                      wanted.width()),
      [this, wanted](const BufferAnswer& answer) {
        answer_ = answer;
        answered_ = wanted;
        const qsizetype before = characters_;
        for (const QString& text : textsOf(answer, subject().query.layer))
          characters_ = std::max(characters_, text.size() + 1);
        if (characters_ > before) refresh();
        update();
      });
  update();
}

qsizetype TableView::indexOf(qint64 row, qint64 column) const {
  const qsizetype index = (row - answered_.y()) * answered_.width() + column - answered_.x();
  return answered_.contains(asInt(column), asInt(row)) && index < answer_.marks.size() ? index : -1;
}

QString TableView::textAt(qint64 row, qint64 column) const {
  const qsizetype index = indexOf(row, column);
  if (index < 0) return {};
  const QString text = textsOf(answer_, subject().query.layer).value(index);
  if (text.isEmpty()) return "–";
  return subject().marked && (answer_.marks[index] & Mark::Wrong) != 0 ? '!' + text : text;
}

void TableView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const QRect cells = body();
  const QSize size = cellSize();
  const BufferRegion& whole = subject().query.region;
  const auto write = [&](const QRect& place, const QString& text, Colour meaning) {
    painter.setPen(colour(meaning));
    writeInCell(painter, place, text);
  };
  painter.fillRect(0, 0, width(), cells.top(), colour(Colour::Window));
  painter.fillRect(0, 0, cells.left(), height(), colour(Colour::Window));
  const QString columnSign = subject().buffer.dimensions.size() == 1 ? "+" : "";
  for (int row = down_->value(), y = cells.top(); row < whole.rows && y < cells.bottom();
       ++row, y += size.height()) {
    write({0, y, cells.left(), size.height()}, rowHeading(row), Colour::Muted);
    for (int column = across_->value(), x = cells.left();
         column < whole.columns && x < cells.right(); ++column, x += size.width()) {
      if (y == cells.top())
        write({{x, 0}, size}, columnSign + QString::number(column), Colour::Muted);
      const qsizetype index = indexOf(row, column);
      const char marks = index >= 0 && subject().marked ? answer_.marks.at(index) : '\0';
      const QRect cell({x, y}, size);
      if (marks != 0) painter.fillRect(cell.adjusted(1, 1, 0, 0), groundOf(marks));
      if (marker() && marker()->row == row && marker()->column == column) {
        painter.setPen(QPen(colour(Colour::Accent), 2));
        painter.drawRect(cell.adjusted(1, 1, -1, -1));
      }
      // Digits cut off at the edge would read as another number.
      if (cell.right() - kGrid <= cells.right() || x == cells.left())
        write(cell, textAt(row, column), (marks & Mark::Wrong) != 0 ? Colour::Bad : Colour::Text);
    }
  }
}

void TableView::mouseMoveEvent(QMouseEvent* event) {
  const QPoint within = event->pos() - body().topLeft();
  const qint64 row = down_->value() + within.y() / cellSize().height();
  const qint64 column = across_->value() + within.x() / cellSize().width();
  const bool there = body().contains(event->pos()) && indexOf(row, column) >= 0;
  emit pointedAt(there ? std::optional(subject().about({}, row, column, 1, 1).region.first)
                       : std::nullopt);
}

void TableView::wheelEvent(QWheelEvent* event) {
  const bool sideways = std::abs(event->angleDelta().x()) > std::abs(event->angleDelta().y()) ||
                        event->modifiers().testFlag(Qt::ShiftModifier);
  QScrollBar* bar = sideways ? across_ : down_;
  const int angle = event->angleDelta().x() + event->angleDelta().y();
  if (angle != 0)
    bar->setValue(bar->value() - (angle > 0 ? 1 : -1) * std::max(1, std::abs(angle) / 40));
}

void TableView::keyPressEvent(QKeyEvent* event) {
  event->setAccepted(steerMarker(*event, {down_->value(), across_->value()},
                                 {down_->pageStep(), across_->pageStep()}));
  if (!event->isAccepted()) return;
  for (const auto& [bar, at] :
       {std::pair{down_, asInt(marker()->row)}, {across_, asInt(marker()->column)}})
    bar->setValue(std::clamp(bar->value(), at - bar->pageStep() + 1, at));
  update();
}

}  // namespace kernelpad::ui
