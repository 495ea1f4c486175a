#pragma once

#include <QString>

#include <optional>

/// What a file's text suggests about the arrays on one of its lines. It is for wording only, and
/// names nothing where the line leaves a doubt.
namespace kernelpad {

struct LineAccess {
  /// Empty if the line does not show which array it is.
  QString array;
  /// Neighbouring threads take neighbouring rows of a shared array.
  bool column = false;
  /// Of such an array: its elements are smaller than a bank's word.
  bool narrow = false;
};

LineAccess accessOnLine(const QString& text, int line, bool shared, bool stores);

/// The line of a kernel's first __shared__ declaration, if its own body has one.
std::optional<int> sharedDeclarationOf(const QString& text, int kernelLine);

}  // namespace kernelpad
