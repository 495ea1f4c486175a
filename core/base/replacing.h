#pragma once

#include <QRegularExpression>

namespace kernelpad {

/// The text with what `replacement` makes of each match in its place.
template <class Replacement>
QString replacedEach(const QString& text, const QRegularExpression& pattern,
                     const Replacement& replacement) {
  QString replaced;
  qsizetype copied = 0;
  for (const QRegularExpressionMatch& match : pattern.globalMatch(text)) {
    replaced += text.mid(copied, match.capturedStart() - copied) + replacement(match);
    copied = match.capturedEnd();
  }
  return replaced + text.mid(copied);
}

}  // namespace kernelpad
