#pragma once

#include "core/base/problem.h"
#include "core/model/buffer_query.h"
#include "core/model/comparison.h"
#include "core/model/counts.h"
#include "core/model/device_info.h"
#include "core/model/diagnosis.h"
#include "core/model/fault.h"
#include "core/model/readings.h"
#include "core/model/request.h"

namespace kernelpad {

enum class Verdict { Correct, Wrong, Unchecked, Fault, Timeout };

struct WrongElement {
  /// Flat.
  qint64 index = 0;
  /// With every digit that tells two values apart; a vector is "(1, 2)".
  QString got;
  QString wanted;
  /// Of a struct: the members that are wrong.
  QStringList members;

  KERNELPAD_FIELDS(index, got, wanted, members)
};

/// The element that is furthest from what is wanted.
struct LargestError {
  /// As in WrongElement.
  qint64 index = 0;
  QString got;
  QString wanted;
  /// Absent if only one of the two is a NaN or that infinity.
  std::optional<double> absolute;
  /// Absent then too, and where 0 is wanted and not got.
  std::optional<double> relative;
  /// Of a struct: the number in it that `got` and `wanted` are, as "position.y".
  QString member;

  KERNELPAD_FIELDS(index, got, wanted, absolute, relative, member)
};

/// What a variant left in one buffer.
struct BufferCheck {
  QString name;
  /// As many as the buffer has beyond leading ones of 1.
  QList<qint64> dimensions;
  /// False if it was only searched for elements that nothing wrote.
  bool compared = false;
  /// The variant that it was compared with; empty if with its `expect`.
  QString reference;
  /// The share of a wanted value by which it may be missed. Absent with `ulps`, and for integers
  /// that must match exactly.
  std::optional<double> tolerance;
  /// What is allowed on top of that.
  double allowance = 0;
  bool passed = true;

  qint64 wrongCount = 0;
  QList<WrongElement> firstWrong;
  qint64 unwrittenCount = 0;
  QList<qint64> firstUnwritten;

  std::optional<double> ulps;
  /// Absent if nothing was compared.
  std::optional<LargestError> largestError;
  /// Elements beyond the allowance that passed, since their terms cancel.
  qint64 cancellingCount = 0;
  /// What is missing of the first unwritten element, if the rest of it was written.
  QStringList unwrittenMembers;

  qint64 elements() const;
  /// "c[3][17]"
  QString elementName(qint64 index) const;
  /// "p[3].mass", or the element's name if `member` is empty.
  QString memberName(qint64 index, const QString& member) const {
    return elementName(index) + (member.isEmpty() || member.startsWith('.') ? "" : ".") + member;
  }
  KERNELPAD_FIELDS(name, dimensions, compared, reference, tolerance, allowance, passed, wrongCount,
                   firstWrong, unwrittenCount, firstUnwritten, ulps, largestError, cancellingCount,
                   unwrittenMembers)
};

/// What else bore on a time. Each is absent where NVML could not say.
struct TimingConditions {
  /// As GpuSample::throttling() gives it.
  std::optional<quint32> throttling;
  /// Another process kept the GPU busy.
  std::optional<bool> shared;

  bool operator==(const TimingConditions&) const = default;
  KERNELPAD_FIELDS(throttling, shared)
};

struct Timing {
  /// Never empty.
  QList<double> microseconds;
  TimingMethod method = TimingMethod::Cupti;
  CacheState cache = CacheState::Cold;
  /// Why CUPTI did not measure it, if it was asked to.
  QString fallbackReason;
  /// No more samples will come.
  bool finished = false;
  /// The median has stopped moving.
  bool settled = false;
  TimingConditions conditions;
  /// Sentences on what the time includes, or what may bend it.
  QStringList notes;

  double median() const;

  KERNELPAD_FIELDS(microseconds, method, cache, fallbackReason, finished, settled, conditions,
                   notes)
};

/// A variant run back to back, which heats a card as single launches do not.
struct Sustained {
  double seconds = 0;
  /// Each is all of the variant's launches.
  qint64 runs = 0;
  /// The mean for a run.
  double microseconds = 0;
  /// Means while it ran. Each is absent where NVML could not say.
  std::optional<double> clockHertz;
  std::optional<double> watts;
  /// For a run.
  std::optional<double> joules;
  /// As GpuSample::throttling() gives it.
  std::optional<quint32> throttling;
  /// Sentences on what the figures include.
  QStringList notes;

  KERNELPAD_FIELDS(seconds, runs, microseconds, clockHertz, watts, joules, throttling, notes)
};

struct VariantResult {
  QString name;
  Verdict verdict = Verdict::Unchecked;
  QList<Fault> faults;
  QList<BufferCheck> checks;
  /// The `require` lines that its counts do not meet, which make it wrong.
  QList<Fault> unmet;
  /// What printf wrote in one run.
  QString output;
  /// Sentences on what limits this result.
  QStringList notes;
  std::optional<Timing> timing;
  /// The simulator's counts. Absent from a GPU's run.
  std::optional<Profile> profile;
  std::optional<double> workBytes;
  std::optional<double> workFlops;
  std::optional<Comparison> comparison;
  /// The buffers that it changed, and that had no say in its verdict.
  QStringList unchecked;
  /// A warning fails it, whatever its verdict.
  bool strict = false;
  std::optional<Sustained> sustained;
  /// A client works it out, so no worker sends it.
  std::optional<Diagnosis> diagnosis;
  /// The case that its verdict, checks and faults come from, as "n = 33". Empty for the file's own
  /// values, and so for any variant that passes.
  QString failedCase;
  /// It has a `call` line.
  bool calls = false;

  bool ranToItsEnd() const { return verdict != Verdict::Fault && verdict != Verdict::Timeout; }
  bool failed() const {
    return !ranToItsEnd() || verdict == Verdict::Wrong || (strict && hasWarnings());
  }
  /// It failed because of the machine, so that nothing is known of the kernel.
  bool blamesMachine() const { return std::ranges::any_of(faults, &Fault::machine); }
  bool hasWarnings() const { return std::ranges::any_of(faults, &Fault::warning); }
  /// Over the whole run. All are absent if it has no profile.
  Counts totals() const { return profile ? profile->total : Counts(); }
  /// Whether any of these were counted.
  bool counted(Counter id) const { return profile && profile->total[id] > 0; }
  /// Takes on the fault, and the verdict that goes with it.
  void add(const Fault& fault);
  /// Says that its verdict comes from this case.
  void blameCase(const QString& caseName);
  /// They come before its own faults, which name no line in the kernel.
  void takeSanitizerFindings(const QList<Fault>& findings);
  KERNELPAD_FIELDS(name, verdict, faults, checks, output, notes, timing, profile, workBytes,
                   workFlops, comparison, unmet, unchecked, strict, sustained, failedCase, calls)
};

/// The names of those that passed and have a time, the fastest first.
QStringList timedVariants(QList<VariantResult> variants);

/// How a variant stands against the fastest other one that has a `call` line.
struct Rivalry {
  QString rival;
  /// Of the rival's speed, so above 1 if it is faster.
  double share = 0;
};
/// Absent unless both have passed, and have a time.
std::optional<Rivalry> rivalryOf(const VariantResult& variant,
                                 const QList<VariantResult>& variants);

enum class RunStage {
  Starting,
  Preparing,
  /// The client runs a function that an `expect` line names.
  Python,
  Running,
  Checking,
  Timing,
  Comparing,
  Sustaining,
  /// A GPU's counters are read, for `require` lines or a sweep.
  Counting,
  /// Every variant has its verdict, and the buffers can be asked about. See second_pass.h.
  SecondPass,
  Finished,
  Stopped
};

/// One step of a run, as a device worker reports it.
struct RunUpdate {
  RunStage stage = RunStage::Starting;
  /// Empty while the work is for all of them.
  QString variant;
  /// From 0 to 1. An update that has it says that the stage goes on, not that a new one starts.
  std::optional<double> progress;
  std::optional<VariantResult> result;
  std::optional<Timing> timing;
  std::optional<Comparison> comparison;
  QList<BufferInfo> buffers;
  std::optional<Sustained> sustained;
  /// Only the totals of each launch, and the `require` lines that they do not meet.
  std::optional<VariantReadings> readings;
  QList<Fault> unmet;
  /// Of the case that is being checked, or empty.
  QString caseName;
  /// Host code is about to end the worker's process, and this says how.
  std::optional<Fault> lastWords;

  KERNELPAD_FIELDS(stage, variant, progress, result, timing, comparison, buffers, sustained,
                   readings, unmet, caseName, lastWords)
};

/// A run as far as it has come.
struct RunResult {
  DeviceInfo device;
  RunStage stage = RunStage::Starting;
  QString currentVariant;
  QString currentCase;
  std::optional<double> progress;
  /// Those that have a verdict, in the file's order.
  QList<VariantResult> variants;
  /// In the Python stage, the function as PythonCall::name() gives it, and its time so far.
  QString currentFunction;
  qint64 functionSeconds = 0;
  /// Set if the device could not be put to work at all.
  std::optional<Problem> problem;
  QList<BufferInfo> buffers;
  /// With this a worker can be asked about the buffers, or run it again.
  RunRequest request;
  /// A worker's process ended unasked, which need not have been the kernel's doing.
  bool lostAWorker = false;

  void apply(const RunUpdate& update);
  /// The variant's result, which is added if there is none.
  VariantResult& variant(const QString& name);
  bool busy() const { return stage != RunStage::Finished && stage != RunStage::Stopped; }
  /// The worker that holds its buffers is still at work.
  bool occupiesDevice() const { return stage < RunStage::SecondPass; }
  bool ok() const;
  /// The variants that were asked for, and had no verdict when the run ended.
  QStringList unfinished() const;
  /// It has work to place on a roofline, and no other process would spoil measuring the card now.
  bool wantsCeilings() const;
};

}  // namespace kernelpad
