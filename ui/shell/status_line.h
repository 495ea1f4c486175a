#pragma once

#include <QPointer>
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

 protected:
  bool event(QEvent* event) override;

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
  /// Lies over this line and above it, while a notice does not fit. The window owns it.
  QPointer<PlainLabel> whole_;
  /// Runs while a compile is too young to mention: most are over before they could be read about.
  Delay patience_{300, [this] { showCompile(); }};
  bool wasCompiling_ = false;
};

}  // namespace kernelpad::ui
