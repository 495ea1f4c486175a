#pragma once

#include <QComboBox>
#include <QLineEdit>
#include <QProgressBar>
#include <QSplitter>

#include "core/jobs/sweep_job.h"
#include "ui/kit/commands.h"
#include "ui/kit/placeholder.h"
#include "ui/panes/sweep/sweep_devices_button.h"
#include "ui/panes/sweep/sweep_picture.h"
#include "ui/state/current_compile.h"
#include "ui/state/current_run.h"

namespace kernelpad::ui {

/// Starts sweeps, and shows the last one of the current document.
class SweepPane : public QWidget {
 public:
  explicit SweepPane(Context& context);

  /// As JSON if the path ends so, and else as CSV.
  Result<void> exportTo(const QString& path) const;

 protected:
  void showEvent(QShowEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  struct Kept {
    Sweep sweep;
    /// Of the text that it holds for.
    int revision = 0;
  };

  /// Null if the current document has none.
  const Kept* kept() const;
  void addCommands();
  void start();
  void followDocument();
  void listVariants();
  void refresh();
  void listPoints(const Sweep& sweep, bool stale);
  /// The selected one, or else the best. Null if there is neither.
  const SweepPoint* pointToUse() const;
  void fitTable();
  void offerPoint();
  void usePoint();

  Workbench& workbench_;
  Commands& commands_;
  MachineRoster& machines_;
  const CurrentCompile& compile_;
  CurrentRun& run_;
  DeviceLease& lease_;
  QComboBox* variants_ = nullptr;
  SweepDevicesButton* devices_;
  QLineEdit* over_;
  QProgressBar* progress_;
  PlainLabel* state_;
  QStackedWidget* body_;
  Placeholder* placeholder_;
  Table* table_;
  SweepPicture* picture_;
  QSplitter* halves_;
  QHash<const Document*, Kept> sweeps_;
  /// The document that is shown, its revision, and whether it has compiled.
  std::tuple<const Document*, int, bool> shown_;
  /// Points come faster than they could be read.
  QTimer pause_;
  SweepJob job_;
};

}  // namespace kernelpad::ui
