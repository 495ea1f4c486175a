#pragma once

#include <QComboBox>
#include <QStackedWidget>

#include <future>

#include "ui/kit/commands.h"
#include "ui/kit/output_chooser.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/workbench.h"
#include "ui/pages/monitor/gpu_details.h"
#include "ui/pages/monitor/overview_table.h"
#include "ui/pages/monitor/timeline.h"
#include "ui/state/hardware.h"
#include "ui/state/monitor_feed.h"

namespace kernelpad::ui {

/// The GPUs as they are now, or as a recording has them.
class MonitorPage : public QWidget, public FileUser {
 public:
  explicit MonitorPage(Context& context);

  /// It is read on another thread, and shown when that is done.
  void openRecording(const QString& path);
  /// Draws a history that is not the feed's. `description` says what it is.
  void showRecording(History history, const QString& path);

  void protectFiles(ProtectedFiles& files) const override;

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  void makeBar();
  QWidget* makeBody();
  void addCommands(Workbench& workbench);
  const History& history() const { return recording_ ? *recording_ : feed_.history(); }
  TimeSpan shownSpan() const;
  void refresh();
  void presentSource();
  void pan(qint64 milliseconds);
  void setRecording(bool on);

  MonitorFeed& feed_;
  const Hardware& hardware_;
  Commands& commands_;
  PlainLabel* source_;
  QComboBox* zoom_ = nullptr;
  QWidget* reconnect_ = nullptr;
  QWidget* backToLive_ = nullptr;
  QStackedWidget* states_;
  Placeholder* placeholder_;
  OverviewTable* overview_;
  Timeline* timeline_;
  GpuDetails* details_;

  std::optional<History> recording_;
  QString recordingPath_;
  bool showedRecording_ = false;
  std::future<void> reading_;
  /// The right edge, while it does not follow the present.
  std::optional<qint64> heldEnd_;
};

}  // namespace kernelpad::ui
