#include "ui/editor/assistant.h"

#include <QGuiApplication>
#include <QPointer>
#include <QRegularExpression>
#include <Qsci/qscilexercpp.h>

#include "core/source/built_in_members.h"
#include "ui/editor/code_editor.h"
#include "ui/kit/preferences.h"

namespace kernelpad::ui {
namespace {

using Scintilla = QsciScintillaBase;

/// How far from the caret local names and open brackets are looked for, in bytes. It keeps a key's
/// cost the same in a file of any size.
constexpr long kNearby = 4000;
/// Likewise for the declaration of a variable whose members are wanted.
constexpr long kFunctionBytes = 20'000;
constexpr long kLettersBeforeOffer = 3;

}  // namespace

Assistant::Assistant(CodeEditor& editor) : QObject(&editor), editor_(editor) {
  editor.SendScintilla(Scintilla::SCI_AUTOCSETMAXHEIGHT, 10);
  editor.SendScintilla(Scintilla::SCI_AUTOCSETORDER, Scintilla::SC_ORDER_CUSTOM);
  connect(&editor, &Scintilla::SCN_CHARADDED, this, &Assistant::onTyped);
  connect(&editor, &QsciScintilla::cursorPositionChanged, this, [this] {
    if (editor_.isCallTipActive()) updateCallTip();
  });
}

void Assistant::useClangd(LanguageClient& client,
                          std::function<CodeQuestion(TextPosition)> questionAt) {
  clangd_ = &client;
  questionAt_ = std::move(questionAt);
}

void Assistant::dismiss() {
  known_ = {};
  askedCall_.reset();
  editor_.SendScintilla(Scintilla::SCI_AUTOCCANCEL);
  editor_.SendScintilla(Scintilla::SCI_CALLTIPCANCEL);
}

long Assistant::caret() const { return editor_.SendScintilla(Scintilla::SCI_GETCURRENTPOS); }

QByteArray Assistant::lineBefore(long byte) const {
  return bytes(editor_.byteAt({editor_.positionAt(byte).line}), byte);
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
  const QList<long> prose{L::Comment,
                          L::CommentLine,
                          L::CommentDoc,
                          L::CommentLineDoc,
                          L::CommentDocKeyword,
                          L::DoubleQuotedString,
                          L::UnclosedString,
                          L::RawString,
                          L::SingleQuotedString,
                          L::PreProcessorCommentLineDoc,
                          L::PreProcessorComment,
                          L::Number};
  return byte > lineStart &&
                 prose.contains(editor_.SendScintilla(Scintilla::SCI_GETSTYLEAT, byte - 1))
             ? std::nullopt
             : std::optional(TermPlace::Code);
}

bool Assistant::isCode(long byte) const {
  // What was typed on the lines above may have opened a comment.
  editor_.SendScintilla(Scintilla::SCI_COLOURISE, editor_.byteAt({editor_.caret().line}), byte + 1);
  return placeAt(byte + 1).has_value();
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

void Assistant::askForHelpAt(long byte, const std::function<void(const QString&)>& done) {
  const long end = editor_.SendScintilla(Scintilla::SCI_WORDENDPOSITION, byte, 1L);
  const QString name = bytes(wordStart(byte), end);
  if (clangd_ == nullptr || name.isEmpty() || placeAt(end) != TermPlace::Code) return;
  const QList<Term>& terms = builtInTerms(TermPlace::Code);
  const auto builtIn = std::ranges::find(terms, name, &Term::name);
  const QString help = builtIn != terms.end() ? builtIn->help : QString();
  clangd_->hover(questionAt_(editor_.positionAt(wordStart(byte))),
                 [=](const Result<QString>& text) {
                   if (text && !text->isEmpty()) done((*text + '\n' + help).trimmed());
                 });
}

bool Assistant::knowsWordAtCaret() const {
  const long start = wordStart(caret());
  return known_.start == start && known_.before == lineBefore(start) &&
         QString(bytes(start, caret())).startsWith(known_.typed);
}

QStringList Assistant::completions() const {
  const std::optional<TermPlace> place = placeAt(caret());
  if (!place) return {};
  const long start = wordStart(caret());
  const QString typed = bytes(start, caret());
  // Each starts at a line, since half a comment would read as code.
  const auto lineStart = [&](long back) {
    return editor_.byteAt({editor_.positionAt(std::max(0L, start - back)).line});
  };
  QStringList words =
      knowsWordAtCaret() && known_.completions ? known_.completions->names : QStringList();
  const bool member = endsInMemberAccess(lineBefore(start));
  if (member && words.isEmpty())
    words = builtInMembersAtEndOf(bytes(lineStart(kFunctionBytes), start));
  // With nothing known of a member, a word of the file is as good a guess as any.
  if (!member || (words.isEmpty() && !typed.isEmpty())) {
    for (const Term& term : termsAt(*place)) words.append(term.name);
    const long from = lineStart(kNearby);
    const QByteArray nearby = place == TermPlace::Code ? bytes(from, caret() + kNearby / 4) : "";
    if (place == TermPlace::Code) words += QString(editor_.lexer()->keywords(1)).split(' ');
    for (const Token& token : tokenize(nearby, from)) {
      if (token.isIdentifier() && token.offset != start) words.append(token.bytes());
    }
  }
  words.removeIf([&](const QString& word) { return !word.startsWith(typed) || word == "<<<"; });
  // A library's insides come last, and a vector's members in their own order.
  std::ranges::sort(words, {}, [](const QString& word) {
    return std::pair(word.startsWith('_'), word == "w" ? QString("{") : word);
  });
  words.removeDuplicates();
  return words;
}

void Assistant::showList(Offer how) {
  const long start = wordStart(caret());
  const QStringList words = completions();
  editor_.SendScintilla(Scintilla::SCI_AUTOCCANCEL);
  // After a whole word, Return is meant for a new line.
  if (words.isEmpty() || (how == Offer::WhileTyping && words.contains(bytes(start, caret()))))
    return;
  // QScintilla crashes if the word lies on no screen, as in a window that is dragged half away.
  const auto coordinate = [&](unsigned message) {
    return static_cast<int>(editor_.SendScintilla(message, 0, start));
  };
  const QPoint place(coordinate(Scintilla::SCI_POINTXFROMPOSITION),
                     coordinate(Scintilla::SCI_POINTYFROMPOSITION));
  if (QGuiApplication::screenAt(editor_.viewport()->mapToGlobal(place)) == nullptr) return;
  editor_.SendScintilla(Scintilla::SCI_AUTOCSETSEPARATOR, ' ');
  editor_.SendScintilla(Scintilla::SCI_AUTOCSHOW, caret() - start,
                        words.join(' ').toUtf8().constData());
}

void Assistant::offer(Offer how) {
  showList(how);
  const bool answered = knowsWordAtCaret() && !(known_.completions && known_.completions->cut);
  if (clangd_ == nullptr || placeAt(caret()) != TermPlace::Code ||
      (answered && how == Offer::WhileTyping))
    return;
  const long start = wordStart(caret());
  if (!knowsWordAtCaret()) known_ = {start, lineBefore(start), bytes(start, caret())};
  clangd_->complete(questionAt_(editor_.caret()), [self = QPointer(this), how,
                                                   start](const Result<Completions>& found) {
    if (!self || self->known_.start != start) return;
    if (!found) {
      self->known_ = {};
      return;
    }
    const QStringList before = self->completions();
    self->known_.completions = *found;
    if (self->knowsWordAtCaret() && self->editor_.hasFocus() && self->completions() != before)
      self->showList(how);
  });
}

void Assistant::onTyped(int character) {
  const long start = wordStart(caret());
  const QString typed = bytes(start, caret());
  const QByteArray before = lineBefore(start);
  if (typed.isEmpty()) known_ = {};
  if (character == ')' || character == ';') askedCall_.reset();
  // A name that is being given has nothing to be completed to.
  const bool wanted = endsInMemberAccess(before) ||
                      (typed.size() >= kLettersBeforeOffer && before.simplified() != "#define");
  if (wanted && preferences().completeWhileTyping) {
    offer(Offer::WhileTyping);
  } else if (typed.isEmpty()) {
    editor_.SendScintilla(Scintilla::SCI_AUTOCCANCEL);
    if (QByteArrayView("(,< ").contains(static_cast<char>(character))) updateCallTip();
  }
}

void Assistant::showCallTip(long place, const QString& tip, SourceSpan argument) {
  if (std::exchange(callTip_, tip) != tip || !editor_.isCallTipActive()) {
    editor_.SendScintilla(Scintilla::SCI_CALLTIPSHOW,
                          std::max(editor_.byteAt({editor_.caret().line}), place),
                          tip.toUtf8().constData());
  }
  editor_.SendScintilla(Scintilla::SCI_CALLTIPSETHLT, argument.offset,
                        static_cast<long>(argument.end()));
}

void Assistant::askForOverloads(long place, int argument, const QString& help) {
  const std::pair call(place, argument);
  askedCall_ = call;
  clangd_->overloads(questionAt_(editor_.caret()), [self = QPointer(this), call, help,
                                                    line = editor_.caret().line](
                                                       const Result<QList<Overload>>& found) {
    constexpr qsizetype kMostOverloads = 6;
    if (!self || self->askedCall_ != call || !found || found->isEmpty() ||
        self->editor_.caret().line != line || self->caret() < call.first ||
        !self->editor_.hasFocus() || self->editor_.isListActive())
      return;
    QStringList lines;
    for (const Overload& overload : found->mid(0, kMostOverloads)) lines << overload.form;
    if (found->size() > kMostOverloads)
      lines << QString("and %1 more").arg(found->size() - kMostOverloads);
    const Overload& first = found->first();
    const qsizetype start = first.form.left(first.argumentStart).toUtf8().size();
    self->showCallTip(call.first, (lines << help).join('\n').trimmed(),
                      {start, first.form.left(first.argumentEnd).toUtf8().size() - start});
  });
}

void Assistant::updateCallTip() {
  const int line = editor_.caret().line;
  const std::optional<TermPlace> place = placeAt(caret());
  constexpr int kLinesOfACall = 8;
  const long start = editor_.byteAt({place == TermPlace::Code ? line - kLinesOfACall : line});
  QByteArray before = bytes(start, caret());
  if (place != TermPlace::Code) before.replace("//>", "   ");
  const std::optional<OpenCall> call = openCallAtEndOf(before);
  const long callPlace = start + (call ? call->offset : 0);
  if (call && editor_.isCallTipActive() && askedCall_ == std::pair(callPlace, call->argument))
    return;
  // The overloads that are shown stay until those for the next argument come.
  const bool sameCall = call && editor_.isCallTipActive() && askedCall_ &&
                        askedCall_->first == callPlace && clangd_->processId() != 0;
  askedCall_.reset();
  std::optional<Term> term = call ? find(call->name, caret()) : std::nullopt;
  if (!call && place == TermPlace::DirectiveExpression && !before.trimmed().contains(' '))
    term = find(before.trimmed(), start + before.lastIndexOf(before.trimmed()));
  if (term && !sameCall) {
    showCallTip(callPlace, (term->form + '\n' + term->help).trimmed(),
                call ? argumentIn(term->form.toUtf8(), call->argument) : SourceSpan());
  } else if (!sameCall) {
    editor_.SendScintilla(Scintilla::SCI_CALLTIPCANCEL);
  }
  static const QStringList statements{"<<<", "if", "for", "while", "switch", "return", "sizeof"};
  // clang declares the warp's intrinsics itself, and names their parameters wrongly.
  const bool intrinsic = term && term->name.startsWith("__") && term->name.endsWith("_sync");
  if (clangd_ != nullptr && call && place == TermPlace::Code && !intrinsic &&
      !statements.contains(call->name))
    askForOverloads(callPlace, call->argument, term ? term->help : QString());
}

QString Assistant::callTip() const { return editor_.isCallTipActive() ? callTip_ : QString(); }

}  // namespace kernelpad::ui
