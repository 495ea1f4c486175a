#pragma once

#include "core/ipc/worker_process.h"
#include "core/jobs/mark_rules.h"
#include "core/jobs/marking_order.h"

namespace kernelpad {

/// Marks submissions in workers of its own, always in the simulator.
///
/// It first tries the exercise: that must compile, kernels that do nothing must fail it, and its
/// solution must pass. An exercise that has stood this is not tried again while it stays the same.
class MarkingJob {
 public:
  /// Called at each step, and last with a marking that is no longer busy.
  using Listener = std::function<void(const Marking&)>;

  /// Replaces a marking in progress, whose listener hears no more.
  void start(MarkingOrder order, Listener listener);
  /// The marks that were given stay.
  void stop();
  bool busy() const { return listener_ != nullptr; }

 private:
  struct Tried {
    QByteArray key;
    CompiledExercise exercise;
    ExerciseTraits traits;
    QList<FileStamp> files;
    ExaminationBounds bounds;
    bool secondPass = true;
    QStringList warnings;
  };
  using Examined = std::function<void(const SubmissionMark&, const Examination&)>;

  WorkerProcess& worker(size_t index);
  void compileExercise();
  /// `place` is one in Program::cases, or -1. `ownSteps` is the most that the lines have taken.
  void tryIdleKernels(qsizetype place, qint64 ownSteps);
  void tryAnswer(qint64 ownSteps);
  void takeAnswer(const SubmissionMark& mark, const Examination& examination, qint64 ownSteps);
  void startMarking();
  void markNext(size_t index);
  void examine(size_t index, const ExaminationOrder& order, const Examined& done,
               bool again = false);
  ExaminationOrder orderFor(const Submission& submission) const;
  void refuse(const QString& message, const QString& remedy = {});
  void finish(Marking::Stage stage, const std::optional<Problem>& problem = std::nullopt);
  void tell();

  MarkingOrder order_;
  Listener listener_;
  Marking marking_;
  /// Its key is empty until the trial is over.
  Tried tried_;
  std::vector<std::unique_ptr<WorkerProcess>> workers_;
  /// The first submission that no worker has had.
  qsizetype next_ = 0;
};

}  // namespace kernelpad
