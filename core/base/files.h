#pragma once

#include <QByteArray>
#include <QFile>

#include "core/base/problem.h"

namespace kernelpad {

/// Whether a pipe or a device may hold the caller up. Only `kpad` allows that, and only for the
/// paths on its command line.
enum class Blocking { Refused, Allowed };

/// Opens a file or a resource. Unless blocking is allowed, it must be a regular file.
Result<void> openToRead(QFile& file, const QString& name, Blocking blocking = Blocking::Refused);

/// Reads a file or a resource whole. One of more than `limitBytes` is refused.
Result<QByteArray> readFile(const QString& path, qint64 limitBytes,
                            Blocking blocking = Blocking::Refused);

/// Writes all of an OutputFile at once: a failure leaves the old contents.
Result<void> writeFile(const QString& path, const QByteArray& bytes,
                       Blocking blocking = Blocking::Refused);

/// Changes when the file is written, replaced, made or removed.
struct FileStamp {
  QString path;
  /// In milliseconds. Both are -1 where there is no file.
  qint64 changed = -1;
  qint64 bytes = -1;

  static FileStamp of(const QString& path);
  bool exists() const { return bytes >= 0; }
  bool operator==(const FileStamp&) const = default;
  KERNELPAD_FIELDS(path, changed, bytes)
};

/// A file built into the program, by its path below ":/".
QByteArray resource(const QString& path);

}  // namespace kernelpad
