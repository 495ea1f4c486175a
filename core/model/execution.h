#pragma once

#include "core/model/executable.h"
#include "core/model/fault.h"

/// One run of a whole program.
namespace kernelpad {

/// One launch, among those of a program.
struct LaunchChoice {
  /// With or without its namespaces and template arguments.
  QString kernel;
  /// Among the launches of that kernel, from 1.
  qint64 number = 1;

  bool names(const QString& name, const QString& bareName) const {
    return kernel == name || kernel == bareName;
  }
  /// As --capture takes it.
  QString text() const { return kernel + ':' + QString::number(number); }
  KERNELPAD_FIELDS(kernel, number)
};

struct ProgramSettings {
  QStringList arguments;
  /// On the device's machine. Empty for a temporary one.
  QString folder;
  double timeLimitSeconds = 60;
  /// Somebody types the input, so the time limit starts anew with each piece of it.
  bool typedInput = false;
  /// A warning fails the run.
  bool strict = false;
  /// The program is ended after this launch, whose data are kept.
  std::optional<LaunchChoice> capture;

  KERNELPAD_FIELDS(arguments, folder, timeLimitSeconds, typedInput, strict, capture)
};

struct ProgramRun {
  /// With no path, the first of the arguments is a command, which is run as it is.
  Executable executable;
  DeviceInfo device;
  /// The program sees every GPU that it would see alone. Otherwise `device` is its only one.
  bool seesAllGpus = false;
  ProgramSettings settings;

  KERNELPAD_FIELDS(executable, device, seesAllGpus, settings)
};

struct ProgramFault {
  enum class Kind {
    /// It lies in a kernel, and `inKernel` says what it is.
    Kernel,
    HostPointer,
    DevicePointer,
    ReversedCopy,
    Overrun,
    MissingSizeof,
    UseAfterFree,
    DoubleFree,
    BadFree,
    FailedLaunch,
    FailedCall,
    Unsynchronised,
    LostOutput,
    Leak,
    Times,
    /// A GPU cannot be watched.
    Unwatched,
    /// It is told while the program runs, and is dropped once it is known whether the program fits.
    Slow,
    /// These end the program.
    Crash,
    Timeout,
    TooLarge,
    Unsupported
  };

  Kind kind = Kind::Kernel;
  Diagnostic::Severity severity = Diagnostic::Severity::Error;
  /// Whole sentences.
  QString message;
  std::optional<CodePlace> place;
  /// For a kernel's fault, the launch. For a host's, the other line that the message names.
  std::optional<CodePlace> otherPlace;
  Fault::Kind inKernel = Fault::Kind::Other;
  /// What would make a program that is too large fit the simulator.
  std::optional<FileEdit> edit;

  KERNELPAD_FIELDS(kind, severity, message, place, otherPlace, inKernel, edit)
};

/// Something that the program asked of the device.
struct ProgramEvent {
  enum class Kind { Allocate, Free, Copy, Fill, Launch, Wait };

  Kind kind = Kind::Launch;
  /// The buffer, the kernel, "h_a to d_a", or what is waited for.
  QString name;
  /// 0 is the default stream, and the others count from 1 as they are made. Absent for what the
  /// host does outside any stream.
  std::optional<qint64> stream;
  std::optional<CodePlace> place;
  std::optional<qint64> bytes;
  /// Of a launch. Its number counts among the launches of its kernel, from 1, and is 0 for one that
  /// cannot be captured.
  std::optional<Extent> grid;
  std::optional<Extent> block;
  qint64 number = 0;

  /// Only on a GPU, in microseconds from the first event. Work that never finished has no duration.
  std::optional<double> start;
  std::optional<double> duration;

  KERNELPAD_FIELDS(kind, name, stream, place, bytes, grid, block, number, start, duration)
};

/// All the launches of one kernel on a GPU. Times are in microseconds.
struct KernelTotal {
  QString name;
  qint64 launches = 0;
  double total = 0;
  double longest = 0;
  /// The rest is of the longest launch. This is absent if no choice would capture it.
  std::optional<LaunchChoice> choice;
  Extent grid;
  Extent block;

  KERNELPAD_FIELDS(name, launches, total, longest, choice, grid, block)
};

/// A run's events on a GPU, by their starts.
struct TimedEvents {
  QList<ProgramEvent> events;
  qint64 leftOut = 0;
  /// The run had more, which were not watched and so not counted.
  bool unwatched = false;
  /// The largest total first. They cover those that are left out too.
  QList<KernelTotal> kernels;

  KERNELPAD_FIELDS(events, leftOut, unwatched, kernels)
};

/// A buffer or a variable that a captured launch can reach.
struct CapturedMemory {
  QString name;
  quint64 address = 0;
  /// It is a __device__ or __constant__ variable.
  bool variable = false;
  QByteArray before;
  /// Absent if the launch wrote none of it, or on a GPU changed none.
  std::optional<QByteArray> after;
  /// As the host code declares its pointer, or empty.
  QString elementType;

  KERNELPAD_FIELDS(name, address, variable, before, after, elementType)
};

struct CapturedLaunch {
  static constexpr qint64 kMostBytes = qint64{200} << 20;

  /// The .cu file that has the kernel, or empty.
  QString file;
  QByteArray symbol;
  Extent grid;
  Extent block;
  qint64 dynamicSharedBytes = 0;
  std::optional<Extent> cluster;
  bool cooperative = false;
  QByteArrayList arguments;
  QList<CapturedMemory> memory;
  /// The arguments that point just past a buffer, and not into the next one.
  QList<qsizetype> rangeEnds;

  /// What the pointer leads into, or else lies just past the end of. Null if there is none.
  const CapturedMemory* memoryAt(quint64 pointer) const;
  KERNELPAD_FIELDS(file, symbol, grid, block, dynamicSharedBytes, cluster, cooperative, arguments,
                   memory, rangeEnds)
};

/// What has happened since the last update.
struct ProgramUpdate {
  QByteArray output;
  QByteArray errorOutput;
  QList<ProgramEvent> events;
  /// How many more there were, once a run has had Execution::kMostEvents.
  qint64 eventsLeftOut = 0;
  /// All so far, if they have changed.
  std::optional<TimedEvents> timed;
  std::optional<QList<ProgramFault>> faults;
  /// The program has been given all the input that was sent.
  bool tookInput = false;
  std::optional<CapturedLaunch> captured;
  /// Both are set once the program has ended by itself. The time is from its start.
  std::optional<int> exitCode;
  std::optional<double> seconds;

  KERNELPAD_FIELDS(output, errorOutput, events, eventsLeftOut, timed, faults, tookInput, captured,
                   exitCode, seconds)
};

struct Execution {
  enum class Stage { Building, Running, Ended, Stopped };

  /// Of each of the two outputs, so much is kept.
  static constexpr qsizetype kMostOutputBytes = qsizetype{4} << 20;
  static constexpr qsizetype kMostEvents = 10'000;

  Stage stage = Stage::Building;
  DeviceInfo device;
  Compilation compilation;
  bool reusedBuild = false;
  bool strict = false;
  QByteArray output;
  QByteArray errorOutput;
  bool outputCut = false;
  QList<ProgramEvent> events;
  qint64 eventsLeftOut = 0;
  /// These two are as in TimedEvents.
  bool eventsUnwatched = false;
  QList<KernelTotal> kernels;
  QList<ProgramFault> faults;
  std::optional<CapturedLaunch> captured;
  /// Both are absent if it never ran, crashed or was ended.
  std::optional<int> exitCode;
  std::optional<double> seconds;
  /// Why it could not be run, or its run be followed.
  std::optional<Problem> problem;

  void add(const ProgramUpdate& update);
  bool busy() const { return stage == Stage::Building || stage == Stage::Running; }
  qsizetype count(Diagnostic::Severity severity) const;
  /// The edit that one of the faults offers.
  std::optional<FileEdit> offeredEdit() const;
  bool ok() const;
};

/// Absent if the text is no longer what the edit was made for.
std::optional<QString> withEdit(const QString& text, const FileEdit& edit);

}  // namespace kernelpad
