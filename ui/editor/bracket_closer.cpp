#include "ui/editor/bracket_closer.h"

#include "ui/editor/assistant.h"
#include "ui/editor/code_editor.h"
#include "ui/kit/preferences.h"

namespace kernelpad::ui {
namespace {

using Scintilla = QsciScintillaBase;

constexpr int kCloserIndicator = 14;

/// 0 for a character that opens nothing.
char closerOf(char opener) {
  const qsizetype kind = QByteArrayView("([{").indexOf(opener);
  return kind < 0 ? '\0' : ")]}"[kind];
}

}  // namespace

BracketCloser::BracketCloser(CodeEditor& editor) : editor_(editor) {
  editor.indicatorDefine(QsciScintilla::HiddenIndicator, kCloserIndicator);
}

long BracketCloser::caret() const { return editor_.SendScintilla(Scintilla::SCI_GETCURRENTPOS); }

char BracketCloser::characterAt(long byte) const {
  return static_cast<char>(editor_.SendScintilla(Scintilla::SCI_GETCHARAT, byte));
}

bool BracketCloser::isOwnCloser(long byte) const {
  return !editor_.hasSelectedText() && QByteArrayView(")]}").contains(characterAt(byte)) &&
         editor_.SendScintilla(Scintilla::SCI_INDICATORVALUEAT, kCloserIndicator, byte) != 0;
}

bool BracketCloser::stepOver(char typed) {
  const int line = editor_.caret().line - 1;
  const bool blankLine = typed == '}' && editor_.text(line).trimmed().isEmpty();
  // Return has put a block's closer on the line below.
  const long closer =
      blankLine ? editor_.SendScintilla(Scintilla::SCI_GETLINEINDENTPOSITION, line + 1) : caret();
  if (characterAt(closer) != typed || !isOwnCloser(closer) || !editor_.assistant().isCode(closer))
    return false;
  editor_.SendScintilla(Scintilla::SCI_SETINDICATORCURRENT, kCloserIndicator);
  editor_.SendScintilla(Scintilla::SCI_INDICATORCLEARRANGE, closer, 1);
  editor_.SendScintilla(Scintilla::SCI_GOTOPOS, closer + 1);
  if (blankLine) {
    editor_.SendScintilla(Scintilla::SCI_DELETERANGE,
                          editor_.SendScintilla(Scintilla::SCI_POSITIONFROMLINE, line),
                          editor_.lineLength(line));
  }
  editor_.SendScintilla(Scintilla::SCI_CHOOSECARETX);
  editor_.assistant().dismiss();
  return true;
}

bool BracketCloser::erasePair() {
  if (caret() == 0 || !isOwnCloser(caret()) ||
      closerOf(characterAt(caret() - 1)) != characterAt(caret()))
    return false;
  editor_.SendScintilla(Scintilla::SCI_DELETERANGE, caret() - 1, 2);
  editor_.assistant().dismiss();
  return true;
}

void BracketCloser::close(char typed) {
  const std::array closer{closerOf(typed), '\0'};
  const long at = caret();
  const bool beforeGap =
      at == editor_.length() || QByteArrayView(" \t\n)]};,").contains(characterAt(at));
  if (closer[0] == '\0' || !preferences().closeBrackets || !beforeGap ||
      characterAt(at - 1) != typed || editor_.SendScintilla(Scintilla::SCI_GETSELECTIONS) > 1 ||
      !editor_.assistant().isCode(at - 1))
    return;
  // The two branches of an #if may each open the same block.
  const int line = editor_.caret().line - 1;
  if (typed == '{' && line > 0 && editor_.text(line - 1).trimmed().startsWith("#el")) return;
  // A closer may be waiting already, as when only the opener was deleted. A block's is lines away.
  const QByteArray around = typed == '{' ? editor_.utf8() : editor_.text(line).toUtf8();
  if (around.count(typed) <= around.count(closer[0])) return;
  editor_.SendScintilla(Scintilla::SCI_INSERTTEXT, at, closer.data());
  editor_.SendScintilla(Scintilla::SCI_SETINDICATORCURRENT, kCloserIndicator);
  editor_.SendScintilla(Scintilla::SCI_INDICATORFILLRANGE, at, 1);
}

void BracketCloser::openBlock() {
  const int line = editor_.caret().line - 1;
  if (line == 0 || characterAt(caret()) != '}') return;
  // A closer that was typed for the user gets its own line even if a statement came first.
  if (!editor_.text(line - 1).trimmed().endsWith('{') && !isOwnCloser(caret())) return;
  const int outer = editor_.indentation(line - 1);
  editor_.SendScintilla(Scintilla::SCI_INSERTTEXT, caret(), "\n");
  editor_.setIndentation(line + 1, outer);
  editor_.setIndentation(line, outer + preferences().indentation);
  editor_.SendScintilla(Scintilla::SCI_GOTOPOS,
                        editor_.SendScintilla(Scintilla::SCI_GETLINEENDPOSITION, line));
}

}  // namespace kernelpad::ui
