#pragma once

#include <QStringList>

#include <optional>

namespace kernelpad {

struct Signature {
  /// With its namespaces and template arguments.
  QString name;
  /// Without them.
  QString bareName;
  /// Absent for an extern "C" symbol, which does not carry them.
  std::optional<QStringList> parameterTypes;
};

/// Without namespaces and template arguments.
QString bareNameOf(const QString& name);

Signature demangleFunction(const QByteArray& symbol);

/// The text with each mangled name in it made readable.
QString demangleAll(const QString& text);

/// As a //> line names the variable.
inline QString variableNameOf(const QString& symbol) {
  return demangleAll(symbol).remove("(anonymous namespace)::");
}

}  // namespace kernelpad
