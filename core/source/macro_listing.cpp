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
        QString("The debugger cannot tell what %1 stands for here. Write its value.").arg(name));
  const QByteArray text = line.mid(line.indexOf(' ') + 1).trimmed();
  Result<WatchExpression> expression = parseWatchExpression(QString::fromUtf8(text));
  // The parser would take the angle brackets of a cast for comparisons.
  if (!expression || text.contains("_cast")) return usageProblem(cannotWorkOutMacro(name));
  if (comesApart(*expression, text))
    return usageProblem(
        QString("The macro %1 stands for %2, with no brackets around it. Write that in its place.")
            .arg(name, QString::fromUtf8(text)));
  return expression;
}

/// Reads the sources in the preprocessor's order, with every branch of each #if.
class MacroSurvey {
 public:
  explicit MacroSurvey(const SourceSet& set) : set_(set) {
    read(0);
    addLinked(named, uses_);
    addLinked(unsure, users_);
  }

  /// By the code, or by a macro that it names.
  NameSet named;
  /// Those that may not mean the same at the end of the file as where they are used.
  NameSet unsure{"__LINE__", "__COUNTER__", "_Pragma"};

 private:
  /// An #if that is open.
  struct Condition {
    /// Of an #ifndef, and until its first branch ends.
    std::string_view lacking;
    NameSet definedInBranch;
    NameSet definedInEarlierBranches;
  };

  void read(size_t index) {
    if (!visited_.insert(index).second) return;
    const Source& source = set_.sources()[index];
    auto token = source.code.begin();
    const auto readCodeBefore = [&](qsizetype offset) {
      for (; token != source.code.end() && token->offset < offset; ++token) {
        if (token->isIdentifier()) named.insert(token->text);
      }
    };
    auto include = source.includes.begin();
    for (const std::vector<Token>& line : source.hashLines) {
      readCodeBefore(line[0].offset);
      if (include != source.includes.end() && include->span.contains(line[0].offset)) {
        if (include->kind == Include::Kind::Local) read(include->source);
        ++include;
      } else if (line.size() > 1) {
        readHashLine(line);
      }
    }
    readCodeBefore(source.file.text().size());
  }

  void readHashLine(Tokens line) {
    const std::string_view word = line[1].text;
    const std::string_view name = line.size() > 2 ? line[2].text : std::string_view();
    if (word == "define" && !name.empty()) define(name, macroBody(line));
    if (word == "undef") unsure.insert(name);
    if (word.starts_with("if")) open_.push_back({word == "ifndef" ? name : std::string_view()});
    if (open_.empty() || !(word.starts_with("el") || word == "endif")) return;
    Condition ended = std::move(open_.back());
    open_.pop_back();
    for (const std::string_view own : ended.definedInBranch) defined_.erase(own);
    ended.definedInEarlierBranches.merge(ended.definedInBranch);
    if (word != "endif") {
      open_.push_back({.definedInEarlierBranches = std::move(ended.definedInEarlierBranches)});
      return;
    }
    for (const std::string_view own : ended.definedInEarlierBranches) noteDefined(own);
  }

  void define(std::string_view name, Tokens body) {
    const bool isDefault = !open_.empty() && open_.back().lacking == name;
    if (named.contains(name) || (defined_.contains(name) && !isDefault) || !pairsItsBrackets(body))
      unsure.insert(name);
    noteDefined(name);
    for (const Token& token : body) {
      if (!token.isIdentifier()) continue;
      uses_.emplace(name, token.text);
      users_.emplace(token.text, name);
    }
  }

  void noteDefined(std::string_view name) {
    if (defined_.insert(name).second && !open_.empty()) open_.back().definedInBranch.insert(name);
  }

  const SourceSet& set_;
  std::set<size_t> visited_;
  std::vector<Condition> open_;
  /// By a line that may have been compiled along with the present one.
  NameSet defined_;
  NameLinks uses_;
  NameLinks users_;
};

}  // namespace

QByteArray macroListingCode(const SourceSet& set) {
  const MacroSurvey survey(set);
  QByteArray code =
      "\n\n#define __kernelpad_quoted(...) #__VA_ARGS__\n"
      "#define __kernelpad_expanded(...) __kernelpad_quoted(__VA_ARGS__)\n"
      "static __device__ __attribute__((__used__)) char " +
      bytesOf(kMacroListingName) + "[] = \"\\n\"\n";
  // In order, since a build is kept under its text.
  for (const std::string_view view : std::set(survey.named.begin(), survey.named.end())) {
    const MacroTable::Definition* own = set.macros().find(view);
    if (!canBeAskedFor({.text = view}) || (own != nullptr && own->takesArguments)) continue;
    const QByteArray name = bytesOf(view);
    if (survey.unsure.contains(view)) {
      code += '"' + name + "\\n\"\n";
    } else {
      code += "#ifdef " + name + "\n\"" + name + " \" __kernelpad_expanded(" + name +
              ") \"\\n\"\n#endif\n";
    }
  }
  return code + ";\n";
}

QString cannotWorkOutMacro(const QString& name) {
  return QString("The macro %1 stands for nothing that the debugger can work out here.").arg(name);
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
