#include "ui/panes/warps/warp_picture.h"

#include <QMouseEvent>

#include <ranges>

#include "ui/kit/pictures.h"

namespace kernelpad::ui {
namespace {

bool hasBit(quint32 mask, int lane) { return (mask >> lane & 1U) != 0; }

/// Three digits of a number, and of a vector its first component. A whole number stays whole.
QString briefly(const QString& value) {
  const bool vector = value.startsWith('(');
  const QString first = vector ? value.mid(1).section(',', 0, 0) : value;
  const bool real = first.contains('.') && !first.startsWith("0x");
  return (real ? QString::number(first.toDouble(), 'g', 3) : first) + (vector ? "…" : "");
}

}  // namespace

WarpPicture::WarpPicture() {
  setAccessibleName("Warp");
  setFont(textFont(TextSize::Small));
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setMinimumHeight(12 * kGrid);
  offerAsPicture(*this);
}

void WarpPicture::present(const Scene& scene) {
  scene_ = scene;
  setAccessibleDescription(scene.caption);
  update();
}

QString WarpPicture::readingOf(int lane) const {
  const WarpStep& step = scene_.step;
  const qint64 thread = scene_.warp * kLanesInWarp + lane;
  if (thread >= scene_.block.x * scene_.block.y * scene_.block.z)
    return QString("Lane %1 has no thread.").arg(lane);
  const QString who = QString("Lane %1, thread %2,")
                          .arg(QString::number(lane), phrases::index(thread, scene_.block));
  if (!hasBit(step.live, lane)) return who + " has exited.";
  if (!hasBit(step.active, lane))
    return who + (step.waitingAt[lane] > 0 ? QString(" waits at line %1.").arg(step.waitingAt[lane])
                                           : " waits.");
  for (const WarpAccess::Lane& own : step.access ? step.access->lanes : QList<WarpAccess::Lane>()) {
    if (own.lane != lane) continue;
    static const QStringList forms = {"%1 loads %2 from %3.", "%1 stores %2 to %3.",
                                      "%1 updates %3 with %2."};
    const QString value = scene_.types.valueOf(*step.access, own);
    return forms[static_cast<int>(step.access->kind)].arg(
        who, value.isEmpty() ? "a value that is not known" : value,
        scene_.types.nameOf(*step.access, own));
  }
  return who + " is active.";
}

bool WarpPicture::isLow() const { return height() < 16 * fontMetrics().height(); }

QFont WarpPicture::fontFitting(double width) const {
  QFont fitting = font();
  fitting.setPointSizeF(fitting.pointSizeF() *
                        std::clamp(width / fontMetrics().horizontalAdvance("30"), 0.5, 1.0));
  return fitting;
}

void WarpPicture::paintWords(QPainter& painter, QRectF& room) const {
  const auto paragraph = [&](const QString& text, Colour meaning, int leastLines) {
    QRectF taken;
    painter.setPen(colour(meaning));
    painter.drawText(room, Qt::TextWordWrap, text, &taken);
    room.setTop(room.top() +
                std::max<double>(taken.height(), leastLines * painter.fontMetrics().lineSpacing()) +
                2);
  };
  if (!scene_.remark.isEmpty())
    paragraph(scene_.remark, scene_.isFault ? Colour::Bad : Colour::Accent, 1);
  painter.setFont(textFont(TextSize::Body, true));
  // Where captions wrap, the lanes must not jump from step to step.
  paragraph(scene_.caption, Colour::Text,
            room.width() < 40 * painter.fontMetrics().height() && !isLow() ? 2 : 1);
  painter.setFont(font());
}

void WarpPicture::paintValues(const WarpCanvas& canvas, QRectF& room) const {
  const QRectF row(room.left(), room.top(), room.width(),
                   std::min<double>(fontMetrics().horizontalAdvance("-0.00000"),
                                    room.height() / (isLow() ? 4 : 3)));
  room.setTop(row.bottom() + 2);
  const std::optional<WarpAccess>& access = scene_.step.access;
  for (const WarpAccess::Lane& lane : access ? access->lanes : QList<WarpAccess::Lane>()) {
    const QRectF column = columnOf(row, lane.lane);
    const QString text = lane.value.isEmpty() ? "?" : briefly(scene_.types.valueOf(*access, lane));
    canvas.painter.save();
    canvas.painter.translate(column.bottomLeft());
    canvas.painter.rotate(-90);
    canvas.write(
        {0, 0, column.height(), column.width()},
        canvas.painter.fontMetrics().horizontalAdvance(text) > column.height() ? "…" : text,
        colour(Colour::Text), Qt::AlignLeft | Qt::AlignVCenter);
    canvas.painter.restore();
    canvas.readings.append({column, readingOf(lane.lane)});
  }
}

void WarpPicture::paintLanes(const WarpCanvas& canvas, QRectF& room) const {
  const WarpStep& step = scene_.step;
  const QRectF row(room.left(), room.top(), room.width(), 1.5 * canvas.lineHeight());
  room.setTop(row.bottom());
  for (int lane = 0; lane < kLanesInWarp; ++lane) {
    const QRectF place = columnOf(row, lane);
    const bool active = hasBit(step.active, lane);
    const bool live = hasBit(step.live, lane);
    // Filled, outlined and bare, so that colour is not the only sign.
    canvas.box(place, colour(active ? Colour::Accent : Colour::Surface),
               live && !active ? colour(Colour::Warning) : Qt::transparent);
    canvas.write(place, live ? QString::number(lane) : "·",
                 colour(active ? Colour::OnAccent : Colour::Muted));
    canvas.readings.append({place, readingOf(lane)});
    const QRectF below = place.translated(0, place.height());
    if (step.access) continue;
    if (step.branching != 0 && active)
      canvas.write(below, hasBit(step.branching, lane) ? "↷" : "↓",
                   colour(hasBit(step.branching, lane) ? Colour::Warning : Colour::Accent));
    if (step.waitingAt[lane] > 0)
      canvas.write(below, QString::number(step.waitingAt[lane]), colour(Colour::Warning));
  }
  if (step.access) return;
  QRectF under(room.left(), row.bottom() + row.height(), room.width(),
               std::min(room.height() - row.height(), 3 * canvas.lineHeight()));
  QString text = "Each box is a lane: one of the 32 threads that make up this warp.";
  if (step.live != step.active)
    text =
        "Outlined lanes wait while the filled ones run. Under each is the line where it will go "
        "on.";
  if (step.branching != 0)
    text = "The arrows show which way each lane goes. A warp can run only one way at a time.";
  canvas.explain(under, text, 0);
}

void WarpPicture::paintWarps(const WarpCanvas& canvas, QRectF& room) const {
  const QList<WarpState>& warps = scene_.step.warps;
  QRectF row(room.left(), room.bottom() - 1.25 * canvas.lineHeight(), room.width(),
             1.25 * canvas.lineHeight());
  room.setBottom(row.top() - kGrid / 2.0);
  const qsizetype waiting = warps.count(WarpState::AtBarrier);
  canvas.write(row, "Warps", colour(Colour::Muted), Qt::AlignLeft | Qt::AlignVCenter);
  row.setLeft(row.left() + fontMetrics().horizontalAdvance("Warps") + kGrid);
  const QString legend = QString("%1 of %2 at a barrier").arg(waiting).arg(warps.size());
  const double width =
      std::min(1.75 * canvas.lineHeight(),
               (row.width() - fontMetrics().horizontalAdvance("32 of 32 at a barrier") - kGrid) /
                   static_cast<double>(warps.size()));
  canvas.painter.setFont(fontFitting(width - 4));
  for (qsizetype warp = 0; warp < warps.size(); ++warp) {
    static const QStringList states = {"has more to run", "waits at a barrier", "has exited"};
    const QRectF place(row.left(), row.top(), width - 2, row.height());
    const bool waits = warps[warp] == WarpState::AtBarrier;
    canvas.box(place,
               warps[warp] == WarpState::Exited ? QBrush()
                                                : colour(waits ? Colour::Warning : Colour::Hover),
               warp == scene_.warp ? colour(Colour::Text) : Qt::transparent);
    canvas.write(place, warps[warp] == WarpState::Exited ? "·" : QString::number(warp),
                 colour(waits ? Colour::OnAccent : Colour::Muted));
    canvas.readings.append(
        {place, QString("Warp %1 %2.").arg(warp).arg(states[static_cast<int>(warps[warp])])});
    row.setLeft(row.left() + width);
  }
  canvas.painter.setFont(font());
  if (waiting > 0)
    canvas.write(row.adjusted(kGrid / 2.0, 0, 0, 0), legend, colour(Colour::Warning),
                 Qt::AlignLeft | Qt::AlignVCenter);
}

void WarpPicture::paintEvent(QPaintEvent* /*event*/) {
  if (scene_.step.warps.isEmpty()) return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  QList<std::pair<QRectF, QString>> readings;
  const WarpCanvas canvas{painter, scene_.step, scene_.types, readings};
  QRectF room = QRectF(rect()).adjusted(kGrid, 2, -kGrid, -kGrid / 2.0);
  paintWords(painter, room);
  const QRectF whole = room;
  if (!isLow() || scene_.step.barrier) paintWarps(canvas, room);
  if (!scene_.sharedArrays.isEmpty()) {
    const bool beside = room.width() > 2 * room.height();
    // Two pixels for each row of banks, as far as the lanes can spare them.
    double wanted = 0;
    for (const SharedArray& array : scene_.sharedArrays)
      wanted += 1.25 * canvas.lineHeight() +
                2.0 * static_cast<double>(array.bytes) / (kSharedBanks * kBankWordSize);
    QRectF part = room;
    if (beside) {
      part.setLeft(room.right() - room.width() / 5);
      room.setRight(part.left() - 2 * kGrid);
    } else {
      part.setTop(room.bottom() - std::clamp(wanted, room.height() / 4, room.height() * 0.4));
      room.setBottom(part.top() - kGrid);
    }
    paintSharedMemory(canvas, part, scene_.sharedArrays, pointer_);
  }
  painter.setFont(fontFitting(room.width() / kLanesInWarp - 3));
  paintValues(canvas, room);
  paintLanes(canvas, room);
  if (const std::optional<WarpAccess>& access = scene_.step.access) {
    const auto paintAccess = access->space == WarpAccess::Space::Shared ? paintBanks : paintSectors;
    paintAccess(canvas, room);
  }
  painter.setFont(font());
  // The last is the most particular.
  for (const auto& [place, text] : std::as_const(readings) | std::views::reverse) {
    if (!pointer_ || !place.contains(*pointer_) || text.isEmpty()) continue;
    QRectF note =
        painter.boundingRect(whole, Qt::AlignRight | Qt::AlignBottom | Qt::TextWordWrap, text)
            .adjusted(-kGrid / 2.0, -2, kGrid / 2.0, 2);
    canvas.box(note, colour(Colour::Window), colour(Colour::Separator));
    painter.setPen(colour(Colour::Text));
    painter.drawText(note, Qt::AlignCenter | Qt::TextWordWrap, text);
    break;
  }
}

void WarpPicture::mouseMoveEvent(QMouseEvent* event) {
  pointer_ = event->position();
  update();
}

void WarpPicture::leaveEvent(QEvent* /*event*/) {
  pointer_.reset();
  update();
}

}  // namespace kernelpad::ui
