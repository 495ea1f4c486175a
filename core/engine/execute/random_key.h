#pragma once

#include <QCryptographicHash>
#include <QString>

#include "core/base/bytes.h"

namespace kernelpad {

/// Depends on a buffer's name and not its place, so that adding a buffer changes no other.
inline quint64 randomKey(quint64 seed, const QString& name) {
  return fromBytes<quint64>(
      QCryptographicHash::hash(bytesOf(seed) + name.toUtf8(), QCryptographicHash::Sha256));
}

}  // namespace kernelpad
