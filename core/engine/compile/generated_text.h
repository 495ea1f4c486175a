#pragma once

#include "core/source/experiment.h"

namespace kernelpad {

/// The place in the user's file that a stretch of generated code answers for.
struct Origin {
  SourceSpan span;
  /// The stretch is the span's own bytes on one line, so a column in it is exact.
  bool verbatim = false;
};

/// Generated C++ whose #line marks let each diagnostic be traced to a //> line. The marks are
/// numbers and hold no position, so the text stays the same when lines move.
class GeneratedText {
 public:
  /// Origins are appended to `origins`, which several texts of one unit can share.
  explicit GeneratedText(QList<Origin>& origins) : origins_(origins) {}

  GeneratedText& operator<<(const QByteArray& code);
  /// The user's words. The code that follows answers to them too.
  GeneratedText& operator<<(const Fragment& fragment);
  /// The code that follows answers to `span`.
  GeneratedText& at(SourceSpan span);

  const QByteArray& text() const { return text_; }

  /// The index of the origin that a diagnostic's file name stands for, if it is such a name.
  static std::optional<qsizetype> originIndex(const QString& fileName);

 private:
  void mark(Origin origin);

  QList<Origin>& origins_;
  QByteArray text_;
};

}  // namespace kernelpad
