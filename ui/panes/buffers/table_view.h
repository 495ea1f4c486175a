#pragma once

#include <QScrollBar>

#include "ui/panes/buffers/buffer_view.h"

namespace kernelpad::ui {

/// The values in words. It is not a QTableView, which takes memory for every row.
class TableView : public BufferView {
 public:
  explicit TableView(Asker ask);

  void resetZoom() override;
  void refresh() override;
  /// As it is drawn; empty for a point that is not on the screen.
  QString textAt(qint64 row, qint64 column) const;

 protected:
  void clear() override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
  void mouseMoveEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  /// The place in the answer of a point, or -1.
  qsizetype indexOf(qint64 row, qint64 column) const;
  QString rowHeading(qint64 row) const;
  QSize cellSize() const;
  /// Where the cells are.
  QRect body() const;

  QScrollBar* down_ = new QScrollBar(Qt::Vertical);
  QScrollBar* across_ = new QScrollBar(Qt::Horizontal);
  BufferAnswer answer_;
  /// What it covers, in columns and rows.
  QRect answered_;
  /// Of the longest text so far, so that columns do not jump.
  qsizetype characters_ = 0;
};

}  // namespace kernelpad::ui
