#pragma once

#include "core/model/compilation.h"
#include "core/model/result.h"

/// What a worker finds out about a submission. The client makes a mark of it.
namespace kernelpad {

/// One student's answer to an exercise.
struct Submission {
  /// The file with the kernels. It is absolute, or a bare name for text that was never saved.
  QString path;
  /// Taken in place of the file's contents.
  std::optional<QString> text;
  /// The folder that holds this student's files and nobody else's. Empty if there is none, and the
  /// file may then lie among other students'.
  QString ownFolder;

  KERNELPAD_FIELDS(path, text, ownFolder)
};

/// What one submission may take. None of these depends on what else the machine does.
struct ExaminationBounds {
  /// Instructions, each counted once a warp, in one run of one variant.
  qint64 steps = 0;
  /// Of processor time, for all its compiles and runs.
  double seconds = 0;
  qint64 bytes = 0;

  KERNELPAD_FIELDS(steps, seconds, bytes)
};

/// An exercise as it was compiled for the simulator.
struct CompiledExercise {
  /// With what the command line adds to its own lines.
  CompileRequest source;
  /// The absolute paths of the headers that it includes.
  QStringList headers;
  Program program;

  KERNELPAD_FIELDS(source, headers, program)
};

struct ExaminationOrder {
  CompiledExercise exercise;
  Submission submission;
  QList<quint64> seeds;
  ExaminationBounds bounds;
  /// False for an exercise whose own solution cannot have one.
  bool secondPass = true;

  KERNELPAD_FIELDS(exercise, submission, seeds, bounds, secondPass)
};

/// All variants, run with one seed and one of the exercise's cases.
///
/// The line of a fault is the submission's, or the negative of one of the exercise's.
struct ExaminedRun {
  /// "n = 33", or empty for the exercise's own values.
  QString caseName;
  quint64 seed = 0;
  bool secondPass = false;
  /// Set if the exercise's own lines failed, so that no kernel ran.
  std::optional<Fault> unprepared;
  QList<VariantResult> variants;
  /// The number on each of the exercise's `require` lines.
  QList<double> limits;
  /// The buffers that were changed, though every launch takes them as const.
  QStringList changedInputs;
  /// The most steps that a variant took, and those that the exercise's own lines took.
  qint64 steps = 0;
  qint64 ownSteps = 0;

  KERNELPAD_FIELDS(caseName, seed, secondPass, unprepared, variants, limits, changedInputs, steps,
                   ownSteps)
};

struct Examination {
  /// Set if the submission cannot be read, or asks for what it may not have.
  std::optional<Diagnostic> refusal;
  /// Why it does not compile, or does not have the exercise's kernels.
  QList<Diagnostic> errors;
  /// The exercise's own values come first. A case's runs end with the first that fails.
  QList<ExaminedRun> runs;
  /// The compiler's message, if it does not compile for the second pass.
  QString whyNoSecondPass;
  /// Whether it has //> lines, and they are not the exercise's.
  bool changesLines = false;
  /// Those of the constants on the exercise's lines to which it gives other values.
  QStringList changedConstants;
  /// Of processor time.
  double seconds = 0;

  KERNELPAD_FIELDS(refusal, errors, runs, whyNoSecondPass, changesLines, changedConstants, seconds)
};

/// A worker's last words: the submission has gone beyond one of its bounds.
struct Overrun {
  /// Or else its time.
  bool memory = false;
  /// Or else while it ran.
  bool compiling = false;

  KERNELPAD_FIELDS(memory, compiling)
};

}  // namespace kernelpad
