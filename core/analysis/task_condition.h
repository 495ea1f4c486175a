#pragma once

#include "core/model/execution.h"
#include "core/model/result.h"

namespace kernelpad {

/// What a student has before them.
struct StudentState {
  /// The file as the lesson has it, and as it is now.
  QString original;
  QString text;
  bool compileError = false;
  /// Each is null unless it is of this very text, and has ended.
  const RunResult* run = nullptr;
  const Execution* program = nullptr;
  bool swept = false;
  /// The titles of those in sight.
  QStringList panes;
  QString variant;
  /// The line that stepping stands on, from 1; else 0.
  int stepLine = 0;
};

/// When a lesson's task is done. docs/teaching.md lists the forms.
class TaskCondition {
 public:
  static Result<TaskCondition> parse(const QString& text);

  bool holds(const StudentState& state) const;
  /// It asks for a count or a finding that a GPU's run does not have.
  bool needsSimulator() const { return needsSimulator_; }

 private:
  QList<std::function<bool(const StudentState&)>> clauses_;
  bool needsSimulator_ = false;
};

}  // namespace kernelpad
