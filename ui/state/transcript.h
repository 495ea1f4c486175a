#pragma once

#include <QByteArray>
#include <QList>

#include <array>

namespace kernelpad::ui {

/// What a program wrote and what was typed for it, in order, as text that is safe to show.
class Transcript {
 public:
  enum class Voice : char { Output, Errors, Input };

  /// A longer line is broken, as laying it out would hold up the window.
  static constexpr int kMostLineCharacters = 2000;

  /// A character may be split between two calls. Each voice is cut off where an Execution's is.
  void add(Voice voice, const QByteArray& bytes);
  /// No more will come, so half a character is a damaged one.
  void finish();

  /// Valid UTF-8, with no control character but "\n" and "\t". It only ever grows.
  const QByteArray& text() const { return text_; }
  /// The Voice of each byte of text().
  const QByteArray& voices() const { return voices_; }

 private:
  struct Stream {
    qsizetype bytes = 0;
    /// The start of a character.
    QByteArray held;
    bool afterReturn = false;
  };

  void write(Voice voice, const QByteArray& bytes);

  std::array<Stream, 3> streams_;
  QByteArray text_;
  QByteArray voices_;
  int column_ = 0;
};

}  // namespace kernelpad::ui
