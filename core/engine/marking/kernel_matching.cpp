#include "core/engine/marking/kernel_matching.h"

#include <QRegularExpression>

#include "core/assembly/symbols.h"
#include "core/source/submission_files.h"

namespace kernelpad {
namespace {

/// A launch passes the same bytes whatever the qualifiers and the sign of a parameter are.
bool takesSameBytes(const Signature& one, const Signature& other) {
  if (!one.parameterTypes || !other.parameterTypes) return true;
  const auto plain = [](QString type) {
    static const QRegularExpression ignored(
        R"(\b(?:const|volatile|(?:__)?restrict|(?:un)?signed)\b|\blong(?= long)|\s)");
    return type.remove(ignored);
  };
  return std::ranges::equal(*one.parameterTypes, *other.parameterTypes, {}, plain, plain);
}

QString nameWithTypes(const Signature& kernel) {
  return kernel.name +
         (kernel.parameterTypes ? '(' + kernel.parameterTypes->join(", ") + ')' : QString());
}

tl::expected<QByteArray, Diagnostic> matchKernel(const QByteArray& symbol, const QByteArray& named,
                                                 const PtxOutline& outline) {
  const Signature wanted = demangleFunction(symbol);
  if (std::ranges::find(outline.entries(), symbol, &PtxEntry::symbol) != outline.entries().end())
    return symbol;
  Diagnostic error{.message = QString("The exercise launches %1, and your file has no such kernel.")
                                  .arg(nameWithTypes(wanted)),
                   .hint =
                       "Keep the name and the parameters that the exercise gave it, and do not "
                       "make it a template."};
  const QString bare = wanted.name.section('<', 0, 0);
  if (bare != wanted.name)
    error.hint = "Keep the template line, the name and the parameters that the exercise gave it.";
  for (const PtxEntry& entry : outline.entries()) {
    const Signature own = demangleFunction(entry.symbol);
    if (bare != wanted.name && own.name == bare)
      error.message = QString("The exercise launches %1, and your kernel %2 is not a template.")
                          .arg(nameWithTypes(wanted), bare);
    if (named.isEmpty() ? own.name != wanted.name : entry.symbol != named) continue;
    if (takesSameBytes(own, wanted)) return entry.symbol;
    error.message = QString("The exercise launches %1, and your kernel is %2.")
                        .arg(nameWithTypes(wanted), nameWithTypes(own));
    if (bare == wanted.name) error.hint = "Keep the parameters that the exercise gave it.";
    error.file = SubmissionFiles::kMainFile;
    error.line = entry.line;
  }
  return tl::unexpected(error);
}

tl::expected<QByteArray, Diagnostic> matchVariable(const QByteArray& symbol,
                                                   const QByteArray& named, const QByteArray& ptx) {
  QByteArray own = named.isEmpty() ? symbol : named;
  const QRegularExpression declared(R"((?m)^(?:\.visible )?\.(?:global|const) [^=;\n]*\b)" +
                                    QRegularExpression::escape(own) + R"(\b)");
  if (QString::fromLatin1(ptx).contains(declared)) return own;
  return tl::unexpected(Diagnostic{
      .message = QString("The exercise fills the variable %1, and your file has no such variable.")
                     .arg(variableNameOf(symbol)),
      .hint = "Keep its declaration as the exercise gave it."});
}

}  // namespace

QByteArray WantedSymbol::expression() const {
  return '&' + (variable ? variableNameOf(symbol) : demangleFunction(symbol).name).toUtf8();
}

QList<WantedSymbol> symbolsWantedBy(const Program& exercise) {
  QList<WantedSymbol> wanted;
  const auto add = [&](const WantedSymbol& one) {
    if (!one.symbol.isEmpty() && !wanted.contains(one)) wanted.append(one);
  };
  for (const Program& program : QList{exercise} + exercise.cases) {
    for (const ProgramVariant& variant : program.variants) {
      for (const ProgramLaunch& launch : variant.launches) add({launch.symbol, false});
    }
    for (const ProgramStorage& storage : program.storage) add({storage.symbol, true});
  }
  return wanted;
}

SymbolMap matchSymbols(const QList<WantedSymbol>& wanted, const QByteArrayList& named,
                       const QByteArray& ptx, const PtxOutline& outline,
                       QList<Diagnostic>& errors) {
  SymbolMap symbols;
  for (qsizetype at = 0; at < wanted.size(); ++at) {
    const QByteArray& symbol = wanted[at].symbol;
    const auto own = wanted[at].variable ? matchVariable(symbol, named.value(at), ptx)
                                         : matchKernel(symbol, named.value(at), outline);
    if (own) symbols[symbol] = *own;
    if (!own) errors.append(own.error());
  }
  return symbols;
}

}  // namespace kernelpad
