#pragma once

#include <QMap>

#include "core/engine/device/sampler.h"
#include "core/engine/execute/variant_check.h"

namespace kernelpad {

using RunListener = std::function<void(const RunUpdate&)>;

/// Runs, checks and times the variants of one request, and then keeps its buffers for questions.
class Runner {
 public:
  /// It keeps a reference to the device. `listener` hears of each step, and the run ends early once
  /// it is `superseded`.
  Runner(Device& device, RunRequest request, RunListener listener,
         std::function<bool()> superseded);
  Q_DISABLE_COPY_MOVE(Runner)
  ~Runner() = default;

  const RunRequest& request() const { return request_; }
  /// One that has failed to prepare its buffers is of no more use.
  bool prepared() const { return prepared_; }
  /// It returns early, with variants left over, if a fault leaves the device unusable. `earlier`,
  /// which may be null, is ended first, and hands over the memory that this run can use.
  void run(std::unique_ptr<Runner> earlier);
  /// These two take the place of run() for a caller that chooses each case and seed itself.
  Attempt<void> prepare(Workspace::Reusable reused);
  /// With the program's own values, and not with its cases.
  VariantResult checkAsCase(qsizetype index);
  Workspace& workspace() { return workspace_; }
  /// Runs the query's variant again, unless the buffers still hold what it left.
  Attempt<BufferAnswer> answer(const BufferQuery& query);

  /// Puts the buffers back as they start, and gives the variant's launches for the caller to run.
  Attempt<QList<Launch>> rewind(const QString& variant);
  const std::vector<Buffer>& buffers() { return workspace_.buffers(); }
  /// The device must have counters. `microseconds` is the time of one run of the variant.
  Attempt<void> readCounters(const QString& variant, double microseconds,
                             const std::function<void(const VariantReadings&)>& tell);

 private:
  void enter(RunStage stage);
  Workspace::Reusable takeOver(Runner& earlier) const;
  bool needsReference() const;
  bool isReference(qsizetype index, const VariantResult& result) const;
  void runVariant(qsizetype index, bool requested);
  Fault withAdvice(Fault fault) const;
  /// Takes the variant in hand, if the device can launch it.
  Attempt<void> admit(Workspace& workspace, qsizetype index) const;
  Attempt<void> admitCall(Workspace& workspace, const ProgramLaunch& line) const;
  Attempt<Observation> observe(qsizetype index, bool secondPoison, VariantResult& result);
  Attempt<void> launchAgain(qsizetype index);
  Attempt<void> check(qsizetype index, VariantResult& result, bool despiteFaults = false);
  Attempt<void> checkLaterCalls(qsizetype index, VariantResult& result);
  void checkCases(qsizetype index, VariantResult& result);
  Attempt<void> time(const Trial& trial);
  void compare(const Trial& trial);
  void sustain(VariantResult result, const Trial& trial);
  /// Leaves the buffers as the variant does, but unchecked.
  Attempt<Trial> freshTrial(Workspace& workspace, qsizetype index);
  void readTotals(qsizetype index, double microseconds);
  Attempt<Trial> baselineTrial(const QString& variant);

  Device& device_;
  const RunRequest request_;
  const RunListener listener_;
  const std::function<bool()> superseded_;
  /// For the user's launches, and for Kernelpad's own.
  const Pacing pacing_;
  const Pacing ownPacing_{.progress = pacing_.progress,
                          .limitSeconds = request_.settings.ownLimitSeconds(),
                          .lastWords = pacing_.lastWords};
  Workspace workspace_{device_, request_.program, ownPacing_, request_.settings.seed};
  BufferSearch search_{workspace_};
  /// Null until a variant is compared.
  std::unique_ptr<Workspace> baseline_;
  /// By their places in Program::cases.
  std::map<qsizetype, std::unique_ptr<Runner>> cases_;
  /// Of the variant whose outputs the buffers hold, which is `variant_`. Null if they hold none's.
  std::unique_ptr<VariantCheck> held_;
  /// The variants to run back to back. That waits until all are timed, since it heats the GPU.
  QList<std::pair<VariantResult, Trial>> toSustain_;
  RunStage stage_ = RunStage::Starting;
  QString variant_;
  /// The variant that later ones are compared with, once it has run.
  QString reference_;
  bool prepared_ = false;
  bool buffersUsed_ = false;
  /// After a failure, a stray write may have changed the copies that checks rest on.
  bool anyFailed_ = false;
  double runMilliseconds_ = 0;
  /// The variants that have been timed, each with the time of a run in microseconds.
  QMap<qsizetype, double> timed_;
};

}  // namespace kernelpad
