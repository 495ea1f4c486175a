#pragma once

#include "core/analysis/reading_history.h"
#include "core/base/output_file.h"

/// Samples as CSV: a line for each GPU and moment. docs/monitor.md describes the columns.
namespace kernelpad {

/// Each sample is in the file when add() returns, so a crash loses none. A sample that cannot be
/// written is left out whole.
class RecordingWriter {
 public:
  /// The old file is replaced with the first sample.
  static Result<std::unique_ptr<RecordingWriter>> create(const QString& path,
                                                         Blocking blocking = Blocking::Refused);
  explicit RecordingWriter(OutputFile file) : file_(std::move(file)) {}

  Result<void> add(MachineSample sample);
  const QString& path() const { return file_.path(); }

 private:
  OutputFile file_;
  qint64 lastTime_ = 0;
};

/// Reads a file of any length, line by line. A last line that a crash cut short is left out.
Result<History> readRecording(const QString& path);

}  // namespace kernelpad
