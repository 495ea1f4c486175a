#pragma once

#include <QFile>

#include "core/monitor/history.h"

/// Samples as CSV: a line for each GPU and moment. docs/monitor.md describes the columns.
namespace kernelpad {

/// Each sample is on disk when add() returns, so a crash loses none.
class RecordingWriter {
 public:
  /// Replaces the file.
  static Result<std::unique_ptr<RecordingWriter>> create(const QString& path);
  Result<void> add(MachineSample sample);
  QString path() const { return file_.fileName(); }

 private:
  Result<void> write(const QString& text);

  QFile file_;
  qint64 lastTime_ = 0;
};

/// Reads a file of any length, line by line. A last line that a crash cut short is left out.
Result<History> readRecording(const QString& path);

}  // namespace kernelpad
