#pragma once

#include <QWidget>

#include <functional>
#include <optional>

namespace kernelpad::ui {

/// Occupancy against one resource, as steps, with the kernel's own value marked.
class OccupancyCurve : public QWidget {
 public:
  struct Step {
    /// It holds up to and including this much of the resource.
    qint64 amount = 0;
    double share = 0;
  };

  OccupancyCurve(const QString& title, std::function<QString(qint64)> format);

  /// In rising order. With none it is hidden.
  void present(const QList<Step>& steps, qint64 current);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  QRectF plot() const;

  std::function<QString(qint64)> format_;
  QList<Step> steps_;
  qint64 current_ = 0;
  std::optional<qint64> pointed_;
};

}  // namespace kernelpad::ui
