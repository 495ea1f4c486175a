#pragma once

#include <QList>
#include <QString>

#include <optional>

namespace kernelpad {

enum class AssemblyLanguage { Ptx, Sass };

struct AssemblyLine {
  QString text;
  /// With its modifiers, as in "ld.global.f32". Empty for a label or a declaration.
  QString opcode;
  /// The line of the user's file that it came from, or that called the code that it came from.
  std::optional<int> sourceLine;
  /// Of an instruction of SASS, in bytes from its kernel's start.
  std::optional<qint64> offset;

  bool operator==(const AssemblyLine&) const = default;
};

/// A kernel, or in PTX also a function that was not inlined.
struct Listing {
  QString name;
  bool kernel = true;
  QList<AssemblyLine> lines;
  /// Only in SASS.
  QByteArray symbol;
};

/// Each leaves out comments, padding, register declarations and other bookkeeping, and makes
/// symbols readable.
QList<Listing> readPtx(const QByteArray& ptx, const QString& sourceName);
QList<Listing> readSass(const QByteArray& sass, const QString& sourceName);

}  // namespace kernelpad
