#pragma once

#include <Qsci/qsciscintilla.h>

namespace kernelpad::ui {

/// What the editor, listings and output share: UTF-8, the theme's colours, and one zoom.
class TextView : public QsciScintilla {
 protected:
  TextView();

  /// Called when the theme or a preference changes, and by the last constructor.
  virtual void applyLook();
  /// Gives every style the code font and the surface's colour. For a view that has no lexer to.
  void resetStyles();
  void wheelEvent(QWheelEvent* event) override;
  /// The code font, at the size that the user chose.
  static QFont zoomedFont();

 private:
  /// A touchpad turns by less than a notch at a time.
  int wheelAngle_ = 0;
};

}  // namespace kernelpad::ui
