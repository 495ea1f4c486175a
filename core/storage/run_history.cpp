#include "core/storage/run_history.h"

#include <QFileInfo>
#include <QLockFile>
#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>
#include <QSqlRecord>
#include <QUuid>

#include "core/storage/data_folder.h"
#include "core/storage/history_format.h"

namespace kernelpad {
namespace {

constexpr int kHistoryFormat = 1;
constexpr qsizetype kMostStoredOutput = 4096;

RunSummary summaryOf(const RunRecord& record, qint64 time) {
  const DeviceInfo& device = record.source.device;
  RunSummary summary{0, time, device.name, device.simulated, record.settings.cache};
  for (const VariantResult& variant : record.variants) {
    VariantSummary& added =
        summary.variants.emplace_back(VariantSummary{variant.name, variant.verdict});
    added.warned = variant.hasWarnings();
    if (variant.timing) added.microseconds = variant.timing->median();
    added.sectors = variant.totals().globalSectors();
  }
  summary.unfinished = record.unfinished;
  summary.overruled = record.overruled;
  return summary;
}

using Rows = QList<QSqlRecord>;
using Statements = QList<std::pair<QString, QVariantList>>;

/// It lasts for one transaction, so another process may replace the file between two.
class HistoryConnection {
 public:
  explicit HistoryConnection(QString path) : path_(std::move(path)) {
    QSqlDatabase database = QSqlDatabase::addDatabase("QSQLITE", name_);
    database.setDatabaseName(path_);
    database.setConnectOptions("QSQLITE_BUSY_TIMEOUT=10000");
  }
  ~HistoryConnection() { QSqlDatabase::removeDatabase(name_); }
  Q_DISABLE_COPY_MOVE(HistoryConnection)

  bool damaged() const { return damaged_; }

  Result<Rows> execute(const QString& statement, const QVariantList& values = {}) {
    const QSqlDatabase database = QSqlDatabase::database(name_);
    if (!database.isOpen()) return refusal(database.lastError());
    QSqlQuery query(database);
    query.setForwardOnly(true);
    if (!query.prepare(statement)) return refusal(query.lastError());
    for (const QVariant& value : values) query.addBindValue(value);
    Rows rows;
    for (query.exec(); query.next();) rows.append(query.record());
    if (query.lastError().isValid()) return refusal(query.lastError());
    return rows;
  }

  /// False for a database that is still empty.
  Result<bool> hasTables() {
    const Result<Rows> version = execute("PRAGMA user_version");
    KERNELPAD_TRY(version);
    const int format = version->first().value(0).toInt();
    if (format > kHistoryFormat)
      return machineProblem(path_ + " is a later Kernelpad's, so runs are neither read nor kept.");
    return format == kHistoryFormat;
  }

  Result<Rows> transact(const Statements& statements) {
    KERNELPAD_TRY(execute("BEGIN IMMEDIATE"));
    KERNELPAD_TRY(
        hasTables().and_then([this](bool ready) { return ready ? Rows() : makeTables(); }));
    Rows all;
    for (const auto& [statement, values] : statements)
      KERNELPAD_TRY(execute(statement, values).map([&](const Rows& rows) { all += rows; }));
    KERNELPAD_TRY(execute("COMMIT"));
    return all;
  }

 private:
  Result<Rows> makeTables() {
    KERNELPAD_TRY(
        execute("CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT NOT NULL, "
                "pinned INTEGER NOT NULL DEFAULT 0, "
                "bytes INTEGER NOT NULL, summary BLOB NOT NULL, record BLOB NOT NULL)"));
    KERNELPAD_TRY(execute("CREATE INDEX runs_of_file ON runs (file)"));
    KERNELPAD_TRY(execute("CREATE INDEX sizes ON runs (pinned, id, bytes)"));
    return execute(QString("PRAGMA user_version = %1").arg(kHistoryFormat));
  }

  tl::unexpected<Problem> refusal(const QSqlError& error) {
    // SQLITE_ERROR, as for a table that is gone; SQLITE_CORRUPT; and SQLITE_NOTADB.
    damaged_ = QList{1, 11, 26}.contains(error.nativeErrorCode().toInt() & 0xFF);
    return machineProblem(QString("The history in %1 cannot be used: %2.")
                              .arg(path_, error.databaseText().simplified()));
  }

  QString path_;
  QString name_ = QUuid::createUuid().toString();
  bool damaged_ = false;
};

}  // namespace

RunHistory::RunHistory() : RunHistory(dataFolder("history") + "/runs.sqlite", {}) {}

Result<Rows> RunHistory::transact(const Statements& statements) {
  bool damaged = false;
  const auto attempt = [&] {
    HistoryConnection connection(path_);
    Result<Rows> done = connection.transact(statements);
    damaged = connection.damaged();
    return done;
  };
  if (Result<Rows> done = attempt(); !damaged) return done;
  // Another process may have met the damage too, and its new database must not be set aside.
  QLockFile lock(path_ + ".lock");
  lock.lock();
  if (Result<Rows> done = attempt(); !damaged) return done;
  const QString aside =
      path_ + QDateTime::currentDateTime().toString("'.damaged-'yyyyMMdd-hhmmsszzz");
  if (!QFile::rename(path_, aside))
    return machineProblem(path_ + " is damaged, and cannot be set aside.");
  setAside_ = aside;
  return attempt();
}

Result<qint64> RunHistory::add(const QString& file, const RunRecord& record) {
  RunRecord kept = record;
  for (VariantResult& variant : kept.variants) variant.output.truncate(kMostStoredOutput);
  const QByteArray summary =
      history_format::write(summaryOf(kept, QDateTime::currentMSecsSinceEpoch()));
  const QByteArray whole = history_format::write(kept);
  const Statements statements{
      {"INSERT INTO runs (file, bytes, summary, record) VALUES (?, ?, ?, ?) RETURNING id",
       {file, summary.size() + whole.size(), summary, whole}},
      {"DELETE FROM runs WHERE id IN (SELECT id FROM (SELECT id, ROW_NUMBER() "
       "OVER newest AS place, SUM(bytes) OVER newest AS total "
       "FROM runs WHERE pinned = 0 WINDOW newest AS (ORDER BY id DESC)) WHERE "
       "place > ? OR (total > ? AND place > 1))",
       {bounds_.runs, bounds_.bytes}}};
  return transact(statements).map([](const Rows& rows) { return rows[0].value(0).toLongLong(); });
}

Result<void> RunHistory::addDiagnoses(qint64 id, QList<VariantResult> variants) {
  for (VariantResult& variant : variants) {
    if (variant.diagnosis && !variant.diagnosis->finished) variant.diagnosis.reset();
    if (!variant.diagnosis) continue;
    for (LineCounts& line : variant.diagnosis->metrics.lines) line.instructions.clear();
  }
  return amend(id, [&](RunRecord& record) { copyDiagnoses(variants, record.variants); });
}

Result<void> RunHistory::overrule(qint64 id) {
  return amend(id, [](RunRecord& record) { record.overruled = true; });
}

Result<void> RunHistory::amend(qint64 id, const std::function<void(RunRecord&)>& change) {
  const Result<Rows> rows = transact({{"SELECT summary, record FROM runs WHERE id = ?", {id}}});
  KERNELPAD_TRY(rows);
  const QSqlRecord row = rows->value(0);
  if (row.isEmpty()) return {};
  const auto before = history_format::readSummary(row.value(0).toByteArray());
  std::optional<RunRecord> record = history_format::readRecord(row.value(1).toByteArray());
  if (!before || !record) return {};
  change(*record);
  const QByteArray summary = history_format::write(summaryOf(*record, before->time));
  const QByteArray whole = history_format::write(*record);
  KERNELPAD_TRY(transact({{"UPDATE runs SET bytes = ?, summary = ?, record = ? WHERE id = ?",
                           {summary.size() + whole.size(), summary, whole, id}}}));
  return {};
}

Result<QList<RunSummary>> RunHistory::runsOf(const QString& file) {
  const Result<Rows> rows =
      transact({{"SELECT id, pinned, summary FROM runs WHERE file = ? ORDER BY id", {file}}});
  KERNELPAD_TRY(rows);
  QList<RunSummary> runs;
  for (const QSqlRecord& row : *rows) {
    RunSummary& run = runs.emplace_back(
        history_format::readSummary(row.value(2).toByteArray()).value_or(RunSummary()));
    run.id = row.value(0).toLongLong();
    run.pinned = row.value(1).toBool();
  }
  return runs;
}

Result<RunRecord> RunHistory::read(qint64 id) {
  const Result<Rows> rows = transact({{"SELECT record FROM runs WHERE id = ?", {id}}});
  KERNELPAD_TRY(rows);
  std::optional<RunRecord> stored;
  if (!rows->isEmpty()) stored = history_format::readRecord(rows->first().value(0).toByteArray());
  if (!stored) return machineProblem("That run is no longer in the history, or is damaged.");
  return *stored;
}

Result<void> RunHistory::forEachRun(const std::function<void(const HistoryEntry&)>& visit) const {
  std::error_code error;
  const std::filesystem::file_type type =
      std::filesystem::status(QFileInfo(path_).filesystemFilePath(), error).type();
  if (type == std::filesystem::file_type::not_found) return {};
  if (error)
    return machineProblem(path_ + " cannot be read: " + QString::fromStdString(error.message()) +
                          '.');
  if (type != std::filesystem::file_type::regular)
    return machineProblem(path_ + " is not a regular file.");
  HistoryConnection connection(path_);
  const Result<bool> ready = connection.hasTables();
  KERNELPAD_TRY(ready);
  if (!*ready) return {};
  // All rows are fetched first, so that a window that wants to add one does not wait for `visit`.
  const auto rows =
      connection.execute("SELECT id, file, pinned, summary, record FROM runs ORDER BY id DESC");
  KERNELPAD_TRY(rows);
  for (const QSqlRecord& row : *rows) {
    const auto summary = history_format::readSummary(row.value(3).toByteArray());
    visit({row.value(0).toLongLong(), row.value(1).toString(), row.value(2).toBool(),
           summary ? QDateTime::fromMSecsSinceEpoch(summary->time, Qt::UTC) : QDateTime(),
           history_format::readRecord(row.value(4).toByteArray())});
  }
  return {};
}

Result<void> RunHistory::pin(const QString& file, std::optional<qint64> id) {
  KERNELPAD_TRY(
      transact({{"UPDATE runs SET pinned = (id = ?) WHERE file = ? AND (pinned OR id = ?)",
                 {id.value_or(0), file, id.value_or(0)}}}));
  return {};
}

Result<void> RunHistory::rename(const QString& file, const QString& newName) {
  KERNELPAD_TRY(transact({{"UPDATE runs SET pinned = 0 WHERE file = ? AND pinned", {newName}},
                          {"UPDATE runs SET file = ? WHERE file = ?", {newName, file}}}));
  return {};
}

}  // namespace kernelpad
