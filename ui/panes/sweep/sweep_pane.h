#pragma once

#include <QComboBox>
#include <QLineEdit>
#include <QProgressBar>
#include <QSplitter>

#include "core/jobs/sweep_job.h"
#include "ui/kit/placeholder.h"
#include "ui/panes/sweep/sweep_devices_button.h"
#include "ui/panes/sweep/sweep_picture.h"
#include "ui/shell/actions.h"
#include "ui/state/session.h"

namespace kernelpad::ui {

/// Starts sweeps, and shows the last one of the current document.
class SweepPane : public QWidget {
 public:
  SweepPane(Session& session, const Actions& actions);

  /// As JSON if the path ends so, and else as CSV.
  Result<void> exportTo(const QString& path) const;

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  struct Kept {
    Sweep sweep;
    /// Of the text that it holds for.
    int revision = 0;
  };

  /// Null if the current document has none.
  const Kept* kept() const;
  void start();
  void followSession();
  void listVariants();
  void refresh();
  void listPoints(const Sweep& sweep, bool stale);
  /// The selected one, or else the best. Null if there is neither.
  const SweepPoint* pointToUse() const;
  void fitTable();
  void offerPoint();
  void usePoint();

  Session& session_;
  const Actions& actions_;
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
  SweepJob client_;
};

}  // namespace kernelpad::ui
