#pragma once

#include <QHash>

#include "core/assembly/ptx_outline.h"
#include "core/model/diagnostic.h"
#include "core/model/program.h"

/// Finds a submission's kernels and variables in the place of the exercise's.
namespace kernelpad {

/// A kernel that the exercise launches with any of its cases, or a variable that it fills.
struct WantedSymbol {
  QByteArray symbol;
  bool variable = false;

  /// Its address, as C++.
  QByteArray expression() const;
  bool operator==(const WantedSymbol&) const = default;
};

QList<WantedSymbol> symbolsWantedBy(const Program& exercise);

/// By the exercise's symbols.
using SymbolMap = QHash<QByteArray, QByteArray>;

/// `named` has what the compiler made of each one's expression, or is empty if it refused any.
SymbolMap matchSymbols(const QList<WantedSymbol>& wanted, const QByteArrayList& named,
                       const QByteArray& ptx, const PtxOutline& outline, QList<Diagnostic>& errors);

}  // namespace kernelpad
