#pragma once

#include <QComboBox>
#include <QSlider>
#include <QSpinBox>
#include <QTimer>

#include "ui/kit/controls.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/window_part.h"
#include "ui/panes/warps/warp_picture.h"
#include "ui/state/debugger.h"

namespace kernelpad::ui {

/// Chooses the warp that the debugger follows, and draws what its step does.
class WarpsPane : public PlaceholderStack, private WindowPart {
 public:
  explicit WarpsPane(Context& context);

  bool busy() const { return debugger_.busy(); }

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void addPlayer();
  void addControls(QLayout& bar);
  void refresh();
  void showPlace(const DebugView& view);
  void chooseRacingAccess(const DebugView& view);
  void showStep();
  QString whereabouts(const DebugView& view) const;

  Debugger& debugger_ = context_.get<Debugger>();
  QSpinBox* launch_ = new QSpinBox;
  QSpinBox* block_ = new QSpinBox;
  QSpinBox* warp_ = new QSpinBox;
  QSlider* slider_;
  QComboBox* accesses_ = nullptr;
  PlainLabel* whereabouts_ =
      named("Place of the warp", new PlainLabel({}, Colour::Muted, TextSize::Small));
  WarpPicture* picture_ = new WarpPicture;
  QTimer player_;
  /// Absent until the target's first view.
  std::optional<ArrayTypes> types_;
  /// The step that the accesses are listed for.
  std::optional<DebugPlace> listed_;
};

}  // namespace kernelpad::ui
