#pragma once

#include "core/source/experiment.h"

namespace kernelpad {

/// The fragment as it stands in an exported program.
QString wordsOf(const Fragment& fragment);

QString stringLiteralOf(QByteArrayView bytes);

/// Names in the file's scope are reached from the top, because a buffer may have the same one.
QString fromTop(const QString& name);

QString declarationOf(const Let& let);

}  // namespace kernelpad
