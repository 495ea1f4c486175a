#pragma once

#include <tl/expected.hpp>

#include <QStringList>

#include "core/source/source_file.h"

namespace kernelpad {

struct Macro {
  QString name;
  /// Absent for -U.
  std::optional<QString> value;
  /// Where the file sets it, if it does.
  std::optional<SourceSpan> span;
};

/// What `options` lines ask for, sorted by what is done with it.
struct CompilerOptions {
  /// Code generation only, in NVRTC's long spelling.
  QStringList flags;
  /// For nvcc, when it builds a whole program. Nothing else takes notice of them.
  QStringList programFlags;
  QList<Macro> macros;
  /// As written: a relative one starts at the file's folder.
  QStringList includeFolders;
  /// Such as "sm_90a", or empty.
  QString target;
  /// 14, 17 or 20.
  int standard = 17;
  /// The last `options` line, which answers for a flag that NVRTC refuses.
  std::optional<SourceSpan> span;
};

/// Something wrong in a //> line.
struct Mistake {
  SourceSpan span;
  QString message;
  QString hint;
};

/// Adds the flags in `text`, which starts at `offset` in the file. Only listed flags pass, so
/// that a file can never make the compiler write a file or start a program.
tl::expected<void, Mistake> addOptions(CompilerOptions& options, const QByteArray& text,
                                       qsizetype offset);

/// Reads "NAME" or "NAME=VALUE", as after -D.
std::optional<Macro> parseMacro(const QString& definition);

}  // namespace kernelpad
