#include "core/source/watch_expression.h"

#include <QRegularExpression>

#include "core/source/lexer.h"

namespace kernelpad {
namespace {

struct BadWatch {
  QString message;
};

/// The higher, the tighter it binds. 0 for what is no binary operator.
int precedenceOfWatchOperator(const QString& text) {
  static const QList<QStringList> levels = {
      {"||"},       {"&&"},     {"|"},          {"^"}, {"&"}, {"==", "!="}, {"<", "<=", ">", ">="},
      {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
  for (int level = 0; level < levels.size(); ++level)
    if (levels[level].contains(text)) return level + 1;
  return 0;
}

class WatchParser {
  using Kind = WatchExpression::Kind;

 public:
  explicit WatchParser(const QString& text) {
    static const QRegularExpression token(
        R"(0[xXbB][\w']*|\.?\d(?:[eE][-+]|[\w.'])*|[A-Za-z_]\w*|->|::|\+\+|--|<<|>>|&&|\|\||[-+*/<>=!]=|\S)");
    for (const QRegularExpressionMatch& match : token.globalMatch(text))
      tokens_ << match.captured();
  }

  WatchExpression whole() {
    if (tokens_.isEmpty()) throw BadWatch{"Write an expression, such as: row == 3 && col == 0"};
    WatchExpression expression = choice();
    if (at_ < tokens_.size()) fail("an operator");
    return expression;
  }

 private:
  QString next() const { return tokens_.value(at_); }

  bool accept(const char* text) {
    if (next() != text) return false;
    ++at_;
    return true;
  }

  void expect(const char* text) {
    if (!accept(text)) fail(QString("\"%1\"").arg(text));
  }

  [[noreturn]] void fail(const QString& wanted) const {
    if (next() == "=") throw BadWatch{"To compare two values, write == and not =."};
    if (QStringList{"++", "--", "+=", "-=", "*=", "/="}.contains(next()))
      throw BadWatch{QString("The debugger cannot change a value, as %1 would.").arg(next())};
    if (next().isEmpty()) throw BadWatch{QString("It ends where %1 should come.").arg(wanted)};
    throw BadWatch{QString("\"%1\" stands where %2 should come.").arg(next(), wanted)};
  }

  std::string name() {
    const QString text = next();
    if (text.isEmpty() || text[0].unicode() > 127 || !(text[0].isLetter() || text[0] == '_'))
      fail("a name");
    ++at_;
    return text.toStdString();
  }

  WatchExpression choice() {
    WatchExpression test = binary(1);
    if (!accept("?")) return test;
    WatchExpression first = choice();
    expect(":");
    return {.kind = Kind::Choice, .operands = {std::move(test), std::move(first), choice()}};
  }

  WatchExpression binary(int least) {
    WatchExpression left = unary();
    for (int level = 0; (level = precedenceOfWatchOperator(next())) >= least;) {
      WatchExpression both{Kind::Binary, tokens_[at_++].toStdString()};
      both.operands.push_back(std::move(left));
      both.operands.push_back(binary(level + 1));
      left = std::move(both);
    }
    return left;
  }

  /// Takes "(unsigned int)" or the like, and gives its type. Empty if no cast stands here.
  std::string cast() {
    static const QStringList known = {"unsigned", "int",    "long", "size_t",
                                      "float",    "double", "bool"};
    qsizetype end = at_ + 1;
    while (known.contains(tokens_.value(end))) ++end;
    if (next() != "(" || end == at_ + 1 || tokens_.value(end) != ")") return {};
    const QStringList words = tokens_.mid(at_ + 1, end - at_ - 1);
    at_ = end + 1;
    for (const char* whole : {"float", "double", "bool"})
      if (words.contains(whole)) return whole;
    const bool size = words.contains("size_t");
    return integerType(size || words.contains("unsigned"), size || words.contains("long"));
  }

  static std::string integerType(bool isUnsigned, bool isLong) {
    return std::string(isUnsigned ? "unsigned " : "") + (isLong ? "long" : "int");
  }

  WatchExpression unary() {
    if (std::string type = cast(); !type.empty())
      return {.kind = Kind::Cast, .text = std::move(type), .operands = {unary()}};
    for (const char* sign : {"-", "+", "!", "~", "*", "&"})
      if (accept(sign)) return {.kind = Kind::Unary, .text = sign, .operands = {unary()}};
    for (WatchExpression value = primary();;) {
      WatchExpression part{Kind::Member};
      if (accept(".") || accept("->")) {
        part.text = name();
      } else if (accept("[")) {
        part = {.kind = Kind::Index, .operands = {choice()}};
        expect("]");
      } else {
        return value;
      }
      part.operands.insert(part.operands.begin(), std::move(value));
      value = std::move(part);
    }
  }

  WatchExpression primary() {
    static const QRegularExpression numeric(R"(^\.?\d)");
    if (accept("(")) {
      WatchExpression inner = choice();
      expect(")");
      return inner;
    }
    if (next().contains(numeric)) return number(tokens_[at_++]);
    if (next() == "true" || next() == "false")
      return {Kind::Integer, "bool", tokens_[at_++] == "true" ? 1U : 0U};
    if (accept("nullptr") || accept("NULL")) return {Kind::Integer, "long"};
    if (next().isEmpty() || !(next()[0].isLetter() || next()[0] == '_')) fail("a name or a number");
    WatchExpression named{Kind::Name, name()};
    while (accept("::")) named.text = name();
    if (accept("@")) {
      named.integer = next().toUInt();
      if (named.integer == 0) fail("the number of a line");
      ++at_;
    } else if (accept("(")) {
      named.kind = Kind::Call;
      do {
        named.operands.push_back(choice());
      } while (accept(","));
      expect(")");
    }
    return named;
  }

  static WatchExpression number(const QString& written) {
    static const QRegularExpression whole(R"(^(0x[\da-f]+|0b[01]+|\d+)(u?l{0,2}|l{1,2}u)$)");
    static const QRegularExpression real(R"(^(?=.*[.e])([\d.]+(?:e[-+]?\d+)?)(f?)$)");
    const QString text = written.toLower().remove('\'');
    bool valid = false;
    if (const QRegularExpressionMatch match = whole.match(text); match.hasMatch()) {
      const QString digits = match.captured(1);
      const quint64 value = digits.startsWith("0b") ? digits.mid(2).toULongLong(&valid, 2)
                                                    : digits.toULongLong(&valid, 0);
      // As in C, only a decimal number that is too large for an int skips unsigned.
      const bool marked = match.captured(2).contains('u');
      const bool skips = !marked && !digits.startsWith('0');
      const bool isLong = match.captured(2).contains('l') || value > (skips ? INT_MAX : UINT_MAX);
      const bool isUnsigned = marked || value > (isLong ? quint64{LLONG_MAX} : quint64{INT_MAX});
      if (valid) return {Kind::Integer, integerType(isUnsigned, isLong), value};
    } else if (const QRegularExpressionMatch parts = real.match(text); parts.hasMatch()) {
      const double value = parts.captured(1).toDouble(&valid);
      if (valid) return {Kind::Real, parts.capturedLength(2) > 0 ? "float" : "double", 0, value};
    }
    throw BadWatch{QString("\"%1\" is not a number.").arg(written)};
  }

  QStringList tokens_;
  qsizetype at_ = 0;
};

/// The first token of the chain of members and subscripts that leads to the name at `last`.
size_t startOfMemberChain(Tokens tokens, size_t last) {
  for (size_t first = last;;) {
    size_t before = first;
    if (before >= 2 && tokens[before - 1].text == ".") {
      before -= 2;
    } else if (before >= 3 && tokens[before - 1].text == ">" && tokens[before - 2].text == "-") {
      before -= 3;
    } else {
      return first;
    }
    for (int depth = 0; before > 0 && (depth > 0 || tokens[before].text == "]"); --before)
      depth += (tokens[before].text == "]" ? 1 : 0) - (tokens[before].text == "[" ? 1 : 0);
    // A member of what a call returns must not pass for a variable of the same name.
    if (!tokens[before].isIdentifier()) return tokens.size();
    first = before;
  }
}

}  // namespace

Result<WatchExpression> parseWatchExpression(const QString& text) try {
  // This also bounds how deep it can nest.
  if (text.size() > kLongestWatchExpression)
    return usageProblem(
        QString("An expression may have at most %1 characters.").arg(kLongestWatchExpression));
  return WatchParser(text).whole();
} catch (const BadWatch& bad) {
  return usageProblem(bad.message);
}

QString watchExpressionAt(const QString& line, qsizetype column) {
  const QByteArray text = line.toUtf8();
  const qsizetype byte = line.left(column).toUtf8().size();
  const std::vector<Token> tokens = tokenize(text);
  const auto found =
      std::ranges::find_if(tokens, [byte](const Token& token) { return token.end() > byte; });
  if (found == tokens.end() || found->offset > byte || !found->isIdentifier()) return {};
  size_t last = found - tokens.begin();
  const size_t first = startOfMemberChain(tokens, last);
  if (first == tokens.size()) return {};
  // In a declaration the brackets hold sizes.
  const bool declares = first > 0 && tokens[first - 1].isIdentifier() &&
                        !tokens[first - 1].isAnyOf({"return", "else", "do"});
  while (!declares && last + 1 < tokens.size() && tokens[last + 1].text == "[" &&
         closingBracket(tokens, last + 1) < tokens.size())
    last = closingBracket(tokens, last + 1);
  return QString::fromUtf8(
      text.mid(tokens[first].offset, tokens[last].end() - tokens[first].offset));
}

}  // namespace kernelpad
