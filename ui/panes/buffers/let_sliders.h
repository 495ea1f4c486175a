#pragma once

#include <QSlider>

#include "core/source/sliders.h"
#include "ui/kit/controls.h"
#include "ui/state/current_compile.h"
#include "ui/state/current_run.h"

namespace kernelpad::ui {

/// A slider for each `let` that is a number. One drag is one undo step.
class LetSliders : public Scroller {
 public:
  explicit LetSliders(Context& context);
  /// Hidden while there are none.
  void refresh();
  /// Below the picture each takes one line of the whole width, and beside it two narrow ones.
  void setBelow(bool below);

 private:
  struct Control {
    /// Its ends stay while the value is within them.
    Slider let;
    QSlider* slider;
    PlainLabel* value;
  };

  QList<Slider> read() const;
  void rebuild(const QList<Slider>& lets);
  void fit();
  void beginDrag();
  void endDrag();
  void applyPending();

  const CurrentCompile& compile_;
  CurrentRun& run_;
  QList<Control> controls_;
  QPointer<Document> document_;
  int revision_ = -1;
  bool below_ = false;
  bool dragging_ = false;
  /// The control whose position is not yet in the text.
  std::optional<qsizetype> pending_;
};

}  // namespace kernelpad::ui
