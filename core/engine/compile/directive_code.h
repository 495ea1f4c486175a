#pragma once

#include "core/engine/compile/generated_text.h"
#include "core/engine/compile/source_rewrite.h"

/// Writes the //> lines as C++, so that the compiler gives them their meaning.
namespace kernelpad {

/// The address of a kernel or a variable, whose symbol NVRTC is asked for.
struct NameExpression {
  QByteArray text;
  SourceSpan span;
};

/// Each launch's kernel in order, and then each filled variable.
QList<NameExpression> nameExpressions(const Experiment& experiment);
/// The harness has these after those: for each call, a kernel whose symbol gives its lets' types.
QList<NameExpression> nameExpressionsOfCalls(const Experiment& experiment);

/// A tune's first value as code for the file, which does not see the names that //> lines have.
QByteArray tunedValueOf(const Tune& tune, const Experiment& experiment, bool simulated);

/// The -D and -U options and the tuned values, to stand before the user's text. That text
/// defines the macros of `lateTunes` itself.
void writeMacros(GeneratedText& out, const Experiment& experiment, bool simulated,
                 const QByteArrayList& lateTunes = {});

/// Follows the user's text in their own unit, and only gives the name expressions a meaning.
void writeKernelBindings(GeneratedText& out, const Experiment& experiment,
                         const SourceRewrite& rewrite, bool simulated);

/// The kernel that works out the `where` lines of each of these.
void writeConditions(GeneratedText& out, const QList<Experiment>& combinations,
                     const SourceRewrite& rewrite, bool simulated);

/// Follows the skeleton of the user's text in the harness. program.h describes its kernels.
void writeHarness(GeneratedText& out, const Experiment& experiment, const SourceRewrite& rewrite,
                  bool simulated);

}  // namespace kernelpad
