#pragma once

#include <QComboBox>
#include <QSlider>
#include <QSpinBox>
#include <QStackedWidget>

#include "ui/kit/commands.h"
#include "ui/kit/placeholder.h"
#include "ui/panes/warps/warp_picture.h"
#include "ui/state/current_run.h"
#include "ui/state/shown_result.h"
#include "ui/state/warp_tracer.h"

namespace kernelpad::ui {

/// Steps through one warp of the shown variant. The editor follows.
class WarpsPane : public QStackedWidget {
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

  Workbench& workbench_;
  Commands& commands_;
  const CurrentRun& run_;
  const ShownResult& shown_;
  WarpTracer& tracer_;

  Placeholder* placeholder_;
  QComboBox* launches_ = nullptr;
  QSpinBox* block_;
  QSpinBox* warp_;
  QSlider* slider_;
  PlainLabel* whereabouts_;
  WarpPicture* picture_;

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
