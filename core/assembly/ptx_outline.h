#pragma once

#include <QList>
#include <QString>

#include <map>
#include <optional>

namespace kernelpad {

struct PtxEntry {
  QByteArray symbol;
  /// As PTX has them, such as "u64".
  QStringList parameterTypes;
  /// Where the user's file defines it, if it does.
  std::optional<int> line;
  /// From its __launch_bounds__.
  std::optional<qint64> mostThreads;
};

/// What a quoted path in PTX or SASS, without its quotes, is on disk.
QString pathInPtx(const QString& written);
/// Whether such a path is that of the file.
bool isPathOf(const QString& written, const QString& sourceName);

/// Absent for 0, which marks code that the compiler could give no one line, and beyond an int.
std::optional<int> lineNumberIn(const QString& digits);

/// What a module declares, read from the lines of NVRTC's own PTX.
class PtxOutline {
 public:
  PtxOutline(const QByteArray& ptx, const QString& sourceName);

  const QList<PtxEntry>& entries() const { return entries_; }
  /// The __device__ variables, less those of the compiler and the maths library.
  const QByteArrayList& variables() const { return variables_; }
  /// The line of the user's file that a line of the PTX, from 1, came from or was called from.
  std::optional<int> sourceLine(int ptxLine) const;

 private:
  QList<PtxEntry> entries_;
  QByteArrayList variables_;
  /// From each of these PTX lines on.
  std::map<int, std::optional<int>> sourceLines_;
};

}  // namespace kernelpad
