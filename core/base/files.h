#pragma once

#include <QByteArray>

#include "core/base/problem.h"

namespace kernelpad {

/// Reads a file or a resource whole. One of more than `limitBytes` is refused.
Result<QByteArray> readFile(const QString& path, qint64 limitBytes);

/// Replaces the file in one step: a failure leaves the old contents.
Result<void> writeFile(const QString& path, const QByteArray& bytes);

/// A file built into the program, by its path below ":/".
QByteArray resource(const QString& path);

}  // namespace kernelpad
