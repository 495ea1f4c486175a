#include "ui/panes/variables/lane_table.h"

#include <QKeyEvent>
#include <QScrollBar>
#include <QToolTip>

#include "ui/kit/colour_scales.h"
#include "ui/kit/plain_label.h"
#include "ui/panes/variables/value_painting.h"

namespace kernelpad::ui {
namespace {

constexpr int kIndentOfPart = 12;

bool holdsLane(quint32 mask, int lane) { return (mask >> lane & 1U) != 0; }

/// What to colour by. Where none is a number, as with structs, it is the first lane that is equal.
QStringList measuresOf(const QStringList& texts) {
  const auto isNumber = [](const QString& text) {
    return text.toDouble() != 0 || text == "0" || text == "true";
  };
  if (std::ranges::any_of(texts, isNumber)) return texts;
  QStringList lanes;
  for (const QString& text : texts) lanes << QString::number(texts.indexOf(text));
  return lanes;
}

}  // namespace

LaneTable::LaneTable() {
  setAccessibleName("Variables in all lanes");
  setFrameShape(NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setFont(textFont(TextSize::Small));
  setMinimumHeight(8 * kGrid);
}

void LaneTable::present(Contents contents) {
  contents_ = std::move(contents);
  fitScrollBar();
  const ShownValue* value = chosen();
  setAccessibleDescription(value != nullptr ? phrases::valueInAllLanes(*value) : QString());
  viewport()->update();
}

qsizetype LaneTable::chosenRow() const {
  const auto found = std::ranges::find(contents_.values, chosen_, &ShownValue::expression);
  return found != contents_.values.end() ? found - contents_.values.begin() : -1;
}

const ShownValue* LaneTable::chosen() const {
  return chosenRow() >= 0 ? &contents_.values[chosenRow()] : nullptr;
}

void LaneTable::choose(const QString& expression) {
  chosen_ = expression;
  QScrollBar& bar = *verticalScrollBar();
  if (const auto row = static_cast<int>(chosenRow()); row >= 0)
    bar.setValue(std::clamp(bar.value(), row - bar.pageStep() + 1, row));
  viewport()->update();
  onChosen();
}

int LaneTable::rowHeight() const { return fontMetrics().height() + 3; }

int LaneTable::valueLeft() const {
  return std::min(viewport()->width() / 6, 15 * fontMetrics().averageCharWidth());
}

int LaneTable::lanesLeft() const {
  return valueLeft() + std::min(viewport()->width() / 7, 13 * fontMetrics().averageCharWidth());
}

QRect LaneTable::placeOf(qsizetype row, int firstLane, int lanes) const {
  const auto leftOf = [this](int lane) {
    return lanesLeft() + lane * (viewport()->width() - lanesLeft() - 2) / kLanesInWarp;
  };
  const int top =
      row < 0 ? 0 : (static_cast<int>(row) + 1 - verticalScrollBar()->value()) * rowHeight();
  return {leftOf(firstLane), top + 1, leftOf(firstLane + lanes) - leftOf(firstLane) - 1,
          rowHeight() - 2};
}

qsizetype LaneTable::rowAt(QPoint point) const {
  const qsizetype row = point.y() / rowHeight() - 1 + verticalScrollBar()->value();
  return point.y() >= rowHeight() && row < contents_.values.size() ? row : -1;
}

int LaneTable::laneAt(QPoint point) const {
  int lane = kLanesInWarp - 1;
  while (lane >= 0 && point.x() < placeOf(-1, lane, 1).left()) --lane;
  return lane;
}

void LaneTable::fitScrollBar() {
  const int rows = std::max(1, viewport()->height() / rowHeight() - 1);
  verticalScrollBar()->setPageStep(rows);
  verticalScrollBar()->setMaximum(std::max(0, static_cast<int>(contents_.values.size()) - rows));
}

void LaneTable::resizeEvent(QResizeEvent* /*event*/) { fitScrollBar(); }

void LaneTable::paintHeading(QPainter& painter) const {
  painter.setPen(colour(Colour::Muted));
  painter.drawText(QRect(kIndentOfPart + 2, 0, valueLeft(), rowHeight()), Qt::AlignVCenter, "Name");
  painter.drawText(QRect(0, 0, lanesLeft() - kGrid, rowHeight()), Qt::AlignVCenter | Qt::AlignRight,
                   QString("Lane %1").arg(contents_.lane));
  QFont fitting = font();
  fitting.setPointSizeF(
      fitting.pointSizeF() *
      std::clamp(placeOf(-1, 0, 1).width() / (fontMetrics().horizontalAdvance("30") + 1.0), 0.6,
                 1.0));
  painter.setFont(fitting);
  for (int lane = 0; lane < kLanesInWarp; ++lane) {
    const QRect place = placeOf(-1, lane, 1);
    const bool active = holdsLane(contents_.active, lane);
    const bool live = holdsLane(contents_.live, lane);
    // As in the Warps pane: filled, outlined and bare.
    if (active) painter.fillRect(place, colour(Colour::Accent));
    painter.setPen(colour(Colour::Warning));
    if (live && !active) painter.drawRect(place.adjusted(0, 0, -1, -1));
    painter.setPen(colour(active ? Colour::OnAccent : Colour::Muted));
    painter.drawText(
        place, Qt::AlignCenter,
        live ? fittedValue(painter.fontMetrics(), QString::number(lane), place.width() + 1) : "·");
  }
  painter.setFont(font());
}

void LaneTable::paintName(QPainter& painter, qsizetype row) const {
  const ShownValue& value = contents_.values[row];
  const QRect line(0, placeOf(row, 0, 1).top() - 1, viewport()->width(), rowHeight());
  if (row == chosenRow()) painter.fillRect(line, colour(Colour::Selection));
  const int left = std::min((value.depth + 1) * kIndentOfPart + 2, valueLeft() / 2);
  painter.setPen(colour(Colour::Muted));
  if (value.hasParts)
    painter.drawText(QRect(left - kIndentOfPart, line.top(), kIndentOfPart, line.height()),
                     Qt::AlignCenter, contents_.expanded.contains(value.expression) ? "▾" : "▸");
  using enum ShownValue::Kind;
  const Colour ink = value.kind == Watch ? Colour::Accent : Colour::Text;
  painter.setPen(colour(value.kind == BuiltIn ? Colour::Builtin : ink));
  QString shown;
  if (value.error.isEmpty()) {
    const ValueState state = value.states[contents_.lane];
    shown = fittedValue(
        fontMetrics(),
        value.isArray && state == ValueState::Known
            ? value.type
            : phrases::value(state, value.texts[contents_.lane]),
        lanesLeft() -
            std::min(valueLeft(), left + fontMetrics().horizontalAdvance(value.name) + 2 * kGrid) -
            kGrid);
    if (shown.isEmpty()) shown = "…";
  }
  // A long name may take what the value leaves.
  const QRect room(left, line.top(), lanesLeft() - kGrid - left, line.height());
  painter.drawText(
      room, Qt::AlignVCenter,
      fontMetrics().elidedText(value.name, Qt::ElideRight,
                               room.width() - fontMetrics().horizontalAdvance(shown) - kGrid));
  const bool changed = holdsLane(contents_.changed.value(value.expression), contents_.lane);
  painter.setFont(textFont(TextSize::Small, changed));
  painter.setPen(colour(value.states.value(contents_.lane) == ValueState::Known && !value.isArray
                            ? Colour::Text
                            : Colour::Muted));
  painter.drawText(room, Qt::AlignVCenter | Qt::AlignRight, shown);
  painter.setFont(font());
}

void LaneTable::paintLanes(QPainter& painter, qsizetype row) const {
  const ShownValue& value = contents_.values[row];
  if (!value.error.isEmpty()) {
    const QRect place = placeOf(row, 0, kLanesInWarp);
    painter.setPen(colour(Colour::Muted));
    painter.drawText(place, Qt::AlignVCenter,
                     fontMetrics().elidedText(value.error, Qt::ElideRight, place.width()));
    return;
  }
  const QStringList measures = measuresOf(value.texts);
  const ValueScale scale(measures);
  const quint32 changed = contents_.changed.value(value.expression);
  const QList<LaneRun> runs = laneRunsOf(value);
  const auto textOf = [&](const LaneRun& run) {
    return fittedValue(fontMetrics(), run.text, placeOf(row, run.first, run.count).width());
  };
  // A few short numbers among colours would only break the pattern.
  const bool coloured = std::ranges::any_of(runs, [&](const LaneRun& run) {
    return run.count == 1 && scale.colourOf(measures[run.first]).isValid() && textOf(run).isEmpty();
  });
  for (const LaneRun& run : runs) {
    const QRect place = placeOf(row, run.first, run.count);
    if (run.state != ValueState::Known) {
      paintAbsence(painter, place, run.state);
      continue;
    }
    // In a row of colours a value has the same one everywhere, also behind its number.
    const QColor own = coloured ? scale.colourOf(measures[run.first]) : QColor();
    const QString text = own.isValid() && (run.count < 3 || run.isSeries) ? QString() : textOf(run);
    const bool filled = own.isValid() && !text.isEmpty();
    painter.fillRect(place, filled ? own : colour(Colour::Hover));
    painter.setPen(filled ? readableOn(own) : colour(Colour::Text));
    painter.drawText(place, Qt::AlignCenter, text);
    // Where the number has no room, a colour stands for it.
    for (int lane = run.first; text.isEmpty() && lane < run.first + run.count; ++lane) {
      const QColor fill = scale.colourOf(measures[lane]);
      if (fill.isValid()) painter.fillRect(placeOf(row, lane, 1), fill);
      if (!fill.isValid()) painter.drawText(placeOf(row, lane, 1), Qt::AlignCenter, "…");
    }
  }
  for (int lane = 0; lane < kLanesInWarp; ++lane) {
    const QRect place = placeOf(row, lane, 1);
    if (holdsLane(changed, lane))
      painter.fillRect(place.left(), place.bottom(), place.width() + 1, 2, colour(Colour::Warning));
  }
}

void LaneTable::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), colour(Colour::Surface));
  painter.setFont(font());
  paintHeading(painter);
  const qsizetype first = verticalScrollBar()->value();
  const qsizetype end =
      std::min(contents_.values.size(), first + verticalScrollBar()->pageStep() + 1);
  for (qsizetype row = first; row < end; ++row) {
    paintName(painter, row);
    paintLanes(painter, row);
  }
  const QRect lane = placeOf(-1, contents_.lane, 1);
  painter.setPen(QPen(colour(Colour::Text), 2));
  painter.drawRect(lane);
}

void LaneTable::mousePressEvent(QMouseEvent* event) {
  const qsizetype row = rowAt(event->pos());
  if (row >= 0) {
    const ShownValue value = contents_.values[row];
    choose(value.expression);
    if (value.hasParts && event->pos().x() < (value.depth + 1) * kIndentOfPart + 4)
      onToggled(value);
  }
  if (const int lane = laneAt(event->pos()); lane >= 0 && lane != contents_.lane) onLane(lane);
}

void LaneTable::mouseDoubleClickEvent(QMouseEvent* event) {
  if (chosen() == nullptr || rowAt(event->pos()) != chosenRow()) return;
  if (chosen()->hasParts && laneAt(event->pos()) < 0) {
    onToggled(ShownValue(*chosen()));
  } else {
    onActivated();
  }
}

void LaneTable::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const std::optional<ShownValue> value =
      chosen() != nullptr ? std::optional(*chosen()) : std::nullopt;
  if ((key == Qt::Key_Up || key == Qt::Key_Down) && !contents_.values.isEmpty()) {
    choose(contents_
               .values[std::clamp<qsizetype>(chosenRow() + (key == Qt::Key_Up ? -1 : 1), 0,
                                             contents_.values.size() - 1)]
               .expression);
  } else if (key == Qt::Key_Left || key == Qt::Key_Right) {
    onLane(std::clamp(contents_.lane + (key == Qt::Key_Left ? -1 : 1), 0, kLanesInWarp - 1));
  } else if (key == Qt::Key_Space && value) {
    onToggled(*value);
  } else if (key == Qt::Key_Delete && value) {
    onRemoved(*value);
  } else if ((key == Qt::Key_Return || key == Qt::Key_Enter) && value) {
    onActivated();
  } else {
    QAbstractScrollArea::keyPressEvent(event);
  }
}

bool LaneTable::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const qsizetype row = rowAt(help->pos());
  const int lane = laneAt(help->pos());
  QString text;
  if (row >= 0) {
    const ShownValue& value = contents_.values[row];
    text = value.error;
    if (text.isEmpty() && lane < 0) text = phrases::valueInAllLanes(value);
    if (text.isEmpty())
      text = phrases::valueSentence(value.expression, value.states[lane], value.texts[lane],
                                    QString(" in lane %1").arg(lane));
  } else if (help->y() < rowHeight()) {
    text =
        "A lane is one of the warp's 32 threads. Filled lanes run this line, and outlined ones "
        "wait elsewhere. Click a lane to choose it.";
  }
  QToolTip::showText(help->globalPos(), plainToolTip(text), this);
  return true;
}

}  // namespace kernelpad::ui
