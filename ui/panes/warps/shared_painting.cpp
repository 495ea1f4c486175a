#include <cmath>

#include "core/base/units.h"
#include "core/data/element_text.h"
#include "ui/kit/colour_scales.h"
#include "ui/panes/warps/warp_canvas.h"

namespace kernelpad::ui {
namespace {

constexpr qint64 kRowBytes = kSharedBanks * kBankWordSize;
constexpr char kWrittenByte = 1;

/// A pixel for each word, coloured by the scalar that starts in it, and clear if nothing has
/// written it.
QImage mapOf(const WarpCanvas& canvas, const SharedArray& array, qint64 firstRow, int rows) {
  const layout::ElementType type = canvas.types.typeOfShared(array.name);
  std::vector<std::pair<qint64, double>> values;
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (qint64 byte = array.offset; byte < array.offset + array.bytes;
       byte = (byte / kBankWordSize + 1) * kBankWordSize) {
    if (canvas.step.sharedWritten[byte] != kWrittenByte) continue;
    const QByteArrayView scalar =
        QByteArrayView(canvas.step.shared)
            .sliced(byte - (byte - array.offset) % std::max<qint64>(1, type.scalarBytes));
    const double value = type.components == 0 ? 0 : withScalarType(type, [&]<class T>(T /*type*/) {
      T number;
      std::memcpy(static_cast<void*>(&number), scalar.data(),
                  std::min<size_t>(sizeof number, scalar.size()));
      return static_cast<double>(number);
    });
    values.emplace_back(byte / kBankWordSize - firstRow * kSharedBanks, value);
    if (std::isfinite(value))
      std::tie(low, high) = std::pair(std::min(low, value), std::max(high, value));
  }
  QImage map(kSharedBanks, rows, QImage::Format_ARGB32);
  map.fill(Qt::transparent);
  for (const auto& [word, value] : values)
    map.setPixel(static_cast<int>(word % kSharedBanks), static_cast<int>(word / kSharedBanks),
                 sequentialColour(low < high ? (value - low) / (high - low) : 0.5));
  return map;
}

QString sharedReading(const WarpCanvas& canvas, const SharedArray& array, qint64 byte) {
  const layout::ElementType type = canvas.types.typeOfShared(array.name);
  const qint64 index = (byte - array.offset) / type.bytes;
  const qint64 start = array.offset + index * type.bytes;
  if (byte < array.offset || start + type.bytes > array.offset + array.bytes) return {};
  const QString name = QString(type.components > 0 ? "%1[%2]" : "Word %2 of %1")
                           .arg(array.name, QString::number(index));
  const bool written = canvas.step.sharedWritten[start] == kWrittenByte;
  return QString("%1, in bank %2, %3.")
      .arg(name, QString::number(byte / kBankWordSize % kSharedBanks),
           written ? "is " + elementText(QByteArrayView(canvas.step.shared).sliced(start), type)
                   : QString("is not yet written"));
}

}  // namespace

void paintSharedMemory(const WarpCanvas& canvas, const QRectF& area,
                       const QList<SharedArray>& arrays, std::optional<QPointF> pointer) {
  const auto rowsOf = [](const SharedArray& array) {
    return (array.offset + array.bytes - 1) / kRowBytes - array.offset / kRowBytes + 1;
  };
  const double heading =
      std::min(1.25 * canvas.lineHeight(), area.height() / 2 / static_cast<double>(arrays.size()));
  double allRows = 0;
  for (const SharedArray& array : arrays) allRows += static_cast<double>(rowsOf(array));
  const QSizeF cell(
      area.width() / kSharedBanks,
      std::min(canvas.lineHeight(),
               (area.height() - heading * static_cast<double>(arrays.size())) / allRows));
  double top = area.top();
  for (const SharedArray& array : arrays) {
    canvas.write({area.left(), top, area.width(), heading},
                 "Shared " + array.name + ", " + units::bytes(array.bytes), colour(Colour::Muted),
                 Qt::AlignLeft | Qt::AlignVCenter);
    const qint64 firstRow = array.offset / kRowBytes;
    const QRectF place(area.left(), top + heading, area.width(),
                       cell.height() * static_cast<double>(rowsOf(array)));
    top = place.bottom();
    canvas.painter.fillRect(place, colour(Colour::Hover));
    // Enlarged here, because a reader of SVG would blur it.
    const QImage map = mapOf(canvas, array, firstRow, static_cast<int>(rowsOf(array)));
    canvas.painter.drawImage(place, map.scaled((2 * place.size()).toSize().expandedTo({1, 1})));
    const std::optional<WarpAccess>& access = canvas.step.access;
    for (const WarpAccess::Lane& lane : access && access->space == WarpAccess::Space::Shared
                                            ? access->lanes
                                            : QList<WarpAccess::Lane>()) {
      if (access->arrays[lane.array] != array.name) continue;
      const qint64 byte = array.offset + lane.offset;
      const qint64 row = byte / kRowBytes - firstRow;
      const QPointF corner(cell.width() * static_cast<double>(byte % kRowBytes) / kBankWordSize,
                           cell.height() * static_cast<double>(row));
      canvas.box({place.topLeft() + corner,
                  QSizeF(cell.width() * static_cast<double>(access->bytes) / kBankWordSize,
                         cell.height())},
                 Qt::NoBrush, colour(Colour::Bad));
    }
    if (!pointer || !place.contains(*pointer)) continue;
    const QPointF within = *pointer - place.topLeft();
    const qint64 word =
        (firstRow + static_cast<qint64>(within.y() / cell.height())) * kSharedBanks +
        static_cast<qint64>(within.x() / cell.width());
    canvas.readings.append({place, sharedReading(canvas, array, word * kBankWordSize)});
  }
}

}  // namespace kernelpad::ui
