#pragma once

#include <QByteArrayList>
#include <QString>

#include "core/base/fields.h"

namespace kernelpad {

/// What python("FILE:FUNCTION", BUFFER, ...) on an `expect` line names. No worker runs it: the
/// client does, and then sets the buffer's `wantedFile` to the result.
struct PythonCall {
  /// An absolute path on the client's machine.
  QString file;
  QString function;
  /// Places in Program::storage.
  QList<qint64> arguments;
  /// Of each argument that the result was worked out from, as in InputDigest.
  QByteArrayList digests;
  /// Why there is no result, in whole sentences.
  QString failure;

  /// "reference.py:attention"
  QString name() const { return file.section('/', -1) + ':' + function; }
  KERNELPAD_FIELDS(file, function, arguments, digests, failure)
};

/// A buffer as it is before any launch.
struct InputDigest {
  /// As scalarName() gives it, or empty for a struct.
  QString type;
  /// Of its shape, its type and its contents. Empty unless a PythonCall takes it.
  QByteArray digest;

  KERNELPAD_FIELDS(type, digest)
};

/// The next bytes of a buffer's .npy file. One with none says only that the work goes on.
struct InputPiece {
  /// Its place in Program::storage.
  qint64 buffer = 0;
  QByteArray bytes;

  KERNELPAD_FIELDS(buffer, bytes)
};

}  // namespace kernelpad
