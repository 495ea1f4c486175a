#include "ui/state/history_keeper.h"

#include "core/report/phrases.h"

namespace kernelpad::ui {

HistoryKeeper::HistoryKeeper() { thread_.setMaxThreadCount(1); }

HistoryKeeper::~HistoryKeeper() { thread_.waitForDone(); }

void HistoryKeeper::follow(const QString& file, const QString& sourceName,
                           const DeviceInfo& device) {
  sourceName_ = sourceName;
  if (file == file_ && device.key() == device_.key() && device.name == device_.name) return;
  if (std::exchange(file_, file) != file) runs_.clear();
  device_ = device;
  change(true, [] { return Result<void>(); });
}

void HistoryKeeper::reload() {
  change(false, [] { return Result<void>(); });
}

const RunSummary* HistoryKeeper::pinned() const {
  const auto found = std::ranges::find(runs_, true, &RunSummary::pinned);
  return found != runs_.end() ? &*found : nullptr;
}

void HistoryKeeper::change(bool bearsOnBaseline, const std::function<Result<void>()>& work) {
  waiting_ += bearsOnBaseline ? 1 : 0;
  thread_.start([this, bearsOnBaseline, work, file = file_] {
    const Result<QList<RunSummary>> runs = work().and_then([&] { return store_.runsOf(file); });
    QMetaObject::invokeMethod(
        this, [this, bearsOnBaseline, file, runs, aside = store_.takeSetAside()] {
          waiting_ -= bearsOnBaseline ? 1 : 0;
          if (!aside.isEmpty())
            emit notice("The history was damaged, so a new one begins. The old one is kept as " +
                        aside + '.');
          const QString trouble = runs ? QString() : phrases::problem(runs.error());
          if (std::exchange(trouble_, trouble) != trouble && !runs) emit notice(trouble);
          if (runs && file == file_) runs_ = *runs;
          prepareBaseline();
          emit changed();
        });
  });
}

void HistoryKeeper::prepareBaseline() {
  const std::pair wanted(
      pinned() != nullptr && !device_.simulated && !device_.id.isEmpty() ? pinned()->id : 0,
      device_.key() + device_.name);
  if (std::exchange(prepared_, wanted) == wanted) return;
  compiler_.stop();
  baseline_.reset();
  baselineTrouble_.clear();
  compiling_ = wanted.first != 0;
  if (!compiling_) return;
  const auto conclude = [this](const Result<Baseline>& baseline) {
    compiling_ = false;
    compiler_.stop();
    if (baseline) baseline_ = *baseline;
    if (!baseline) baselineTrouble_ = "The baseline cannot be run. " + baseline.error().message;
    emit changed();
  };
  thread_.start([this, wanted, conclude] {
    QMetaObject::invokeMethod(this, [this, wanted, conclude, record = store_.read(wanted.first)] {
      if (prepared_ != wanted) return;
      if (!record) {
        conclude(tl::unexpected(record.error()));
        return;
      }
      CompileRequest source = record->source;
      source.name = sourceName_;
      source.device = device_;
      source.goal = CompileGoal::Program;
      QStringList names = timedVariants(record->variants);
      for (const VariantResult& variant : record->variants) {
        if (!variant.failed() && !variant.timing) names.append(variant.name);
      }
      compiler_.compile(source, [conclude, names](const Compilation& compilation) {
        conclude(compilation.program ? Result<Baseline>({*compilation.program, names})
                                     : tl::unexpected(whyNoProgram(compilation)));
      });
    });
  });
}

void HistoryKeeper::add(const QString& file, const RunRecord& record) {
  change(false, [this, file, record] {
    return store_.add(file, record).map([&](qint64 id) { added_[file] = id; });
  });
}

void HistoryKeeper::pin(std::optional<qint64> id) {
  change(true, [this, id, file = file_] { return store_.pin(file, id); });
}

void HistoryKeeper::pinNewest() {
  change(true, [this, file = file_] { return store_.pin(file, added_.value(file)); });
}

void HistoryKeeper::abandon(const QString& file) {
  change(false, [this, file] {
    added_.remove(file);
    return store_.pin(file, std::nullopt);
  });
}

void HistoryKeeper::rename(const QString& file, const QString& newName) {
  change(true, [=, this] {
    added_[newName] = added_.take(file);
    return store_.rename(file, newName);
  });
}

void HistoryKeeper::read(qint64 id, const std::function<void(const RunRecord&)>& done) {
  thread_.start([this, id, done] {
    QMetaObject::invokeMethod(this, [this, done, record = store_.read(id)] {
      record ? done(*record) : emit notice(record.error().message);
    });
  });
}

}  // namespace kernelpad::ui
