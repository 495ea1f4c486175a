#pragma once

#include <QCborValue>

#include <variant>

#include "core/hardware/ceilings.h"
#include "core/hardware/occupancy.h"
#include "core/model/compilation.h"
#include "core/model/debugging.h"
#include "core/model/examination.h"
#include "core/model/execution.h"
#include "core/model/result.h"
#include "core/model/sample.h"

/// All that a worker can be asked. A request names the type of its answer, and of the updates that
/// may come before that. A new one needs a place in `Any`, and a server with a function for it.
namespace kernelpad::requests {

struct Nothing {
  KERNELPAD_FIELDS()
};

/// It has an answer or a problem.
template <class Answer>
struct Reply {
  std::optional<Answer> answer;
  std::optional<Problem> problem;
  /// False if a fault has cost the process its GPU.
  bool usable = true;

  KERNELPAD_FIELDS(answer, problem, usable)
};

#define KERNELPAD_REQUEST(Name, AnswerType, UpdateType, ...) \
  static constexpr const char* kName = #Name;                \
  using Answer = AnswerType;                                 \
  using Update = UpdateType;                                 \
  KERNELPAD_FIELDS(__VA_ARGS__)

// To a compile worker. Only the first is ever sent to another machine.

struct SurveyCompilers {
  /// Asking nvcc for its version takes milliseconds that a run should not wait for.
  bool withNvcc = true;

  KERNELPAD_REQUEST(SurveyCompilers, CompilerSurvey, Nothing, withNvcc)
};

struct Compile {
  CompileRequest source;

  KERNELPAD_REQUEST(Compile, Compilation, Nothing, source)
};

/// Whether the `where` lines let each combination through. The answer is empty if the lines cannot
/// be worked out.
struct AdmitCombinations {
  CompileRequest source;
  /// Each is further assignments.
  QList<QStringList> combinations;

  KERNELPAD_REQUEST(AdmitCombinations, QList<bool>, Nothing, source, combinations)
};

struct ExportProgram {
  CompileRequest source;

  KERNELPAD_REQUEST(ExportProgram, ExportedProgram, Nothing, source)
};

/// The answer is SASS, as nvdisasm lists it.
struct Disassemble {
  QByteArray cubin;
  QString target;
  bool withLines = false;

  KERNELPAD_REQUEST(Disassemble, QByteArray, Nothing, cubin, target, withLines)
};

struct BuildProgram {
  BuildRequest source;

  KERNELPAD_REQUEST(BuildProgram, ProgramBuild, Nothing, source)
};

// To a device worker, which keeps to the first device that it opens.

struct SurveyDriver {
  /// Looking for CUPTI loads it, which takes time.
  bool withCupti = false;

  KERNELPAD_REQUEST(SurveyDriver, DriverSurvey, Nothing, withCupti)
};

struct OpenDevice {
  QString deviceId;

  KERNELPAD_REQUEST(OpenDevice, Nothing, Nothing, deviceId)
};

/// The results come as updates.
struct Run {
  RunRequest run;

  KERNELPAD_REQUEST(Run, Nothing, RunUpdate, run)
};

/// Fills the buffers and runs nothing. The answer has an entry for each of Program::storage.
struct ReadInputs {
  RunRequest run;
  /// A place in Program::cases. Absent for the file's own values.
  std::optional<qint64> inCase;
  /// Whether the buffers that Python takes come too, as updates.
  bool withContents = false;

  KERNELPAD_REQUEST(ReadInputs, QList<InputDigest>, InputPiece, run, inCase, withContents)
};

struct ExamineBuffer {
  /// A worker that no longer holds it runs it again.
  RunRequest run;
  BufferQuery query;

  KERNELPAD_REQUEST(ExamineBuffer, BufferAnswer, Nothing, run, query)
};

/// A problem of Cause::Usage says that the move leads nowhere.
struct Debug {
  /// Absent for the program whose launches the worker has recorded.
  std::optional<DebuggedRun> subject;
  DebugQuery query;

  KERNELPAD_REQUEST(Debug, DebugView, Nothing, subject, query)
};

/// Each update has all that has been read so far.
struct ReadCounters {
  RunRequest run;
  QString variant;
  /// Of one run of it, which decides what there is time for.
  double microseconds = 0;

  KERNELPAD_REQUEST(ReadCounters, Nothing, VariantReadings, run, variant, microseconds)
};

struct AskOccupancy {
  OccupancyQuestion question;

  KERNELPAD_REQUEST(AskOccupancy, DriverOccupancy, Nothing, question)
};

struct MeasureCeilings {
  QString deviceId;
  QString deviceName;
  /// Of resources/device/ceilings.cu.
  QByteArray image;

  KERNELPAD_REQUEST(MeasureCeilings, Ceilings, Ceilings, deviceId, deviceName, image)
};

/// While it runs, Bytes messages are the program's standard input.
struct RunProgram {
  ProgramRun run;
  /// The worker keeps its launches in the simulator, for Debug.
  bool recordsLaunches = false;

  KERNELPAD_REQUEST(RunProgram, Nothing, ProgramUpdate, run, recordsLaunches)
};

// To a mark worker, which also takes Compile.

/// An update is the last thing that the worker says.
struct ExamineSubmission {
  ExaminationOrder source;

  KERNELPAD_REQUEST(ExamineSubmission, Examination, Overrun, source)
};

// To a monitor worker.

struct SurveyMonitor {
  KERNELPAD_REQUEST(SurveyMonitor, MonitorSurvey, Nothing, )
};

struct Sample {
  SampleRequest wanted;

  KERNELPAD_REQUEST(Sample, MachineSample, Nothing, wanted)
};

/// Only a process of the worker's own user takes it, and only the one that has this start.
struct SignalProcess {
  qint64 pid = 0;
  QString start;
  ProcessSignal signal = ProcessSignal::Interrupt;

  KERNELPAD_REQUEST(SignalProcess, Nothing, Nothing, pid, start, signal)
};

#undef KERNELPAD_REQUEST

using Any = std::variant<SurveyCompilers, Compile, AdmitCombinations, ExportProgram, Disassemble,
                         SurveyDriver, OpenDevice, Run, ExamineBuffer, Debug, AskOccupancy,
                         MeasureCeilings, SurveyMonitor, Sample, ReadCounters, ReadInputs,
                         BuildProgram, RunProgram, ExamineSubmission, SignalProcess>;

QString nameOf(const Any& request);
/// As the body of a message.
QCborValue write(const Any& request);
/// Absent for a name that no request has.
std::optional<Any> read(const QCborValue& body);

}  // namespace kernelpad::requests
