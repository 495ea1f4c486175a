#include "ui/editor/assistant.h"

#include <QGuiApplication>
#include <QRegularExpression>
#include <Qsci/qscilexercpp.h>

#include "ui/editor/code_editor.h"
#include "ui/kit/preferences.h"

namespace kernelpad::ui {
namespace {

using Scintilla = QsciScintillaBase;

/// How far from the caret local names and open brackets are looked for, in bytes. It keeps a key's
/// cost the same in a file of any size.
constexpr long kNearby = 4000;
constexpr long kLettersBeforeOffer = 3;

}  // namespace

Assistant::Assistant(CodeEditor& editor) : QObject(&editor), editor_(editor) {
  editor.SendScintilla(Scintilla::SCI_AUTOCSETMAXHEIGHT, 10);
  connect(&editor, &Scintilla::SCN_CHARADDED, this, &Assistant::onTyped);
  connect(&editor, &QsciScintilla::cursorPositionChanged, this, [this] {
    if (editor_.isCallTipActive()) updateCallTip();
  });
}

QByteArray Assistant::bytes(long start, long end) const {
  return editor_
      .bytes(static_cast<int>(std::max(0L, start)),
             static_cast<int>(std::min<long>(end, editor_.length())))
      .chopped(1);
}

long Assistant::wordStart(long byte) const {
  return editor_.SendScintilla(Scintilla::SCI_WORDSTARTPOSITION, byte, 1L);
}

std::optional<TermPlace> Assistant::placeAt(long byte) const {
  static const QRegularExpression directive(R"(^\s*//>(?!>)\s*(\S*)(\s?))");
  const long line = editor_.SendScintilla(Scintilla::SCI_LINEFROMPOSITION, byte);
  const long lineStart = editor_.SendScintilla(Scintilla::SCI_POSITIONFROMLINE, line);
  if (const auto match = directive.match(bytes(lineStart, byte)); match.hasMatch()) {
    return match.capturedLength(2) == 0 ? TermPlace::DirectiveWord : TermPlace::DirectiveExpression;
  }
  // What was just typed has no style yet.
  editor_.SendScintilla(Scintilla::SCI_COLOURISE, lineStart, byte);
  using L = QsciLexerCPP;
  const QList<long> prose{L::Comment,        L::CommentLine,       L::CommentDoc,
                          L::CommentLineDoc, L::CommentDocKeyword, L::DoubleQuotedString,
                          L::UnclosedString, L::RawString,         L::Number};
  return byte > lineStart &&
                 prose.contains(editor_.SendScintilla(Scintilla::SCI_GETSTYLEAT, byte - 1))
             ? std::nullopt
             : std::optional(TermPlace::Code);
}

QList<Term> Assistant::termsAt(TermPlace place) const {
  if (place == TermPlace::DirectiveWord) return builtInTerms(place);
  QList<Term> terms = ownTerms_;
  if (place == TermPlace::DirectiveExpression) {
    terms += builtInTerms(place);
  } else {
    terms.removeIf([](const Term& term) {
      return term.form.startsWith("//>") && !term.form.contains("tune ");
    });
  }
  return terms + builtInTerms(TermPlace::Code);
}

std::optional<Term> Assistant::find(const QString& name, long byte) const {
  const std::optional<TermPlace> place = placeAt(byte);
  const QList<Term> terms = place ? termsAt(*place) : QList<Term>();
  const auto found = std::ranges::find(terms, name, &Term::name);
  return found == terms.end() ? std::nullopt : std::optional(*found);
}

QString Assistant::helpAt(long byte) const {
  const long end = editor_.SendScintilla(Scintilla::SCI_WORDENDPOSITION, byte, 1L);
  const std::optional<Term> term = find(bytes(wordStart(byte), end), end);
  return term ? (term->form + '\n' + term->help).trimmed() : QString();
}

QStringList Assistant::completions() const {
  const long caret = editor_.SendScintilla(Scintilla::SCI_GETCURRENTPOS);
  const std::optional<TermPlace> place = placeAt(caret);
  if (!place) return {};
  const long start = wordStart(caret);
  const QString typed = bytes(start, caret);
  QStringList words;
  for (const Term& term : termsAt(*place)) words.append(term.name);
  if (place == TermPlace::Code) {
    words += QString(editor_.lexer()->keywords(1)).split(' ');
    // It starts at a line, since half a comment would read as code.
    const long from = editor_.byteAt({editor_.positionAt(std::max(0L, caret - kNearby)).line});
    const QByteArray nearby = bytes(from, caret + kNearby / 4);
    for (const Token& token : tokenize(nearby, from)) {
      if (token.isIdentifier() && token.offset != start) words.append(token.bytes());
    }
  }
  words.removeIf([&](const QString& word) { return !word.startsWith(typed) || word == "<<<"; });
  words.sort();
  words.removeDuplicates();
  return words;
}

void Assistant::complete() {
  const long caret = editor_.SendScintilla(Scintilla::SCI_GETCURRENTPOS);
  const QStringList words = completions();
  // QScintilla crashes if the word lies on no screen, as in a window that is dragged half away.
  const auto coordinate = [&](unsigned message) {
    return static_cast<int>(editor_.SendScintilla(message, 0, wordStart(caret)));
  };
  const QPoint place(coordinate(Scintilla::SCI_POINTXFROMPOSITION),
                     coordinate(Scintilla::SCI_POINTYFROMPOSITION));
  if (words.isEmpty() ||
      QGuiApplication::screenAt(editor_.viewport()->mapToGlobal(place)) == nullptr)
    return;
  editor_.SendScintilla(Scintilla::SCI_AUTOCSETSEPARATOR, ' ');
  editor_.SendScintilla(Scintilla::SCI_AUTOCSHOW, caret - wordStart(caret),
                        words.join(' ').toUtf8().constData());
}

void Assistant::onTyped(int character) {
  const long caret = editor_.SendScintilla(Scintilla::SCI_GETCURRENTPOS);
  const QString typed = bytes(wordStart(caret), caret);
  if (typed.isEmpty()) {
    editor_.SendScintilla(Scintilla::SCI_AUTOCCANCEL);
    if (QByteArrayView("(,< ").contains(static_cast<char>(character))) updateCallTip();
  } else if (typed.size() >= kLettersBeforeOffer && preferences().completeWhileTyping) {
    // After a whole word, or a name that is being given, Return is meant for a new line.
    const bool names = editor_.text(editor_.caret().line - 1).simplified() == "#define " + typed;
    editor_.SendScintilla(Scintilla::SCI_AUTOCCANCEL);
    if (!names && !completions().contains(typed)) complete();
  }
}

void Assistant::updateCallTip() {
  const long caret = editor_.SendScintilla(Scintilla::SCI_GETCURRENTPOS);
  const int line = editor_.positionAt(caret).line;
  const std::optional<TermPlace> place = placeAt(caret);
  constexpr int kLinesOfACall = 8;
  const long start = editor_.byteAt({place == TermPlace::Code ? line - kLinesOfACall : line});
  QByteArray before = bytes(start, caret);
  if (place != TermPlace::Code) before.replace("//>", "   ");
  const std::optional<OpenCall> call = openCallAtEndOf(before);
  std::optional<Term> term = call ? find(call->name, caret) : std::nullopt;
  if (!call && place == TermPlace::DirectiveExpression && !before.trimmed().contains(' '))
    term = find(before.trimmed(), start + before.lastIndexOf(before.trimmed()));
  if (!term) {
    editor_.SendScintilla(Scintilla::SCI_CALLTIPCANCEL);
    return;
  }
  const QString tip = (term->form + '\n' + term->help).trimmed();
  if (std::exchange(callTip_, tip) != tip || !editor_.isCallTipActive()) {
    editor_.SendScintilla(Scintilla::SCI_CALLTIPSHOW,
                          std::max<long>(editor_.byteAt({line}), start + (call ? call->offset : 0)),
                          tip.toUtf8().constData());
  }
  const SourceSpan argument = call ? argumentIn(term->form.toUtf8(), call->argument) : SourceSpan();
  editor_.SendScintilla(Scintilla::SCI_CALLTIPSETHLT, argument.offset,
                        static_cast<long>(argument.offset + argument.length));
}

QString Assistant::callTip() const { return editor_.isCallTipActive() ? callTip_ : QString(); }

}  // namespace kernelpad::ui
