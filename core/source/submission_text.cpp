#include "core/source/submission_text.h"

#include <QRegularExpression>

#include <map>
#include <set>

#include "core/source/experiment.h"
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
  return plain;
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
      if (isConditional(word)) {
        answerHasInclude(line);
      } else if (!live.contains(line[0].offset) || word.text == "line" ||
                 word.kind == Token::Kind::Number ||
                 (word.text == "pragma" && !isKeptPragma(line))) {
        replace(line, {});
      } else if (word.text == "include") {
        KERNELPAD_TRY(rewriteInclude(line));
      }
    }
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
    const tl::expected<QByteArray, QString> name =
        header ? rules_.resolve(header->name, header->quoted)
               : tl::unexpected(QString("A submission may not name a header by a macro."));
    if (!name) return tl::unexpected(file_.diagnostic(spanOf(line), name.error()));
    replace(line, "#include " + *name);
    return {};
  }

  void answerHasInclude(Tokens line) {
    for (size_t at = 0; at + 2 < line.size(); ++at) {
      if (line[at].text != "__has_include" || line[at + 1].text != "(") continue;
      const size_t end = closingBracket(line, at + 1);
      const std::optional<HeaderName> header = headerNameIn(line.subspan(at + 2, end - at - 2));
      if (end == line.size() || !header) return;
      replace(line.subspan(at, end + 1 - at),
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

/// Reads every line by itself, as if no string or comment could span two.
class DirectiveCheck {
 public:
  explicit DirectiveCheck(const QByteArray& headerPrefix)
      : ownHeader_("^include \"" + QRegularExpression::escape(headerPrefix) + R"(\d+" *$)") {}

  std::optional<Diagnostic> read(const SourceFile& file) {
    // A splice or a trigraph, and a # that a comment or a digraph hides.
    static const QRegularExpression disguise(
        R"((?:\\|\?\?/) *$|(?:^|\*/)[^!-~]*(?:%:|\?\?=)|\*/[^!-~]*#)");
    static const QRegularExpression hash(R"(^[^!-~]*# *(.*))");
    int number = 0;
    for (const QByteArray& bytes : file.text().split('\n')) {
      const Diagnostic place{.file = file.name(), .line = ++number};
      const QString line = QString::fromLatin1(bytes);
      const QString directive = hash.match(line).captured(1);
      if (line.contains(disguise) || !admits(directive, place))
        return refusal(place, "A submission may not use this form of # line or of backslash.");
    }
    return std::nullopt;
  }

  /// A macro could paste the word __has_include together, or call one of CUDA's macros that has it.
  std::optional<Diagnostic> checkConditions() const {
    std::set<QByteArray> seen;
    for (const auto& [place, condition] : conditions_) {
      if (!isPlain(condition, seen))
        return refusal(
            place, "In a submission, an #if may not use a macro that takes arguments or has ##.");
    }
    return std::nullopt;
  }

 private:
  static Diagnostic refusal(Diagnostic place, const QString& message) {
    place.message = message;
    return place;
  }

  bool admits(const QString& directive, const Diagnostic& place) {
    const QByteArray text = '#' + directive.toLatin1();
    const std::vector<Token> line = tokenize(text);
    if (line.size() < 2) return true;
    if (line[1].isAnyOf({"if", "elif"})) conditions_.append({place, text.mid(line[1].end())});
    if (line[1].text == "define" && line.size() > 2) {
      if (!line[2].isIdentifier()) return false;
      macros_.emplace(line[2].bytes(), text.mid(line[2].end()));
    }
    return isConditional(line[1]) || line[1].isAnyOf({"define", "undef", "error", "warning"}) ||
           (line[1].text == "pragma" && isKeptPragma(line)) || directive.contains(ownHeader_);
  }

  bool isPlain(const QByteArray& condition, std::set<QByteArray>& seen) const {
    static const QRegularExpression asked(R"(\bdefined *(?:\( *\w+ *\)|\w+))");
    static const QRegularExpression hazard(
        R"(#|%:|\?\?|/\*|\\|__has_(?:include|embed)|(?<![\w$])(?!(?:and|or|not)\b *\()[\w$\x80-\xFF]+[^!-~]*\()");
    QByteArrayList waiting{condition};
    while (!waiting.isEmpty()) {
      const QByteArray text = QString::fromLatin1(waiting.takeLast()).remove(asked).toLatin1();
      if (QString::fromLatin1(text).contains(hazard)) return false;
      for (const Token& token : tokenize(text)) {
        if (!seen.insert(token.bytes()).second) continue;
        const auto [first, end] = macros_.equal_range(token.bytes());
        for (auto macro = first; macro != end; ++macro) waiting.append(macro->second);
      }
    }
    return true;
  }

  QRegularExpression ownHeader_;
  QList<std::pair<Diagnostic, QByteArray>> conditions_;
  /// What follows each one's name.
  std::multimap<QByteArray, QByteArray> macros_;
};

}  // namespace

tl::expected<QByteArray, Diagnostic> plainSubmissionText(const QString& name, const QString& text,
                                                         const IncludeRules& rules) {
  const SourceFile file(name, withCommentsBlanked(withLinesJoined(bytesToCompile(text))));
  return HashLineRewriter(file, rules).rewrite();
}

std::optional<Diagnostic> findStrayDirective(const QList<SourceFile>& files,
                                             const QByteArray& headerPrefix) {
  DirectiveCheck check(headerPrefix);
  for (const SourceFile& file : files) {
    if (const std::optional<Diagnostic> stray = check.read(file)) return stray;
  }
  return check.checkConditions();
}

}  // namespace kernelpad
