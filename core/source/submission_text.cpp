#include "core/source/submission_text.h"

#include <QRegularExpression>

#include <set>

#include "core/source/experiment.h"
#include "core/source/pasted_characters.h"
#include "core/source/preprocessor.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

bool isConditional(const Token& word) {
  return word.isAnyOf({"if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif"});
}

/// Those that shape code. The others can silence the warnings that the second pass rests on.
bool isKeptPragma(Tokens line) {
  return line.size() > 2 && line[2].isAnyOf({"unroll", "once", "pack", "push_macro", "pop_macro",
                                             "nv_exec_check_disable", "hd_warning_disable"});
}

/// The line ends that are taken out follow the joined line.
QByteArray withLinesJoined(QByteArray text) {
  const auto isControl = [](char c) { return c >= 0 && (c < ' ' || c == 0x7F) && c != '\n'; };
  std::ranges::replace_if(text, isControl, ' ');
  QByteArray joined;
  qsizetype owed = 0;
  for (QByteArray line : text.split('\n')) {
    while (line.endsWith(' ')) line.chop(1);
    ++owed;
    joined +=
        line.endsWith('\\') ? line.chopped(1) : line + QByteArray(std::exchange(owed, 0), '\n');
  }
  return joined + QByteArray(owed, '\n');
}

/// A comment's line ends do not end a # line, so there they follow it.
QByteArray withCommentsBlanked(const QByteArray& text) {
  QByteArray plain;
  qsizetype copied = 0;
  qsizetype owed = 0;
  const auto copyUpTo = [&](qsizetype end) {
    QByteArray piece = text.mid(copied, end - copied);
    if (const qsizetype lineEnd = piece.indexOf('\n'); lineEnd >= 0)
      piece.insert(lineEnd, std::exchange(owed, 0), '\n');
    plain += piece;
  };
  for (const Token& token : tokenize(text)) {
    if (token.kind != Token::Kind::Comment) continue;
    copyUpTo(token.offset);
    const qsizetype lineEnds = std::ranges::count(token.text, '\n');
    plain += ' ' + QByteArray(token.preprocessor ? 0 : lineEnds, '\n');
    owed += token.preprocessor ? lineEnds : 0;
    copied = token.end();
  }
  copyUpTo(text.size());
  return plain + QByteArray(owed, '\n');
}

struct HeaderName {
  QString name;
  bool quoted = false;
};

std::optional<HeaderName> headerNameIn(Tokens tokens) {
  static const QRegularExpression form(R"re(^(?:"([^"]+)"|<([^>]+)>))re");
  const QRegularExpressionMatch match = form.match(spell(tokens));
  if (!match.hasMatch()) return std::nullopt;
  return HeaderName{match.captured(match.lastCapturedIndex()).replace('\\', '/'),
                    match.hasCaptured(1)};
}

class HashLineRewriter {
 public:
  HashLineRewriter(const SourceFile& file, const IncludeRules& rules)
      : file_(file), rules_(rules) {}

  tl::expected<QByteArray, Diagnostic> rewrite() {
    std::set<qsizetype> live;
    for (const std::vector<Token>& line : preprocessorLines(liveTokens(file_.tokens())))
      live.insert(line[0].offset);
    for (const std::vector<Token>& line : preprocessorLines(file_.tokens())) {
      if (line.size() < 2) continue;
      const Token& word = line[1];
      if (isConditional(word)) continue;
      if (!live.contains(line[0].offset) || word.text == "line" ||
          word.kind == Token::Kind::Number || (word.text == "pragma" && !isKeptPragma(line))) {
        replace(line, {});
      } else if (word.text == "include") {
        KERNELPAD_TRY(rewriteInclude(line));
      }
    }
    answerHasInclude();
    dropPragmaOperators();
    return spliced(file_.text(), splices_);
  }

 private:
  void replace(Tokens tokens, const QByteArray& words) {
    const SourceSpan span = spanOf(tokens);
    splices_[span.offset] = {span.length, words + QByteArray(file_.textOf(span).count('\n'), '\n')};
  }

  tl::expected<void, Diagnostic> rewriteInclude(Tokens line) {
    const std::optional<HeaderName> header = headerNameIn(line.subspan(2));
    if (!header) {
      const SourceFile alone(file_.name(), QByteArray(file_.lineAt(line[0].offset) - 1, '\n') +
                                               file_.textOf(spanOf(line)));
      if (const std::optional<Diagnostic> pasted = findPastedCharacters(alone))
        return tl::unexpected(*pasted);
    }
    const tl::expected<QByteArray, QString> name =
        header ? rules_.resolve(header->name, header->quoted)
               : tl::unexpected(QString("A submission may not name a header by a macro."));
    if (!name) return tl::unexpected(file_.diagnostic(spanOf(line), name.error()));
    replace(line, "#include " + *name);
    return {};
  }

  /// NVRTC takes it anywhere, and not only in an #if.
  void answerHasInclude() {
    const Tokens tokens = file_.tokens();
    for (size_t at = 0; at + 1 < tokens.size(); ++at) {
      if (tokens[at].text != "__has_include") continue;
      if (tokens[at + 1].text != "(") {
        // It is asked whether it is defined.
        replace(tokens.subspan(at, 1), "__cplusplus");
        continue;
      }
      const size_t end = closingBracket(tokens, at + 1);
      const std::optional<HeaderName> header = headerNameIn(tokens.subspan(at + 2, end - at - 2));
      if (end == tokens.size() || !header) return;
      replace(tokens.subspan(at, end + 1 - at),
              rules_.finds(header->name, header->quoted) ? "1" : "0");
      at = end;
    }
  }

  void dropPragmaOperators() {
    const Tokens tokens = file_.tokens();
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].text != "_Pragma") continue;
      const bool called = at + 2 < tokens.size() && tokens[at + 1].text == "(";
      if (called && tokens[at + 2].text.starts_with("\"unroll")) continue;
      const size_t end = called ? std::min(closingBracket(tokens, at + 1), tokens.size() - 1) : at;
      replace(tokens.subspan(at, end + 1 - at), " ");
      at = end;
    }
  }

  const SourceFile& file_;
  const IncludeRules& rules_;
  Splices splices_;
};

bool isAdmitted(const QString& directive, const QByteArray& headerPrefix) {
  static const QRegularExpression numbered(R"re(^include "(.*?)\d+" *$)re");
  const QByteArray text = '#' + directive.toLatin1();
  const std::vector<Token> line = tokenize(text);
  return line.size() < 2 || isConditional(line[1]) ||
         line[1].isAnyOf({"define", "undef", "error", "warning"}) ||
         (line[1].text == "pragma" && isKeptPragma(line)) ||
         numbered.match(directive).captured(1) == headerPrefix;
}

/// It is read by itself, as if no string or comment could span two lines. Empty if it may pass.
QString objectionTo(const QString& line, const QByteArray& headerPrefix) {
  // A splice or a trigraph, and a # that a comment or a digraph hides.
  static const QRegularExpression disguise(
      R"((?:\\|\?\?/) *$|(?:^|\*/)[^!-~]*(?:%:|\?\?=)|\*/[^!-~]*#)");
  static const QRegularExpression hash(R"(^[^!-~]*# *(.*))");
  // CUDA's headers have macros for it, in capitals.
  static const QRegularExpression probe("(?i)_has_(?:include|embed)");
  if (line.contains(disguise) || !isAdmitted(hash.match(line).captured(1), headerPrefix))
    return "A submission may not use this form of # line or of backslash.";
  if (line.contains(probe)) return "A submission may not ask for a file in this way.";
  return {};
}

/// Whether ## could make the word of two or more of these.
bool canBePasted(const QString& word, const QSet<QString>& pieces) {
  QList<bool> reached(word.size() + 1);
  reached[0] = true;
  for (qsizetype from = 0; from < word.size(); ++from) {
    for (qsizetype length = 1; reached[from] && from + length <= word.size(); ++length)
      reached[from + length] |= length < word.size() && pieces.contains(word.mid(from, length));
  }
  return reached.last();
}

}  // namespace

tl::expected<QByteArray, Diagnostic> plainSubmissionText(const QString& name, const QString& text,
                                                         const IncludeRules& rules) {
  const SourceFile file(name, withCommentsBlanked(withLinesJoined(bytesToCompile(text))));
  return HashLineRewriter(file, rules).rewrite();
}

std::optional<Diagnostic> findStrayDirective(const QList<SourceFile>& files,
                                             const QByteArray& headerPrefix) {
  static const QRegularExpression word(R"(\w+)");
  // The operator, or one of the macros for it in CUDA's headers.
  static const QRegularExpression pasting(R"(##|%:|\?\?=|CAT|PASTE|GLUE|JOIN)");
  QSet<QString> words;
  bool pastes = false;
  for (const SourceFile& file : files) {
    int number = 0;
    for (const QString& line : QString::fromLatin1(file.text()).split('\n')) {
      ++number;
      if (const QString objection = objectionTo(line, headerPrefix); !objection.isEmpty())
        return Diagnostic{.message = objection, .file = file.name(), .line = number};
      for (const QRegularExpressionMatch& match : word.globalMatch(line)) words << match.captured();
      pastes |= line.contains(pasting);
    }
  }
  for (const QString name : {"__has_include", "__has_embed", "_CCCL_HAS_INCLUDE", "_Pragma"}) {
    if (pastes && canBePasted(name, words))
      return Diagnostic{.message = "A submission may not have names that spell " + name + '.'};
  }
  return std::nullopt;
}

}  // namespace kernelpad
