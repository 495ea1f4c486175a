#pragma once

#include <QJsonArray>
#include <QRegularExpression>

#include "core/base/files.h"

namespace kernelpad::test {

/// The line of mistakes.cu whose comment has this mark, or null.
inline QJsonValue markedLine(const QString& mark) {
  const QStringList lines = QString(resource("data/programs/mistakes.cu")).split('\n');
  const qsizetype at = lines.indexOf(QRegularExpression(".* " + mark + "( .*)?"));
  return at < 0 ? QJsonValue() : at + 1;
}

/// Each fault as "kind:line".
inline QStringList listedFaults(const QJsonValue& faults) {
  QStringList all;
  for (qsizetype at = 0; at < faults.toArray().size(); ++at)
    all << faults[at]["kind"].toString() + ':' + QString::number(faults[at]["line"].toInt());
  return all;
}

}  // namespace kernelpad::test
