#include <QDateTime>
#include <QFileInfo>
#include <QLoggingCategory>

#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/base/json_values.h"
#include "core/base/units.h"
#include "core/report/json.h"
#include "core/report/phrases.h"
#include "core/storage/run_history.h"

namespace kernelpad::cli {
namespace {

/// The runs of a tab that was never saved are stored under a key that means nothing to the user.
QString shownFileOf(const HistoryEntry& entry) {
  return entry.record && QFileInfo(entry.file).isRelative() ? entry.record->source.name
                                                            : entry.file;
}

/// The file may be gone, and a link to it or to its folder still there.
std::filesystem::path resolvedPath(const QFileInfo& file) {
  std::error_code error;
  const QFileInfo target(file.isSymLink() ? file.symLinkTarget() : file.absoluteFilePath());
  const auto whole = std::filesystem::weakly_canonical(target.filesystemFilePath(), error);
  return error ? target.filesystemFilePath() : whole;
}

QJsonObject historyObject(const HistoryEntry& entry) {
  QJsonObject object{{"id", entry.id},
                     {"file", shownFileOf(entry)},
                     {"time", json::orNull(entry.time.toString(Qt::ISODateWithMs))},
                     {"pinned", entry.pinned},
                     {"damaged", !entry.record}};
  const RunRecord record = entry.record.value_or(RunRecord());
  const QJsonObject asRun = json::run(
      {.source = {.device = record.source.device}, .run = RunResult{.variants = record.variants}});
  object["device"] = asRun["device"];
  object["variants"] = asRun["variants"];
  object["unfinished"] = json::arrayOf(record.unfinished);
  object["overruled"] = record.overruled;
  return object;
}

/// A row for each variant, of which the first says which run it is.
QList<QStringList> historyRows(const HistoryEntry& entry, bool withFile) {
  QList<QStringList> results;
  const RunRecord record = entry.record.value_or(RunRecord());
  for (const VariantResult& variant : record.variants) {
    const std::optional<qint64> sectors = variant.totals().globalSectors();
    results.append({variant.name,
                    record.overruled ? "not passed" : phrases::verdictWithWarnings(variant),
                    variant.timing ? units::duration(variant.timing->median()) : QString(),
                    sectors ? units::count(*sectors) : ""});
  }
  for (const QString& name : record.unfinished) results.append({name, "unfinished", {}, {}});
  if (results.isEmpty()) results.append({{}, entry.record ? "" : "damaged", {}, {}});

  QStringList run{QString::number(entry.id) + (entry.pinned ? " pinned" : ""),
                  entry.time.toLocalTime().toString("yyyy-MM-dd hh:mm:ss"),
                  withFile ? shownFileOf(entry) : QString(), record.source.device.name};
  for (QStringList& row : results) row = std::exchange(run, QStringList(run.size())) + row;
  return results;
}

}  // namespace

Result<int> historyCommand(const QString& path, const CommonOptions& common) {
  const QFileInfo wanted(path);
  if (wanted.isDir())
    return usageProblem(path + " is a folder.", "Name one file, or none for the runs of all.");
  // Any path to the file will do, and one that is gone is known by the path that it had.
  const auto isWanted = [&, whole = resolvedPath(wanted)](const QFileInfo& stored) {
    return stored.isRelative() ? !wanted.exists() && stored.filePath() == path
                               : resolvedPath(stored) == whole;
  };
  // qUncompress would print a line of its own for each run that the list marks as damaged.
  QLoggingCategory::defaultCategory()->setEnabled(QtWarningMsg, false);
  qsizetype count = 0;
  QJsonArray runs;
  QList<QStringList> rows{
      {"Id", "When", "File", "Device", "Variant", "Verdict", "Median", "Sectors"}};
  const Result<void> listed = RunHistory().forEachRun([&](const HistoryEntry& entry) {
    if (!path.isEmpty() && !isWanted(QFileInfo(shownFileOf(entry)))) return;
    ++count;
    if (common.asJson) {
      runs.append(historyObject(entry));
    } else {
      rows += historyRows(entry, path.isEmpty());
    }
  });
  if (!listed) return usageProblem(listed.error().message);
  if (count == 0 && !path.isEmpty() && !wanted.exists())
    return usageProblem(path + " does not exist, and has no stored runs.");
  if (common.asJson) {
    printJson(json::document(true, std::nullopt, {{"runs", runs}}));
  } else if (count == 0) {
    printLine("No runs are stored" + (path.isEmpty() ? QString() : " for " + path) +
              ". The window stores each run that it makes, and kpad run does not.");
  } else {
    printTable(rows, rows.first().indexOf("Median"));
  }
  return 0;
}

}  // namespace kernelpad::cli
