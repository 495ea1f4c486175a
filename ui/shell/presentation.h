#pragma once

#include "ui/kit/controls.h"
#include "ui/kit/window_part.h"
#include "ui/shell/dock_area.h"
#include "ui/shell/stage.h"

namespace kernelpad::ui {

/// Turns the playground into the code and one view for a projector, and back. It is the strip under
/// them, which has the focus, and with it the keys, unless the code is being edited.
class Presentation : public QWidget, private WindowPart {
 public:
  /// The area gets the stage as a pane of no menu.
  Presentation(Context& context, DockArea& area);

  /// Takes the keys back from the code or another page; else it leaves.
  void escape();

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  /// Takes the keys that a view has no use for.
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QString view() const { return views_->currentText(); }
  /// The class is to guess first.
  bool hidesResult() const { return guessFirst_->isChecked() && !revealed_; }
  void setRevealed(bool revealed);
  void begin();
  void stepBy(int steps);
  void goTo(const QString& variant);
  void refresh();

  ShownResult& shown_ = context_.get<ShownResult>();
  QAction* guessFirst_ = commands_.action("guessFirst");
  DockArea& area_;
  Stage* stage_ = new Stage(context_);
  Dock* stageDock_ = area_.add({"Stage"}, stage_);
  PlainLabel* variant_ =
      named("Presented variant", new PlainLabel({}, Colour::Text, TextSize::Body, true));
  PlainLabel* keys_ = new PlainLabel({}, Colour::Muted, TextSize::Small);
  QToolButton* reveal_ = new QToolButton;
  QComboBox* views_ = nullptr;
  /// The result's variants, and the index of the shown one, or -1.
  QStringList variants_;
  qsizetype index_ = -1;
  bool revealed_ = false;
  /// The one last presented, only to tell when another is opened.
  const Document* document_ = nullptr;
};

}  // namespace kernelpad::ui
