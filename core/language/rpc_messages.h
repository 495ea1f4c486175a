#pragma once

#include <QJsonObject>

#include "core/base/problem.h"

/// The framing of the Language Server Protocol: each message is JSON, after its length.
namespace kernelpad {

QByteArray framedRpc(QJsonObject message);

class RpcReader {
 public:
  static constexpr qsizetype kMostBytes = 32 << 20;

  void append(const QByteArray& bytes) { bytes_ += bytes; }
  /// Absent until a whole message has come. After an error nothing more can be read.
  Result<std::optional<QJsonObject>> next();

 private:
  QByteArray bytes_;
};

}  // namespace kernelpad
