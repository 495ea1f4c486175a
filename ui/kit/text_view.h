#pragma once

#include <Qsci/qsciscintilla.h>

namespace kernelpad::ui {

/// What the editor and the assembly listing share: UTF-8, the theme's colours, and one zoom.
class TextView : public QsciScintilla {
 protected:
  TextView();

  /// Called when the theme or a preference changes, and by the last constructor.
  virtual void applyLook();
  void wheelEvent(QWheelEvent* event) override;
  /// The code font, at the size that the user chose.
  static QFont zoomedFont();

 private:
  /// A touchpad turns by less than a notch at a time.
  int wheelAngle_ = 0;
};

}  // namespace kernelpad::ui
