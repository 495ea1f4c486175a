#pragma once

#include <QThreadPool>

#include "core/jobs/baselines.h"
#include "core/storage/run_history.h"
#include "ui/kit/workbench.h"

namespace kernelpad::ui {

/// The current document's stored runs. The disk never holds up the window.
class HistoryKeeper : public QObject {
  Q_OBJECT

 public:
  explicit HistoryKeeper(Context& context);
  ~HistoryKeeper() override;

  /// Another window may have changed the store.
  void reload();
  /// The oldest first.
  const QList<RunSummary>& runs() const { return runs_; }
  /// Why runs cannot be stored or listed; else empty.
  const QString& trouble() const { return trouble_; }
  const std::optional<PinnedRun>& pinnedRun() const { return pinnedRun_; }
  /// The same run, with its results.
  const std::optional<RunRecord>& pinnedRecord() const { return pinnedRecord_; }
  /// False while a change to that is on its way.
  bool knowsPinned() const { return waiting_ == 0; }

  /// `runId` is that of its request.
  void add(const QString& file, quint64 runId, const RunRecord& record);
  /// They come after the run was added. Nothing happens unless it is the file's newest.
  void addDiagnoses(const QString& file, const RunResult& run);
  /// Likewise, since marking ends after the run does.
  void overrule(const QString& file, quint64 runId);
  void pin(std::optional<qint64> id);
  /// The one that this window added last.
  void pinNewest();
  void read(qint64 id, const std::function<void(const RunRecord&)>& done);

 signals:
  /// The runs, or the trouble, have been read again.
  void listed();
  /// pinnedRun() or knowsPinned() has changed.
  void pinnedChanged();

 private:
  struct Listing {
    Result<QList<RunSummary>> runs;
    /// 0 for none.
    qint64 pinnedId = 0;
    std::optional<RunRecord> pinnedRecord;
    /// Where a damaged store was moved to; else empty.
    QString setAside;
  };

  struct Added {
    qint64 storedId = 0;
    quint64 runId = 0;
  };

  void follow(const QString& file);
  /// Does `work` on the store's thread, and then lists the runs again.
  void change(bool bearsOnPinned, const std::function<Result<void>()>& work);
  /// The same, but only if that run is the file's newest.
  void changeNewest(const QString& file, quint64 runId,
                    const std::function<Result<void>(qint64 storedId)>& work);
  Listing list(const QString& file, const Result<void>& changed);
  void take(const Listing& listing, const QString& file, bool bearsOnPinned);

  Workbench& workbench_;
  /// Only the thread uses these two. The second has this window's newest run of each file.
  RunHistory store_;
  QHash<QString, Added> added_;

  QString file_;
  QList<RunSummary> runs_;
  QString trouble_;
  int waiting_ = 0;
  qint64 pinnedId_ = 0;
  std::optional<PinnedRun> pinnedRun_;
  std::optional<RunRecord> pinnedRecord_;
  /// Of one thread, so that changes keep their order.
  QThreadPool thread_;
};

}  // namespace kernelpad::ui
