#pragma once

#include <QComboBox>
#include <QSlider>
#include <QSpinBox>
#include <QStackedWidget>

#include "ui/kit/placeholder.h"
#include "ui/panes/warps/warp_picture.h"
#include "ui/shell/actions.h"
#include "ui/state/warp_tracer.h"

namespace kernelpad::ui {

/// Steps through one warp of the shown variant. The editor follows.
class WarpsPane : public QStackedWidget {
  Q_OBJECT

 public:
  WarpsPane(Session& session, WarpTracer& tracer, const Actions& actions);

  /// Empty before any run.
  void present(const QString& variant);
  /// Each goes to a step of the shown variant, once the pane is shown.
  void showFault(const Fault& fault);
  /// Also says who wrote, or why nobody did.
  void findWriter(const BufferInfo& buffer, qint64 element,
                  const std::function<void(const QString&)>& done);
  /// Hides all that would crowd a projector.
  void setPresenting(bool presenting);
  bool busy() const { return asking_; }

 signals:
  /// A command needs the pane in sight.
  void wanted();

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  QWidget* makeControls();
  void connectActions();
  void refresh();
  void ask(TraceQuery query, const QString& remark = {}, bool isFault = false);
  void take(const WarpTrace& trace);
  void goTo(qint64 step);
  void seek(TraceQuery::Seek seek);
  void showStep();
  void markLine(int line);
  QString whereabouts() const;

  Session& session_;
  WarpTracer& tracer_;
  const Actions& actions_;
  Placeholder* placeholder_;
  QComboBox* launches_ = nullptr;
  QSpinBox* block_;
  QSpinBox* warp_;
  QSlider* slider_;
  PlainLabel* whereabouts_;
  WarpPicture* picture_;
  QList<QWidget*> crowding_;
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
  /// It waits for the simulator's run.
  std::function<void()> postponed_;
  QPointer<Document> marked_;
};

}  // namespace kernelpad::ui
