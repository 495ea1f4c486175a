#include "core/source/declarations.h"

namespace kernelpad {
namespace {

using Kind = Declaration::Kind;

constexpr size_t kNone = SIZE_MAX;
constexpr int kDeepestClass = 32;

bool isClassKey(const Token& token) { return token.isAnyOf({"struct", "class", "union", "enum"}); }

/// The brackets after such a word are not a function's.
bool takesBrackets(const Token& token) {
  return token.isAnyOf({"__attribute__", "__declspec", "__align__", "__builtin_align__", "alignas",
                        "__launch_bounds__", "__cluster_dims__", "__maxnreg__", "decltype",
                        "noexcept", "requires", "sizeof", "typeof", "__typeof__", "explicit"});
}

/// For each opening bracket, the index of its closing one. A bracket that is never closed ends
/// with the brace around it, and such a brace ends at the next "}" that starts a line.
std::vector<size_t> matchBrackets(Tokens code) {
  std::vector<size_t> partners(code.size(), kNone);
  std::vector<size_t> open;
  for (size_t at = 0; at < code.size(); ++at) {
    if (code[at].opens()) open.push_back(at);
    if (!code[at].closes()) continue;
    const bool brace = code[at].text == "}";
    for (; brace && !open.empty() && code[open.back()].text != "{"; open.pop_back())
      partners[open.back()] = at - 1;
    if (open.empty() || (code[open.back()].text == "{") != brace) continue;
    partners[open.back()] = at;
    open.pop_back();
  }
  size_t marginBrace = code.size() - 1;
  for (size_t at = code.size(); at-- > 0;) {
    const Token& token = code[at];
    if (token.opens() && partners[at] == kNone) partners[at] = token.text == "{" ? marginBrace : at;
    if (token.text == "}" && token.offset > 0 && *(token.text.data() - 1) == '\n') marginBrace = at;
  }
  return partners;
}

/// A function that only lacks its __global__ or __device__ is an error to show.
bool looksLikeDeviceCode(Tokens body) {
  if (mentions(body, {"__global__"})) return true;
  if (mentions(body, {"__device__"})) return false;
  for (size_t at = 1; at < body.size(); ++at) {
    if (body[at].isAnyOf({"__syncthreads", "__shared__"})) return true;
    // A kernel's copy for the host may have a variable of this name.
    if (body[at].text == "threadIdx") return at + 1 < body.size() && body[at + 1].text == ".";
  }
  return false;
}

/// As in __gloabl__ or _Device_. Taking that for host code would hide the mistake.
bool isMisspeltMark(const Token& token) {
  if (!token.text.starts_with('_') || token.text.size() > 12) return false;
  const QByteArray letters = token.bytes().toLower().replace('_', "");
  return std::ranges::is_permutation(letters, std::string_view("global")) ||
         std::ranges::is_permutation(letters, std::string_view("device"));
}

/// No declaration starts so: it is the rest of a function that a "}" ended too soon.
bool isStatement(Tokens tokens) {
  return tokens[0].isAnyOf({"if", "for", "while", "return", "__syncthreads"}) ||
         (tokens.size() > 1 && tokens[0].isIdentifier() && tokens[1].isAnyOf({"[", "=", "+"}) &&
          !tokens[0].isAnyOf({"auto", "operator", "using"}) &&
          tokens[std::min<size_t>(2, tokens.size() - 1)].text != "[");
}

/// A class may have device methods beside members that only its host methods use.
bool holdsHostObject(Tokens member) {
  return mentions(member, {"std", "thrust"}) &&
         mentions(member, {"vector", "string", "shared_ptr", "unique_ptr", "map", "unordered_map",
                           "set", "list", "deque", "function", "mutex", "thread", "mt19937",
                           "ofstream", "ifstream", "device_vector", "host_vector"});
}

/// As a macro does that registers a function: it writes a class, and then an object of the host's.
bool endsInStaticObject(Tokens macro) {
  const Tokens last = macro.subspan(findOutsideBrackets(macro, "static"));
  return isClassKey(macro[0]) && !last.empty() && !mentions(last, {"const", "constexpr", "(", "{"});
}

/// What stands outside a declaration's brackets.
struct Shape {
  Declaration declaration;
  NameSet words;
  bool marked = false;
  bool assigned = false;
  bool inInitialiserList = false;
  /// The last "*" has no "const" after it.
  bool plainPointer = false;
  int angles = 0;
  size_t classKey = kNone;
  size_t classBody = kNone;

  bool has(std::string_view word) const { return words.contains(word); }
};

class Splitter {
 public:
  Splitter(Tokens code, const MacroTable& macros)
      : code_(code), macros_(macros), partners_(matchBrackets(code)) {}

  Outline split() {
    outline_.declarations = splitScope(0, code_.size(), 0);
    return std::move(outline_);
  }

 private:
  std::string_view textAt(size_t at) const { return at < code_.size() ? code_[at].text : ""; }
  Tokens between(size_t first, size_t end) const {
    return code_.subspan(first, std::clamp(end, first, code_.size()) - first);
  }

  /// `classDepth` is 0 in a namespace.
  std::vector<Declaration> splitScope(size_t at, size_t end, int classDepth) {
    std::vector<Declaration> declarations;
    while (at < end) {
      if (const size_t skipped = skipStructure(at); skipped > at) {
        at = skipped;
        continue;
      }
      std::optional<Declaration> declaration = macroStatement(at);
      declarations.push_back(declaration ? *declaration : readDeclaration(at, end, classDepth));
      if (at < spaceEnd_) declarations.back().space = space_;
      at += declarations.back().tokens.size();
    }
    return declarations;
  }

  /// Passes what belongs to no declaration, and so is never set aside.
  size_t skipStructure(size_t at) {
    const Token& token = code_[at];
    if (token.closes() || token.text == ";") return at + 1;
    if (token.isAnyOf({"public", "private", "protected"}) && textAt(at + 1) == ":") return at + 2;
    if (token.text == "extern" && textAt(at + 2) == "{") return at + 3;
    size_t next = at + (token.text == "inline" ? 1 : 0);
    if (textAt(next) != "namespace") return at;
    for (++next; next < code_.size() && (code_[next].isIdentifier() || code_[next].text == ":");
         ++next)
      outline_.namespaces.insert(code_[next].text);
    if (textAt(next) != "{") return at;
    if (at >= spaceEnd_ && token.text == "namespace" && code_[at + 1].isIdentifier() &&
        macros_.find(textAt(at + 1)) == nullptr) {
      space_ = textAt(at + 1);
      spaceEnd_ = partners_[next];
    }
    return next + 1;
  }

  /// A macro that expands to whole declarations needs no semicolon.
  std::optional<Declaration> macroStatement(size_t at) const {
    const MacroTable::Definition* macro = macros_.find(code_[at].text);
    if (macro == nullptr || macro->body.empty()) return std::nullopt;
    const size_t end =
        macro->takesArguments && textAt(at + 1) == "(" ? partners_[at + 1] + 1 : at + 1;
    const Tokens body = macro->body;
    if (!body.back().isAnyOf({";", "{", "}"}) && textAt(end) != ";") return std::nullopt;
    const size_t first = body[0].text == "template" ? matchingAngle(body, 1) + 1 : 0;
    // Without a linkage, "extern" starts a variable or the instantiation of a template.
    const bool instantiates = body.size() > 1 && body[0].text == "extern" &&
                              body[1].kind != Token::Kind::Literal && mentions(body, {"("});
    const bool neutral =
        first < body.size() && !instantiates && !endsInStaticObject(body) &&
        (isClassKey(body[first]) || body[first].isAnyOf({"typedef", "using", "namespace", "const",
                                                         "constexpr", "extern", "}"}));
    const bool kept =
        neutral || macros_.marksDevice(code_[at].text) || !mentions(body, {"(", "=", "{"});
    return Declaration{kept ? Kind::Device : Kind::HostFunction, between(at, end)};
  }

  Declaration readDeclaration(size_t start, size_t end, int classDepth) {
    Shape shape;
    size_t at = start;
    while (textAt(at) == "template" && textAt(at + 1) == "<") {
      const size_t close = matchingAngle(code_.first(end), at + 1);
      if (close == end) break;
      shape.declaration.templateParameters = between(at + 2, close);
      at = close + 1;
    }
    for (; at < end && code_[at].text != "}" && code_[at].text != ";"; ++at) {
      if (!code_[at].opens()) {
        at = readWord(at, start, shape);
        continue;
      }
      const bool last = readBrackets(at, start, shape);
      at = partners_[at];
      if (last) break;
    }
    const bool ownsLast = at < end && (code_[at].text != "}" || !shape.declaration.body.empty());
    shape.declaration.tokens =
        between(start, std::max(start + 1, std::min(ownsLast ? at + 1 : at, end)));
    if (shape.classBody != kNone && classDepth < kDeepestClass) readClass(shape, classDepth);
    shape.declaration.kind = kindOf(shape, classDepth > 0);
    return std::move(shape.declaration);
  }

  /// Returns the index of the last token that it read.
  size_t readWord(size_t at, size_t start, Shape& shape) const {
    const Token& token = code_[at];
    Declaration& declaration = shape.declaration;
    if (token.text == "__global__" ||
        (at == start && isMisspeltMark(token) && macros_.find(token.text) == nullptr) ||
        (!shape.assigned && macros_.marksDevice(token.text))) {
      shape.marked = true;
      shape.words.insert(token.text);
    }
    if (token.text == "<" && shape.assigned) return endOfArguments(at);
    if (token.text == "<" && at > start) ++shape.angles;
    if (token.text == ">" && shape.angles > 0) --shape.angles;
    if (shape.angles > 0) return at;
    if (token.isAnyOf({"=", ","})) shape.assigned = token.text == "=";
    if (!shape.assigned || token.isAnyOf({"default", "delete"})) shape.words.insert(token.text);
    if (shape.assigned) return at;
    if (token.isAnyOf({"*", "const"})) shape.plainPointer = token.text == "*";
    if (token.text == ":" && declaration.parameters && textAt(at + 1) != ":" &&
        textAt(at - 1) != ":")
      shape.inInitialiserList = true;
    if (isClassKey(token) && shape.classKey == kNone) {
      shape.classKey = at;
      declaration.parameters.reset();  // those were a macro's
    } else if (token.text == "operator") {
      at += textAt(at + 1) == "(" ? 2 : 0;
      while (at + 1 < code_.size() && !code_[at + 1].isAnyOf({"(", ";", "{", "}"})) ++at;
      if (textAt(at + 1) == "(") declaration.parameters = between(at + 2, partners_[at + 1]);
    } else if (token.isIdentifier() && !declaration.parameters && declaresName(at, shape)) {
      declaration.names.push_back(token.text);
    }
    return at;
  }

  /// In an initialiser, the ">" of "f<A, B>()", whose comma starts no new variable. Otherwise `at`.
  size_t endOfArguments(size_t at) const {
    constexpr size_t kLongestArguments = 64;  // in tokens
    const Tokens rest = between(at, at + kLongestArguments);
    const size_t close = matchingAngle(rest, 0);
    const bool found = close < rest.size() && !mentions(rest.first(close), {";", "{", "}"});
    return found ? at + close : at;
  }

  bool declaresName(size_t at, const Shape& shape) const {
    if (at + 1 == code_.size() || takesBrackets(code_[at]) || isClassKey(code_[at])) return false;
    const Token& next = code_[at + 1];
    if (shape.classKey != kNone && shape.classBody == kNone) {
      if (shape.has(":")) return shape.has("typedef") && next.text == ";";
      if (next.isAnyOf({":", "<", "final"})) return true;
    }
    if (next.text == "<") return textAt(matchingAngle(code_, at + 1) + 1) == "(";
    if (next.text == "(") return textAt(at + 2) != "*" && textAt(at + 2) != "&";
    return next.isAnyOf({"=", ",", ";", "[", "{", "__attribute__"});
  }

  /// True if they are a function's body, which ends the declaration.
  bool readBrackets(size_t at, size_t start, Shape& shape) const {
    Declaration& declaration = shape.declaration;
    if (at == start) {
      if (code_[at].text == "{") declaration.body = between(at, partners_[at] + 1);
      return !declaration.body.empty();
    }
    if (shape.assigned && !shape.has("__global__")) return false;
    const Token& before = code_[at - 1];
    const Tokens inside = between(at + 1, partners_[at]);
    if (code_[at].text == "{") {
      if (declaration.parameters || shape.has("__global__")) {
        if (shape.inInitialiserList && (before.isIdentifier() || before.text == ">")) return false;
        declaration.body = between(at, partners_[at] + 1);
        return true;
      }
      if (shape.classKey != kNone && shape.classBody == kNone) shape.classBody = at;
    } else if (code_[at].text == "(" && shape.angles == 0 && !declaration.parameters &&
               !takesBrackets(before) && (at < 2 || at - 2 != shape.classKey)) {
      readParentheses(inside, shape);
    }
    return false;
  }

  static void readParentheses(Tokens inside, Shape& shape) {
    const bool declarator =
        !inside.empty() && inside[0].isAnyOf({"*", "&"}) && inside.back().isIdentifier();
    const bool initialiser =
        !inside.empty() && !inside[0].isIdentifier() && !inside[0].isAnyOf({":", "[", "."});
    if (declarator) {
      shape.declaration.names.push_back(inside.back().text);
      shape.assigned = true;  // what follows belongs to the pointer's type
    } else if (!initialiser) {
      shape.declaration.parameters = inside;
    }
  }

  bool isMacro(const Declaration& declaration) const {
    const std::string_view first = declaration.tokens[0].text;
    return macros_.find(first) != nullptr && !macros_.marksDevice(first);
  }

  void readClass(Shape& shape, int classDepth) {
    Declaration& declaration = shape.declaration;
    const size_t close = partners_[shape.classBody];
    if (code_[shape.classKey].text == "enum") {
      for (const Tokens value : splitAtCommas(between(shape.classBody + 1, close))) {
        if (!value.empty()) declaration.names.push_back(value[0].text);
      }
    } else {
      for (Declaration& member : splitScope(shape.classBody + 1, close, classDepth + 1)) {
        if (member.kind == Kind::Device && !isMacro(member)) shape.words.insert("__device__");
        declaration.hasUnmarkedFunction |= member.hasUnmarkedFunction;
        std::ranges::move(member.hostMembers, std::back_inserter(declaration.hostMembers));
        if (member.isHost()) declaration.hostMembers.push_back(std::move(member));
      }
    }
    const Tokens variables =
        between(close + 1, static_cast<size_t>(&declaration.tokens.back() - code_.data()));
    const bool hostVariables =
        classDepth == 0 && !variables.empty() && !takesBrackets(variables[0]) && !shape.marked &&
        !shape.has("typedef") && !shape.has("const") && !shape.has("constexpr");
    if (hostVariables)
      declaration.hostMembers.push_back(
          {.kind = Kind::HostVariable, .tokens = variables, .names = {variables.back().text}});
  }

  static Kind kindOf(Shape& shape, bool inClass) {
    Declaration& declaration = shape.declaration;
    const Tokens tokens = declaration.tokens;
    if (shape.marked || shape.has("__device__") || (!inClass && isStatement(tokens)))
      return Kind::Device;
    if (tokens[0].text == "static_assert") return Kind::Assertion;
    if (shape.has("using") && shape.has("namespace")) return Kind::UsingNamespace;
    if (tokens.size() > 1 && tokens[0].text == "template" && tokens[1].text != "<")
      return Kind::Instantiation;
    const auto any = [&](std::initializer_list<std::string_view> words) {
      return std::ranges::any_of(words, [&](std::string_view word) { return shape.has(word); });
    };
    if (any({"typedef", "using", "namespace", "concept"})) return Kind::Neutral;
    if (declaration.parameters) {
      if (looksLikeDeviceCode(declaration.body)) return Kind::Device;
      declaration.hasUnmarkedFunction =
          any({"constexpr", "consteval", "default", "delete"}) && !shape.has("__host__");
      return declaration.hasUnmarkedFunction ? Kind::Neutral : Kind::HostFunction;
    }
    const bool forward =
        shape.classKey != kNone && tokens.size() >= 3 && isClassKey(tokens[tokens.size() - 3]);
    if (shape.classBody != kNone || forward || any({"constexpr", "texture", "enum"}))
      return Kind::Neutral;
    if (inClass && !shape.has("static"))
      return holdsHostObject(tokens) ? Kind::HostVariable : Kind::Neutral;
    return shape.has("const") && !shape.plainPointer && !shape.has("extern") ? Kind::Neutral
                                                                             : Kind::HostVariable;
  }

  Tokens code_;
  const MacroTable& macros_;
  std::vector<size_t> partners_;
  Outline outline_;
  /// The last outermost namespace, and the index of its closing brace.
  std::string_view space_;
  size_t spaceEnd_ = 0;
};

}  // namespace

Outline splitDeclarations(Tokens code, const MacroTable& macros) {
  return Splitter(code, macros).split();
}

}  // namespace kernelpad
