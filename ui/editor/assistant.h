#pragma once

#include <QObject>

#include "core/source/vocabulary.h"

namespace kernelpad::ui {

class CodeEditor;

/// An editor's completions, call tips and help on hover.
class Assistant : public QObject {
 public:
  /// It becomes a child of the editor.
  explicit Assistant(CodeEditor& editor);

  void setOwnTerms(const QList<Term>& terms) { ownTerms_ = terms; }
  /// Lists the words that start as the one before the caret does.
  void complete();
  QStringList completions() const;
  /// For the word at this byte, or empty.
  QString helpAt(long byte) const;
  /// Empty while none is shown.
  QString callTip() const;

 private:
  void onTyped(int character);
  void updateCallTip();
  QByteArray bytes(long start, long end) const;
  long wordStart(long byte) const;
  /// Absent in a comment or a string.
  std::optional<TermPlace> placeAt(long byte) const;
  QList<Term> termsAt(TermPlace place) const;
  std::optional<Term> find(const QString& name, long byte) const;

  CodeEditor& editor_;
  QList<Term> ownTerms_;
  QString callTip_;
};

}  // namespace kernelpad::ui
