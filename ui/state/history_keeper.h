#pragma once

#include <QThreadPool>

#include "core/ipc/compile_client.h"
#include "core/storage/run_history.h"

namespace kernelpad::ui {

/// The current file's stored runs, and its pinned one as a program. The disk never holds up the
/// window.
class HistoryKeeper : public QObject {
  Q_OBJECT

 public:
  HistoryKeeper();
  ~HistoryKeeper() override;

  /// The key of the file whose runs are listed, and the name and the device that its baseline is
  /// compiled with.
  void follow(const QString& file, const QString& sourceName, const DeviceInfo& device);
  /// Another window may have changed the store.
  void reload();
  /// The oldest first.
  const QList<RunSummary>& runs() const { return runs_; }
  /// Null if there is none.
  const RunSummary* pinned() const;
  /// Why runs cannot be stored or listed, or why the pinned one cannot be compared with; else
  /// empty.
  QString trouble() const { return trouble_.isEmpty() ? baselineTrouble_ : trouble_; }

  /// False while it is being read or compiled.
  bool knowsBaseline() const { return waiting_ == 0 && !compiling_; }
  const std::optional<Baseline>& baseline() const { return baseline_; }

  void add(const QString& file, const RunRecord& record);
  void pin(std::optional<qint64> id);
  /// The one that this window added last.
  void pinNewest();
  /// For a file that nothing can show again, whose pinned run would otherwise be kept for ever.
  void abandon(const QString& file);
  void rename(const QString& file, const QString& newName);
  void read(qint64 id, const std::function<void(const RunRecord&)>& done);

 signals:
  void changed();
  /// A sentence for the status bar.
  void notice(const QString& text);

 private:
  /// Does `work` on the store's thread, and then lists the runs again. A baseline is not known
  /// meanwhile if it `bearsOnBaseline`.
  void change(bool bearsOnBaseline, const std::function<Result<void>()>& work);
  void prepareBaseline();

  /// Only the thread uses these two. The second has this window's newest run of each file.
  RunHistory store_;
  QHash<QString, qint64> added_;
  QString file_;
  QString sourceName_;
  DeviceInfo device_;
  QList<RunSummary> runs_;
  QString trouble_;
  int waiting_ = 0;
  /// The run and the device that `baseline_` is for, or is being made for.
  std::pair<qint64, QString> prepared_;
  bool compiling_ = false;
  std::optional<Baseline> baseline_;
  QString baselineTrouble_;
  CompileClient compiler_;
  /// Of one thread, so that changes keep their order.
  QThreadPool thread_;
};

}  // namespace kernelpad::ui
