#pragma once

#include <memory>

#include "core/base/descriptor.h"
#include "core/base/files.h"

namespace kernelpad {

/// The one way that a file is written. The bytes go into a new file beside the old one, which is
/// replaced only when all of them are on the disk. Dropping the object before that leaves no trace.
///
/// Symbolic links are followed, and the old file's permissions are kept. A pipe, a device and the
/// file behind this process's standard output or error are written into, and never replaced.
class OutputFile {
 public:
  /// Where blocking is refused, a pipe must have a reader, who must take each write in a second.
  static Result<OutputFile> create(const QString& path, Blocking blocking = Blocking::Refused);

  /// After a failure the file holds none of these bytes, and it cannot be written or committed.
  Result<void> write(QByteArrayView bytes);
  /// Puts the file in its place. Later writes add to it there.
  Result<void> commit();

  const QString& path() const { return path_; }

 private:
  /// Removes the file that it names.
  struct RemoveFile {
    void operator()(const QByteArray* name) const;
  };
  using TemporaryName = std::unique_ptr<QByteArray, RemoveFile>;

  OutputFile(QString path, Blocking blocking) : path_(std::move(path)), blocking_(blocking) {}
  /// Each gives 0, or the system's error number.
  int openInPlace();
  int openBeside();
  int replaceTarget();
  Result<void> check(int error);

  QString path_;
  Blocking blocking_;
  Descriptor descriptor_;
  bool inPlace_ = false;
  /// The file to replace; empty once that is done, and where it is written in place.
  QByteArray target_;
  /// Null while the new file has no name.
  TemporaryName temporary_;
  qint64 size_ = 0;
  int error_ = 0;
};

/// The path with the symbolic links at its end followed, also to a file that is not there yet.
QString linkTarget(const QString& path);

/// Whether writing to the path would go into a pipe or a device, and so replace nothing.
bool isPipeOrDevice(const QString& path);

}  // namespace kernelpad
