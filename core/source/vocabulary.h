#pragma once

#include "core/model/term.h"
#include "core/source/experiment.h"
#include "core/source/source_set.h"

namespace kernelpad {

/// Where a name can stand.
enum class TermPlace { Code, DirectiveWord, DirectiveExpression };

/// Those of CUDA, or of //> lines. An expression in a //> line also takes those of code.
const QList<Term>& builtInTerms(TermPlace place);

/// What the file, its headers and its //> lines declare, each with the comment above it.
QList<Term> termsOf(const SourceSet& sources, const Experiment& experiment);

/// The call whose brackets are open at the end of `text`.
struct OpenCall {
  /// "<<<" within a launch's configuration.
  QString name;
  /// From 0.
  int argument = 0;
  /// Of the name, in bytes.
  qsizetype offset = 0;
};
std::optional<OpenCall> openCallAtEndOf(const QByteArray& text);

/// Where an argument stands in a term's form, in the bytes of its UTF-8. Empty if it has none such.
SourceSpan argumentIn(const QByteArray& form, int argument);

}  // namespace kernelpad
