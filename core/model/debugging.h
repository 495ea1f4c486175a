#pragma once

#include "core/model/request.h"
#include "core/model/warp_trace.h"

/// Questions to the debugger, and its answers. A question holds all that its answer depends on.
namespace kernelpad {

struct SourceLine {
  /// As the user's text is named, or the whole path of a header.
  QString file;
  /// From 1.
  int line = 0;

  bool operator==(const SourceLine&) const = default;
  KERNELPAD_FIELDS(file, line)
};

struct Breakpoint {
  SourceLine at;
  /// An expression that must hold in some active lane, or empty.
  QString condition;

  bool operator==(const Breakpoint&) const = default;
  KERNELPAD_FIELDS(at, condition)
};

/// One step of one warp. Places are in the order of their first four members.
struct DebugPlace {
  qint64 launch = 0;
  /// Flat.
  qint64 block = 0;
  qint64 warp = 0;
  qint64 step = 0;
  /// The one that the user is looking at.
  int lane = 0;

  bool operator==(const DebugPlace&) const = default;
  KERNELPAD_FIELDS(launch, block, warp, step, lane)
};

/// Where to go from a place.
struct DebugMove {
  enum class Kind {
    Stay,
    /// These four keep to the warp.
    Into,
    Over,
    Out,
    ToBarrier,
    /// The warp's next visit to `line`. If it makes none at all, the first that any warp makes.
    ToLine,
    ToBreakpoint,
    /// The step that gave `expression` its present value, in the place's lane.
    ToOrigin,
    /// The run's last write to `element` of `buffer`.
    ToWriter,
    /// Where the debug build runs into `fault`, or into its like.
    ToFault
  };

  Kind kind = Kind::Stay;
  /// For Into, Over, Out and ToBreakpoint.
  bool backward = false;
  SourceLine line;
  QList<Breakpoint> breakpoints;
  QString expression;
  QString buffer;
  qint64 element = 0;
  Fault fault;

  KERNELPAD_FIELDS(kind, backward, line, breakpoints, expression, buffer, element, fault)
};

struct DebugQuery {
  DebugPlace place;
  DebugMove move;
  /// The call whose variables are meant, from 0 for the innermost. After a move it is that one.
  qint64 frame = 0;
  /// The expressions of the values whose parts are wanted.
  QStringList expanded;
  QStringList watches;
  /// The expression of the array to give whole. If it is none here, the first shared one is given.
  QString array;

  KERNELPAD_FIELDS(place, move, frame, expanded, watches, array)
};

/// One variant of a finished run in the simulator.
struct DebuggedRun {
  RunRequest run;
  QString variant;
  /// Of the user's text.
  QString name;
  /// The debug build. Without one, the run's own code is followed, which has no variables.
  QByteArray kernels;
  /// The one whose fault ended the run, if any did.
  std::optional<qint64> lastLaunch;

  KERNELPAD_FIELDS(run, variant, name, kernels, lastLaunch)
};

/// Whether there is a value to show, or why not.
enum class ValueState {
  Known,
  /// Nothing has written it.
  Unset,
  /// It was worked out from something that is not set, or by a division by zero.
  Undefined,
  /// An asynchronous copy to it has not been waited for.
  Pending,
  /// It lies outside its array, or in no memory at all.
  OutOfBounds,
  /// The compiler says nothing of where it lies.
  NotKept,
  /// The lane is in another part of the code, where there is no such variable.
  Elsewhere,
  Exited,
  /// The block's last warp is not full.
  NoThread
};

/// A variable, a part of one, or a watched expression.
struct ShownValue {
  enum class Kind { Watch, Local, Parameter, Shared, Global, BuiltIn };

  Kind kind = Kind::Local;
  QString name;
  /// What gives it. `i@12` is the `i` that is declared on line 12, where an inner one hides that.
  QString expression;
  QString type;
  /// Of a part: how many values it lies within.
  int depth = 0;
  bool hasParts = false;
  bool isArray = false;
  /// For each lane, unless there is an error. A text is empty where its state is not Known.
  QList<ValueState> states;
  QStringList texts;
  /// Why the expression has no meaning here.
  QString error;

  KERNELPAD_FIELDS(kind, name, expression, type, depth, hasParts, isArray, states, texts, error)
};

/// An array in its own shape, as the place's lane has it.
struct ShownArray {
  static constexpr qint64 kMostElements = 16384;

  QString expression;
  QString type;
  bool shared = false;
  /// Outermost first.
  QList<qint64> extents;
  /// Of its first elements, row after row.
  QList<ValueState> states;
  QStringList texts;
  /// The elements of a shared one that the step's line reads or writes, in any lane.
  QList<qint64> touched;
  qint64 elementBytes = 0;

  KERNELPAD_FIELDS(expression, type, shared, extents, states, texts, touched, elementBytes)
};

struct CallFrame {
  QString function;
  SourceLine at;
  /// Of the function's code, in that file.
  int firstLine = 0;
  int lastLine = 0;

  KERNELPAD_FIELDS(function, at, firstLine, lastLine)
};

/// One of the two accesses of a race.
struct RacingStep {
  DebugPlace place;
  int line = 0;
  bool writes = false;
  /// The buffer or the shared variable.
  QString array;

  bool makes(const WarpAccess& access) const {
    return access.arrays.contains(array) && (access.kind != WarpAccess::Kind::Load) == writes;
  }

  KERNELPAD_FIELDS(place, line, writes, array)
};

/// A warp as it is about to run a line.
struct DebugView {
  /// Of one warp, no more can be gone through.
  static constexpr qint64 kMostSteps = 1'000'000;

  DebugPlace place;
  qint64 launchCount = 0;
  TracedLaunch launch;
  qint64 stepCount = 0;
  WarpStep step;
  /// All that the line makes. The step has the most wasteful of them.
  QList<WarpAccess> accesses;
  QList<SharedArray> sharedArrays;
  /// The innermost first. Calls of libraries are left out.
  QList<CallFrame> frames;
  qint64 frame = 0;
  /// Each is followed by its parts, if those were asked for.
  QList<ShownValue> values;
  std::optional<ShownArray> array;
  /// What the move found here, in sentences, or empty.
  QString remark;
  bool isFault = false;
  QList<RacingStep> race;

  KERNELPAD_FIELDS(place, launchCount, launch, stepCount, step, accesses, sharedArrays, frames,
                   frame, values, array, remark, isFault, race)
};

}  // namespace kernelpad
