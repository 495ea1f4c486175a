#pragma once

#include <QWidget>

#include "ui/panes/warps/warp_canvas.h"

namespace kernelpad::ui {

/// One step of a warp: its lanes, what they touch, the block's warps and its shared memory.
class WarpPicture : public QWidget {
 public:
  struct Scene {
    WarpStep step;
    /// What happens, in sentences.
    QString caption;
    /// A fault or the like, which stands above the caption; else empty.
    QString remark;
    bool isFault = false;
    ArrayTypes types;
    QList<SharedArray> sharedArrays;
    Extent block;
    qint64 warp = 0;
  };

  WarpPicture();

  void present(const Scene& scene);
  const Scene& scene() const { return scene_; }
  /// What is said of a lane under the pointer.
  QString readingOf(int lane) const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  /// What can be spared is then left out, so that the access has room.
  bool isLow() const;
  /// One in which the number of any lane or warp fits that many pixels.
  QFont fontFitting(double width) const;
  /// Each takes what it needs from the top or the bottom of `room`.
  void paintWords(QPainter& painter, QRectF& room) const;
  void paintValues(const WarpCanvas& canvas, QRectF& room) const;
  void paintLanes(const WarpCanvas& canvas, QRectF& room) const;
  void paintWarps(const WarpCanvas& canvas, QRectF& room) const;

  Scene scene_;
  std::optional<QPointF> pointer_;
};

}  // namespace kernelpad::ui
