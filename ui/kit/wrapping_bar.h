#pragma once

#include <QLayout>

namespace kernelpad::ui {

/// Lays controls out in a row, and goes on in another where a pane is too narrow. Those that can
/// expand share what is left of their row. It sets the height of its widget.
class WrappingBar : public QLayout {
 public:
  /// Adds a widget for the bar to `column`.
  explicit WrappingBar(QLayout& column);
  explicit WrappingBar(QWidget& widget) : QLayout(&widget) {}
  ~WrappingBar() override { qDeleteAll(items_); }

  void addItem(QLayoutItem* item) override { items_.append(item); }
  int count() const override { return static_cast<int>(items_.size()); }
  QLayoutItem* itemAt(int index) const override { return items_.value(index); }
  QLayoutItem* takeAt(int index) override;
  QSize sizeHint() const override { return minimumSize(); }
  QSize minimumSize() const override;
  void setGeometry(const QRect& rect) override;

 private:
  QList<QLayoutItem*> items_;
};

}  // namespace kernelpad::ui
