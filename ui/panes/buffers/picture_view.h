#pragma once

#include "ui/panes/buffers/cell_colours.h"

namespace kernelpad::ui {

/// A heat map or an image. The wheel and + and - zoom, and a drag pans.
class PictureView : public BufferView {
 public:
  PictureView(Asker ask, bool asImage);

  void resetZoom() override;
  void refresh() override;
  /// Null until there is a picture.
  const CellColours* colours() const { return picture_.isNull() ? nullptr : &colours_; }
  /// Where a point is drawn.
  QRectF placeOf(qint64 row, qint64 column) const;

 protected:
  void clear() override { picture_ = {}; }
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  int keyWidth() const;
  QRectF canvas() const;
  /// From columns and rows to pixels.
  QTransform toPixels() const;
  void moveBy(QPointF pixels);
  void zoomAt(QPointF position, double factor);
  void take(const BufferQuery& query, const QRectF& part, const BufferAnswer& answer);
  void paintValues(QPainter& painter) const;
  void ringStrays(QPainter& painter) const;
  void paintMarker(QPainter& painter) const;
  void paintKey(QPainter& painter) const;

  bool asImage_;
  /// 1 shows the whole.
  double zoom_ = 1;
  /// The point in the middle, as shares of the width and the height.
  QPointF centre_{0.5, 0.5};
  QPointF dragged_;
  BufferQuery query_;
  BufferAnswer answer_;
  /// What they cover, in columns and rows.
  QRectF part_;
  CellColours colours_;
  QImage picture_;
};

}  // namespace kernelpad::ui
