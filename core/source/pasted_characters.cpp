#include "core/source/pasted_characters.h"

#include <QStringDecoder>

#include "core/source/preprocessor.h"

namespace kernelpad {
namespace {

struct Lookalike {
  QStringView characters;
  const char* name;
  /// Null where Unicode's own compatibility form is the plain one.
  const char* plain;
};

constexpr Lookalike kLookalikes[] = {
    {u"\u00A0\u202F\u2007", "non-breaking space", " "},
    {u"\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200A\u205F\u3000\u2028\u2029",
     "typographic space", " "},
    {u"\u200B\u200C\u200D\u200E\u200F\u2060\uFEFF", "zero-width space", ""},
    {u"\u00AD", "soft hyphen", ""},
    {u"\u201C\u201D\u201E\u201F\u2033", "curly quote", "\""},
    {u"\u2018\u2019\u201A\u201B\u2032", "curly quote", "'"},
    {u"\u2010\u2011\u2012\u2013\u2212", "dash", "-"},
    {u"\u2014\u2015", "long dash", "--"},
    {u"\uFB00\uFB01\uFB02\uFB03\uFB04", "ligature", nullptr},
    {u"\u2026", "ellipsis", "..."},
    {u"\u00D7\u2217", "multiplication sign", "*"},
    {u"\u2264", "comparison sign", "<="},
    {u"\u2265", "comparison sign", ">="},
    {u"\u2260", "comparison sign", "!="},
    {u"\u00AB", "angle quote", "<<"},
    {u"\u00BB", "angle quote", ">>"},
    {u"\u22D8", "angle quote", "<<<"},
    {u"\u22D9", "angle quote", ">>>"},
    {u"\u02C6\u2227", "raised caret", "^"},
    {u"\u037E\uFF01\uFF08\uFF09\uFF0C\uFF1A\uFF1B\uFF1C\uFF1D\uFF1E\uFF1F\uFF3B\uFF3D\uFF5B\uFF5D",
     "full-width punctuation", nullptr},
};

class Finder {
 public:
  explicit Finder(const SourceFile& file) : file_(file) {}

  void search(Tokens tokens, bool inDirective = false) {
    bool inMessage = false;
    for (size_t at = 0; at < tokens.size(); ++at) {
      const Token& token = tokens[at];
      if (token.firstOnLine) {
        inMessage = token.preprocessor && at + 1 < tokens.size() &&
                    tokens[at + 1].isAnyOf({"error", "warning", "pragma"});
      }
      if (!inDirective && token.text.starts_with("//>") && !token.text.starts_with("//>>") &&
          token.firstOnLine) {
        const QByteArray line = token.bytes().mid(3);
        search(tokenize(line, token.offset + 3), true);
      } else if (!inMessage && (token.isUnclosed() || token.isIdentifier() ||
                                token.kind == Token::Kind::Number)) {
        searchWord(token);
      }
    }
  }

  std::optional<Diagnostic> diagnostic() {
    if (!first_) return std::nullopt;
    names_.removeDuplicates();
    first_->message =
        QString("pasted characters that C++ does not take: %1").arg(names_.join(", "));
    if (first_->fix.size() > 1) first_->message += QString(" (%1 in all)").arg(first_->fix.size());
    first_->hint = "Slides and PDFs put these in. Replace them with plain ones.";
    return first_;
  }

 private:
  void searchWord(const Token& token) {
    if (std::ranges::all_of(token.text, [](char c) { return (c & 0x80) == 0; })) return;
    Diagnostic place = file_.diagnostic({token.offset, 1}, {});
    // QString::fromUtf8() would drop a byte-order mark at the start of the word.
    QStringDecoder decoder(QStringDecoder::Utf8, QStringDecoder::Flag::ConvertInitialBom);
    const QString word = decoder(token.bytes());
    for (const QChar character : word) {
      const auto* found = std::ranges::find_if(
          kLookalikes, [&](const Lookalike& each) { return each.characters.contains(character); });
      if (found != std::end(kLookalikes)) {
        if (!first_) first_ = place;
        const QString plain = found->plain != nullptr
                                  ? found->plain
                                  : QString(character).normalized(QString::NormalizationForm_KC);
        first_->fix.append({*place.line, *place.column, 1, plain});
        names_.append(
            QString("%1 (U+%2)")
                .arg(found->name,
                     QString::number(character.unicode(), 16).toUpper().rightJustified(4, '0')));
      }
      if (character == '\n') {
        // A backslash carries a word or a literal on to the next line.
        ++*place.line;
        place.column = 1;
      } else if (!character.isHighSurrogate()) {
        ++*place.column;
      }
    }
  }

  const SourceFile& file_;
  std::optional<Diagnostic> first_;
  QStringList names_;
};

}  // namespace

std::optional<Diagnostic> findPastedCharacters(const SourceFile& file) {
  Finder finder(file);
  finder.search(liveTokens(file.tokens()));
  return finder.diagnostic();
}

}  // namespace kernelpad
