#include "core/source/macro_listing.h"

#include <set>

namespace kernelpad {
namespace {

/// Quoting a bracket that has no partner would not compile.
bool pairsItsBrackets(Tokens body) {
  int depth = 0;
  for (const Token& token : body) {
    depth += static_cast<int>(token.text == "(") - static_cast<int>(token.text == ")");
    if (depth < 0) return false;
  }
  return depth == 0;
}

/// The compiler's own names are left alone. #ifdef refuses the words for operators, and may refuse
/// other letters than ASCII's.
bool canBeAskedFor(const Token& name) {
  const auto isPlain = [](uchar letter) { return letter < 128 && letter != '$'; };
  return !name.text.starts_with("__") && std::ranges::all_of(name.text, isPlain) &&
         !name.isAnyOf({"and", "and_eq", "bitand", "bitor", "compl", "defined", "not", "not_eq",
                        "or", "or_eq", "xor", "xor_eq"});
}

/// Whether what stands beside the macro could take a part of it, as in `2 * SUM` for `a + b`.
bool comesApart(const WatchExpression& expression, const QByteArray& text) {
  using enum WatchExpression::Kind;
  const std::vector<Token> tokens = tokenize(text);
  if (tokens[0].text == "(" && closingBracket(tokens, 0) + 1 == tokens.size()) return false;
  return expression.kind == Binary || expression.kind == Choice ||
         (expression.kind == Unary && tokens[0].isAnyOf({"*", "&"}));
}

Result<WatchExpression> meaningOfMacro(const QByteArray& line) {
  const QString name = QString::fromUtf8(line).section(' ', 0, 0);
  if (!line.contains(' '))
    return usageProblem(
        QString("The debugger cannot tell what the macro %1 stands for here. Write its value.")
            .arg(name));
  const QByteArray text = line.mid(line.indexOf(' ') + 1).trimmed();
  Result<WatchExpression> expression = parseWatchExpression(QString::fromUtf8(text));
  if (!expression)
    return usageProblem(
        QString("The macro %1 stands for nothing that the debugger can work out.").arg(name));
  if (comesApart(*expression, text))
    return usageProblem(
        QString("The macro %1 stands for %2, with no brackets around it. Write that in its place.")
            .arg(name, QString::fromUtf8(text)));
  return expression;
}

}  // namespace

QByteArray macroListingCode(const SourceSet& set) {
  NameLinks uses;
  NameLinks users;
  NameSet named;
  NameSet defined;
  // Those that may not be the same at the end of the file as where they are used.
  NameSet unsure{"__LINE__", "__COUNTER__", "_Pragma"};
  for (const Source& source : set.sources()) {
    for (const Token& token : source.code) {
      if (token.isIdentifier()) named.insert(token.text);
    }
    for (const std::vector<Token>& line : source.hashLines) {
      if (line.size() < 3 || !line[1].isAnyOf({"define", "undef"})) continue;
      const std::string_view name = line[2].text;
      const Tokens body = macroBody(line);
      if (line[1].text == "undef" || !defined.insert(name).second || !pairsItsBrackets(body))
        unsure.insert(name);
      for (const Token& token : body) {
        if (!token.isIdentifier()) continue;
        uses.emplace(name, token.text);
        users.emplace(token.text, name);
      }
    }
  }
  addLinked(named, uses);
  addLinked(unsure, users);

  QByteArray code =
      "\n\n#define __kernelpad_quoted(...) #__VA_ARGS__\n"
      "#define __kernelpad_expanded(...) __kernelpad_quoted(__VA_ARGS__)\n"
      "static __device__ __attribute__((__used__)) char " +
      bytesOf(kMacroListingName) + "[] = \"\\n\"\n";
  // In order, since a build is kept under its text.
  for (const std::string_view view : std::set(named.begin(), named.end())) {
    const MacroTable::Definition* own = set.macros().find(view);
    if (!canBeAskedFor({.text = view}) || (own != nullptr && own->takesArguments)) continue;
    const QByteArray name = bytesOf(view);
    if (unsure.contains(view)) {
      code += '"' + name + "\\n\"\n";
    } else {
      code += "#ifdef " + name + "\n\"" + name + " \" __kernelpad_expanded(" + name +
              ") \"\\n\"\n#endif\n";
    }
  }
  return code + ";\n";
}

ListedMacros readMacroListing(const QByteArray& text) {
  ListedMacros macros;
  for (const QByteArray& line : text.split('\n')) {
    if (!line.isEmpty())
      macros.emplace(line.split(' ').first().toStdString(), meaningOfMacro(line));
  }
  return macros;
}

}  // namespace kernelpad
