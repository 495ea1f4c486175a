#pragma once

#include <QDateTime>
#include <QVariant>

#include <functional>

#include "core/model/run_record.h"

class QSqlRecord;

namespace kernelpad {

/// A stored run, and what the history knows about it.
struct HistoryEntry {
  qint64 id = 0;
  /// The key that it was added under.
  QString file;
  bool pinned = false;
  /// In UTC. Invalid if it is damaged.
  QDateTime time;
  /// Absent if it is damaged.
  std::optional<RunRecord> record;
};

/// The runs of every file, in an SQLite database that several processes may use at once. A call may
/// wait for another process, so the window makes them on a thread of their own.
class RunHistory {
 public:
  /// Beyond either, the oldest runs that are not pinned are dropped.
  struct Bounds {
    qint64 runs = 5000;
    qint64 bytes = qint64{64} << 20;
  };

  RunHistory(QString path, Bounds bounds) : path_(std::move(path)), bounds_(bounds) {}
  /// In the user's data folder.
  RunHistory();

  /// Files are known by their absolute paths, or by any other key until they are saved. The result
  /// is the run's id.
  Result<qint64> add(const QString& file, const RunRecord& record);
  /// Gives a stored run the whole diagnoses of these variants, without their rows for instructions.
  /// A run that has been dropped since is no failure.
  Result<void> addDiagnoses(qint64 id, QList<VariantResult> variants);
  /// Sets RunRecord::overruled, likewise.
  Result<void> overrule(qint64 id);
  /// The oldest first.
  Result<QList<RunSummary>> runsOf(const QString& file);
  Result<RunRecord> read(qint64 id);
  /// Visits the runs of all files, the newest first. It neither makes a database nor sets a damaged
  /// one aside.
  Result<void> forEachRun(const std::function<void(const HistoryEntry&)>& visit) const;
  /// A file has one pinned run at most, and with no id none.
  Result<void> pin(const QString& file, std::optional<qint64> id);
  Result<void> rename(const QString& file, const QString& newName);

  /// Where a damaged database was put since the last call; else empty.
  QString takeSetAside() { return std::exchange(setAside_, {}); }

 private:
  /// Nothing happens to a run that is gone or damaged.
  Result<void> amend(qint64 id, const std::function<void(RunRecord&)>& change);
  /// Executes the statements, each with its values, in one transaction, and gives their rows. If
  /// the database proves damaged, it does so in a new one.
  Result<QList<QSqlRecord>> transact(const QList<std::pair<QString, QVariantList>>& statements);

  QString path_;
  Bounds bounds_;
  QString setAside_;
};

}  // namespace kernelpad
