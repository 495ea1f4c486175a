#pragma once

#include <QMap>

#include <memory>

#include "core/engine/cuda/status.h"
#include "core/model/survey.h"

namespace kernelpad::cuda {

struct NvrtcInput {
  QByteArray source;
  /// The file's name. The log and the line information carry its compiledNameOf().
  QString name;
  QStringList options;
  /// Headers in memory, by the name that includes them.
  QMap<QByteArray, QByteArray> headers;
  /// Addresses of kernels and variables, as C++, whose symbols are wanted.
  QByteArrayList nameExpressions;

  bool operator==(const NvrtcInput&) const = default;
};

/// A failed compile is an output like any other.
struct NvrtcOutput {
  std::optional<Status> failure;
  QByteArray log;
  /// Also there when only ptxas failed.
  QByteArray ptx;
  /// Empty for a compute_ target.
  QByteArray cubin;
  /// One for each name expression.
  QByteArrayList symbols;
};

/// One loaded NVRTC. Any thread may compile with it.
class Nvrtc {
 public:
  /// Every usable NVRTC on the machine, newest first.
  static QList<Nvrtc> findAll(QList<SkippedLibrary>& skipped);

  const CompilerInfo& info() const { return info_; }
  /// Throws std::bad_alloc if NVRTC runs out of memory, which says nothing of the input.
  NvrtcOutput compile(const NvrtcInput& input) const;

 private:
  struct Api;
  static tl::expected<Nvrtc, QString> open(const QString& name);

  std::shared_ptr<const Api> api_;
  CompilerInfo info_;
};

}  // namespace kernelpad::cuda
