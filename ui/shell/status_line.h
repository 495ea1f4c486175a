#pragma once

#include <QStatusBar>

#include "ui/kit/delay.h"
#include "ui/kit/plain_label.h"
#include "ui/state/current_compile.h"
#include "ui/state/hardware.h"

namespace kernelpad::ui {

/// How the last compile went, where the caret is, and on what kernels run.
class StatusLine : public QStatusBar {
 public:
  explicit StatusLine(Context& context);

 private:
  void showDevice();
  void showCompile();
  void showCaret();
  void showWhole(const QString& notice);

  const Hardware& hardware_;
  const CurrentCompile& current_;
  PlainLabel* compile_ = new PlainLabel({}, Colour::Muted, TextSize::Small);
  PlainLabel* caret_ = new PlainLabel({}, Colour::Muted, TextSize::Small);
  PlainLabel* device_ = new PlainLabel({}, Colour::Muted, TextSize::Small);
  /// Runs while a compile is too young to mention: most are over before they could be read about.
  Delay patience_{300, [this] { showCompile(); }};
  bool wasCompiling_ = false;
};

}  // namespace kernelpad::ui
