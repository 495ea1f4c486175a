#pragma once

#include "core/source/source_file.h"

namespace kernelpad {

/// A function or template parameter as it is written.
struct ScannedParameter {
  /// Empty if it has none.
  QByteArray name;
  /// The declaration without the name and the default value.
  QByteArray type;
  bool pack = false;
  /// Empty if it has none.
  QByteArray defaultValue;
  /// Where in `type` its name stands or could stand. Absent if tokens do not show that.
  std::optional<qsizetype> namePlace;

  bool hasDefault() const { return !defaultValue.isEmpty(); }
};

/// A kernel's definition, as far as tokens show it. One that a macro writes is not found.
struct ScannedKernel {
  /// Without namespaces.
  QByteArray name;
  /// Its namespaces, each followed by "::".
  QByteArray scope;
  /// The offset of its heading's first token.
  qsizetype start = 0;
  SourceSpan nameSpan;
  /// "template <...>" on one line, or empty.
  QByteArray templateHead;
  QList<ScannedParameter> templateParameters;

  QList<ScannedParameter> parameters;
  /// With its braces. A prototype has none.
  SourceSpan body;
  /// It specialises a template or defines a qualified name, so it is declared elsewhere.
  bool redeclares = false;
};

/// `list` is what stands between the brackets of a function or a template.
QList<ScannedParameter> scanParameters(Tokens list);

QList<ScannedKernel> scanKernels(const SourceFile& file);
/// The declarations of kernels that have no body.
QList<ScannedKernel> scanKernelPrototypes(const SourceFile& file);

}  // namespace kernelpad
