#pragma once

#include <QPointer>
#include <QWidget>

namespace kernelpad::ui {

/// Outlines whatever Tab has given the focus, unless it has a caret. It filters the application's
/// events.
class FocusRing : public QObject {
 public:
  using QObject::QObject;

  static constexpr const char* kObjectName = "focusRing";

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void surround(QWidget* widget);
  void follow();

  QPointer<QWidget> surrounded_;
  /// Its window owns it. As the widget's own child it would be in a saved picture.
  QPointer<QWidget> ring_;
};

}  // namespace kernelpad::ui
