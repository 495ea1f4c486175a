#pragma once

#include <QHash>

#include "core/source/directive_fields.h"
#include "core/source/directive_lines.h"
#include "core/source/directives.h"

namespace kernelpad {

/// Reads a file's //> lines one by one, and serves the functions in directives.cpp that parse each.
class LineParser {
 public:
  /// It keeps references to both, and has read the whole file when it returns.
  LineParser(const SourceFile& file, QList<Diagnostic>& diagnostics);

  Experiment& experiment() { return experiment_; }
  const QList<DirectiveRow>& rows() const { return rows_; }

  /// The kind of the line in hand, and its first word.
  const Directive& directive() const { return *directive_; }
  const Token& word() const { return word_; }
  Fragment fragment(Tokens tokens) const;
  /// With no tokens, it points at the line's first word.
  tl::unexpected<Mistake> wrong(Tokens tokens, const QString& message) const;
  /// Checks that the tokens start with "= EXPR". `before` is what the = should follow.
  Parsed checkValue(Tokens tokens, Tokens before) const;
  /// Checks that they start with "NAME = EXPR".
  Parsed checkAssignment(Tokens tokens) const;
  /// What stands before the "=" has no type or index, as it might in C++.
  Parsed checkBareName(Tokens tokens) const;

  /// Refuses a comma in what should be one value.
  Parsed checkOneValue(Tokens value) const;

  /// Names that are declared between these two hold only there.
  Parsed openLoop();
  Parsed closeLoop();

  /// Refuses a name that is taken.
  Parsed declare(Tokens name);
  /// Some line, earlier or later, must declare a buffer of this name.
  void requireBuffer(const Fragment& name) { bufferNames_.append(name); }
  /// Likewise, but it may also be a variable or a shared array of the code.
  void requireMemory(const Fragment& name) { memoryNames_.append(name); }
  /// Gives the line a row in the Launch pane. `name` is what the line names, or empty.
  void addRow(const QString& name, const QList<DirectiveField>& fields);

 private:
  Parsed parseLine(const DirectiveLine& line);
  void report(const Mistake& mistake);

  void checkBuffer(const Fragment& name);
  void checkMemory(const Fragment& name);
  void checkSwap(const Fragment& one, const Fragment& other);
  void checkCases();
  void checkWhole();

  const SourceFile& file_;
  QList<Diagnostic>& diagnostics_;
  Experiment experiment_;
  QList<DirectiveRow> rows_;
  /// The line on which each name was declared.
  QHash<QByteArray, int> declared_;
  QList<Fragment> bufferNames_;
  QList<Fragment> memoryNames_;
  struct OpenLoop {
    /// Of the word `repeat`.
    SourceSpan span;
    QByteArrayList names;
  };
  /// The outermost first.
  QList<OpenLoop> loops_;
  // Of the line in hand:
  const DirectiveLine* line_ = nullptr;
  const Directive* directive_ = nullptr;
  Token word_;
};

}  // namespace kernelpad
