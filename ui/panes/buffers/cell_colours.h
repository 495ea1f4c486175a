#pragma once

#include <QImage>

#include "ui/panes/buffers/buffer_view.h"

namespace kernelpad::ui {

/// How the cells of an answer become pixels.
struct CellColours {
  enum class Kind { Sequential, Diverging, Channels };

  Kind kind = Kind::Sequential;
  /// The values at the two ends of the scale.
  double low = 0;
  double high = 1;

  /// For values from `low` to `high`. An image has its type's usual range if they lie within it.
  static CellColours fitting(const BufferSubject& subject, bool asImage, double low, double high);
  /// What to ask for.
  static BufferQuery::Form formFor(const BufferSubject& subject);

  QRgb colourAt(double share) const;
  /// A cell with no finite value is transparent.
  QImage paint(const BufferQuery& query, const BufferAnswer& answer) const;
};

/// The mean of a cell's first channel, or of extremes the one that is furthest from zero.
double valueOfCell(const BufferQuery& query, const BufferAnswer& answer, qint64 cell);

/// `colour` where a cell has the mark, and transparent elsewhere. Null if none has.
QImage maskOf(const BufferQuery& query, const BufferAnswer& answer, Mark mark, QRgb colour);

}  // namespace kernelpad::ui
