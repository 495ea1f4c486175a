#pragma once

#include <QObject>

#include "core/base/problem.h"

namespace kernelpad {

struct FormatRequest {
  /// The file's absolute path, or a bare name. A .clang-format beside or above it sets the style.
  QString name;
  QByteArray text;
  /// For a file with no style of its own.
  int indentation = 2;
  bool tabs = false;
  /// The first and the last line to format, from 1. Absent for all.
  std::optional<std::pair<int, int>> lines;
};

/// Has clang-format lay the text out. Every //> line stays as it is, byte for byte.
void formatCode(const FormatRequest& request, QObject& owner,
                const std::function<void(const Result<QByteArray>&)>& done);

/// The text with a comment in the place of each //> line, of a kind that clang-format neither
/// breaks nor joins to another.
class MaskedText {
 public:
  explicit MaskedText(const QByteArray& text);

  const QByteArray& masked() const { return masked_; }
  /// Puts the lines back. Absent unless each mask still has a line to itself, in order.
  std::optional<QByteArray> restored(const QByteArray& formatted) const;

 private:
  QByteArray mark_ = "@kp";
  QByteArray masked_;
  QByteArrayList lines_;
};

}  // namespace kernelpad
