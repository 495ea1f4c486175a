#pragma once

#include <QWidget>

namespace kernelpad::ui {

/// How a timing's samples are spread, with the median marked.
class Histogram : public QWidget {
 public:
  Histogram();

  /// Hidden while there are too few to have a shape.
  void setSamples(QList<double> microseconds);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QList<double> sorted_;
};

}  // namespace kernelpad::ui
