#pragma once

#include <QJsonArray>
#include <QJsonObject>

namespace kernelpad::test {

struct KpadOutcome {
  /// -1 after a crash.
  int exitCode = -1;
  QString out;
  QString err;

  /// Empty unless standard output is one JSON object and nothing else.
  QJsonValue json() const;
};

KpadOutcome runProgram(const QString& program, const QStringList& arguments,
                       const QStringList& variables = {});

/// Runs the real kpad. Each of `variables` is "NAME=VALUE".
KpadOutcome kpad(const QStringList& arguments, const QStringList& variables = {});

}  // namespace kernelpad::test
