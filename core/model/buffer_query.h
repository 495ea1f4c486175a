#pragma once

#include <QStringList>

#include <optional>
#include <span>

#include "core/base/fields.h"
#include "core/model/elements.h"
#include "core/model/members.h"

/// Buffers stay in the device worker. These are the questions that it answers about them.
namespace kernelpad {

struct BufferInfo {
  QString name;
  /// As dimensionsOf() gives them.
  QList<qint64> dimensions;
  layout::Scalar scalar = layout::Scalar::Opaque;
  /// 0 for a struct.
  qint64 components = 0;
  qint64 elementBytes = 0;
  quint64 address = 0;
  Members members;

  /// The numbers in each element.
  qint64 scalars() const { return components + scalarsOf(members); }
  qint64 elements() const { return productOf(dimensions); }
  KERNELPAD_FIELDS(name, dimensions, scalar, components, elementBytes, address, members)
};

enum class Layer { Got, Wanted, Difference };

/// Bits for what the check found of an element, or of any element in a cell.
enum Mark : quint8 { Unwritten = 1, Wrong = 2, NotFinite = 4 };

/// A rectangle of points, with the buffer laid out in rows of `stride` points. A point is an
/// element, or several in a row that are the channels of a pixel.
struct BufferRegion {
  /// The flat index of its first point.
  qint64 first = 0;
  qint64 stride = 1;
  qint64 rows = 1;
  qint64 columns = 1;
  qint64 elementsPerPoint = 1;

  bool operator==(const BufferRegion&) const = default;
  KERNELPAD_FIELDS(first, stride, rows, columns, elementsPerPoint)
};

struct BufferQuery {
  enum class Form {
    /// Each point in words.
    Texts,
    /// For each cell and channel: the mean, or the lowest and the highest.
    Means,
    Extremes,
    /// How many values lie in each of `cellColumns` bins at most.
    Histogram,
    /// A piece of a file of the whole buffer, from the element `region.first` on.
    Npy,
    Csv
  };

  QString variant;
  QString buffer;
  Form form = Form::Texts;
  Layer layer = Layer::Got;
  BufferRegion region;
  /// The region is divided evenly into these, which are no more than its points.
  qint64 cellRows = 1;
  qint64 cellColumns = 1;
  /// Absent for all.
  std::optional<qint64> channel;
  /// What a histogram spans, if not all finite values.
  std::optional<double> low;
  std::optional<double> high;

  static constexpr qint64 kMostTexts = 1 << 14;
  static constexpr qint64 kMostCells = 1 << 20;

  bool operator==(const BufferQuery&) const = default;
  KERNELPAD_FIELDS(variant, buffer, form, layer, region, cellRows, cellColumns, channel, low, high)
};

struct BufferAnswer {
  /// Of each point, row by row, and empty where nothing was written. The last two lists are empty
  /// if nothing is wanted of the buffer.
  QStringList got;
  QStringList wanted;
  QStringList difference;
  /// Doubles, which are NaN where a cell has no finite value; or the piece of a file.
  QByteArray bytes;
  /// The Marks of each point or cell.
  QByteArray marks;
  /// Of the finite values, absent if there is none; or the ends of a histogram.
  std::optional<double> low;
  std::optional<double> high;
  /// The values of a histogram that are in no bin, being unwritten or not finite.
  qint64 leftOut = 0;
  /// Where a file's next piece starts. Absent after the last.
  std::optional<qint64> next;

  std::span<const double> values() const {
    return {reinterpret_cast<const double*>(bytes.constData()), bytes.size() / sizeof(double)};
  }
  KERNELPAD_FIELDS(got, wanted, difference, bytes, marks, low, high, leftOut, next)
};

}  // namespace kernelpad
