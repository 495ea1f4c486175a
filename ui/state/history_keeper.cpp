#include "ui/state/history_keeper.h"

#include <QFileInfo>

#include "core/report/phrases.h"
#include "ui/state/documents.h"

namespace kernelpad::ui {

HistoryKeeper::HistoryKeeper(Context& context) : workbench_(context.get<Workbench>()) {
  thread_.setMaxThreadCount(1);
  const auto* documents = &context.get<Documents>();
  const auto followCurrent = [this, documents] { follow(documents->current().historyKey()); };
  connect(documents, &Documents::currentChanged, this, followCurrent);
  connect(documents, &Documents::renamed, this, [=, this](const QString& from, const QString& to) {
    if (QFileInfo(from).isRelative()) {
      change(true, [=, this] {
        added_[to] = added_.take(from);
        return store_.rename(from, to);
      });
    }
    followCurrent();
  });
  // Its pinned run would otherwise be kept for ever.
  connect(documents, &Documents::historyAbandoned, this, [this](const QString& file) {
    change(false, [this, file] {
      added_.remove(file);
      return store_.pin(file, std::nullopt);
    });
  });
}

HistoryKeeper::~HistoryKeeper() { thread_.waitForDone(); }

void HistoryKeeper::follow(const QString& file) {
  if (std::exchange(file_, file) == file) return;
  runs_.clear();
  pinnedId_ = 0;
  pinnedRun_.reset();
  pinnedRecord_.reset();
  change(true, [] { return Result<void>(); });
}

void HistoryKeeper::reload() {
  change(false, [] { return Result<void>(); });
}

void HistoryKeeper::change(bool bearsOnPinned, const std::function<Result<void>()>& work) {
  if (bearsOnPinned) ++waiting_;
  thread_.start([this, bearsOnPinned, work, file = file_] {
    QMetaObject::invokeMethod(this, [this, bearsOnPinned, file, listing = list(file, work())] {
      take(listing, file, bearsOnPinned);
    });
  });
}

HistoryKeeper::Listing HistoryKeeper::list(const QString& file, const Result<void>& changed) {
  Listing listing{changed.and_then([&] { return store_.runsOf(file); })};
  for (const RunSummary& run : listing.runs.value_or(QList<RunSummary>())) {
    if (!run.pinned) continue;
    listing.pinnedId = run.id;
    if (const Result<RunRecord> record = store_.read(run.id)) listing.pinnedRecord = *record;
  }
  listing.setAside = store_.takeSetAside();
  return listing;
}

void HistoryKeeper::take(const Listing& listing, const QString& file, bool bearsOnPinned) {
  if (bearsOnPinned) --waiting_;
  if (!listing.setAside.isEmpty())
    workbench_.notify("The history was damaged, so a new one begins. The old one is kept as " +
                      listing.setAside + '.');
  QString trouble = listing.runs ? QString() : phrases::problem(listing.runs.error());
  if (listing.pinnedId != 0 && !listing.pinnedRecord) trouble = "The pinned run cannot be read.";
  if (std::exchange(trouble_, trouble) != trouble && !trouble.isEmpty()) workbench_.notify(trouble);
  const qint64 pinnedBefore = pinnedId_;
  if (listing.runs && file == file_) {
    runs_ = *listing.runs;
    pinnedId_ = listing.pinnedId;
    pinnedRecord_ = listing.pinnedRecord;
    pinnedRun_ = pinnedRecord_ ? std::optional(PinnedRun::of(*pinnedRecord_)) : std::nullopt;
  }
  emit listed();
  if (bearsOnPinned || pinnedId_ != pinnedBefore) emit pinnedChanged();
}

void HistoryKeeper::add(const QString& file, quint64 runId, const RunRecord& record) {
  change(false, [this, file, runId, record] {
    return store_.add(file, record).map([&](qint64 id) { added_[file] = {id, runId}; });
  });
}

void HistoryKeeper::changeNewest(const QString& file, quint64 runId,
                                 const std::function<Result<void>(qint64 storedId)>& work) {
  change(false, [this, file, runId, work] {
    const Added newest = added_.value(file);
    return newest.runId == runId ? work(newest.storedId) : Result<void>();
  });
}

void HistoryKeeper::addDiagnoses(const QString& file, const RunResult& run) {
  changeNewest(file, run.request.id, [this, variants = run.variants](qint64 id) {
    return store_.addDiagnoses(id, variants);
  });
}

void HistoryKeeper::overrule(const QString& file, quint64 runId) {
  changeNewest(file, runId, [this](qint64 id) { return store_.overrule(id); });
}

void HistoryKeeper::pin(std::optional<qint64> id) {
  change(true, [this, id, file = file_] { return store_.pin(file, id); });
}

void HistoryKeeper::pinNewest() {
  change(true, [this, file = file_] { return store_.pin(file, added_.value(file).storedId); });
}

void HistoryKeeper::read(qint64 id, const std::function<void(const RunRecord&)>& done) {
  thread_.start([this, id, done] {
    QMetaObject::invokeMethod(this, [this, done, record = store_.read(id)] {
      if (record) {
        done(*record);
      } else {
        workbench_.notify(record.error().message);
      }
    });
  });
}

}  // namespace kernelpad::ui
