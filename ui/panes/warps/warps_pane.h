#pragma once

#include <QSlider>
#include <QSpinBox>

#include "ui/kit/controls.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/window_part.h"
#include "ui/panes/warps/warp_picture.h"
#include "ui/state/current_run.h"
#include "ui/state/shown_result.h"
#include "ui/state/warp_tracer.h"

namespace kernelpad::ui {

/// Steps through one warp of the shown variant. The editor follows.
class WarpsPane : public PlaceholderStack, private WindowPart {
 public:
  explicit WarpsPane(Context& context);

  bool busy() const { return asking_; }

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void addCommands();
  void addControls(QLayout& bar);
  void showFault(const Fault& fault);
  void refresh();
  void ask(TraceQuery query, const QString& remark = {}, bool isFault = false);
  void take(const WarpTrace& trace);
  void goTo(qint64 step);
  void seek(TraceQuery::Seek seek);
  void showStep();
  void markLine(int line);
  QString whereabouts() const;

  const CurrentRun& run_ = context_.get<CurrentRun>();
  const ShownResult& shown_ = context_.get<ShownResult>();
  WarpTracer& tracer_ = context_.get<WarpTracer>();

  QComboBox* launches_ = nullptr;
  QSpinBox* block_ = new QSpinBox;
  QSpinBox* warp_ = new QSpinBox;
  QSlider* slider_ = new QSlider(Qt::Horizontal);
  PlainLabel* whereabouts_ =
      named("Place of the warp", new PlainLabel({}, Colour::Muted, TextSize::Small));
  WarpPicture* picture_ = new WarpPicture;

  QTimer player_;
  QString variant_;
  /// The run and the variant that `trace_` is of, or is being asked of.
  std::pair<quint64, QString> traced_;
  WarpTrace trace_;
  ArrayTypes types_;
  qint64 step_ = 0;
  bool asking_ = false;
  /// What is said at the step of this number, and whether that is a fault.
  std::tuple<qint64, QString, bool> remark_;

  QPointer<Document> marked_;
};

}  // namespace kernelpad::ui
