#include "core/source/kernel_scanner.h"

#include <algorithm>

#include "core/source/preprocessor.h"

namespace kernelpad {
namespace {

/// Each kernel has a copy of its scope, so a file of many namespaces would need the square of its
/// size.
constexpr qsizetype kLongestScope = 1000;

bool isQualifier(const Token& token) {
  return token.isAnyOf(
      {"const", "volatile", "struct", "enum", "__restrict__", "__restrict", "__grid_constant__"});
}

bool isTypeKeyword(const Token& token) {
  return token.isAnyOf({"void", "bool", "char", "short", "int", "long", "float", "double", "auto",
                        "signed", "unsigned", "typename", "class"});
}

/// The first of these tokens that is no part of a type's own brackets or an attribute, or the size.
size_t findAfterType(Tokens tokens, std::initializer_list<std::string_view> texts) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view next = at + 1 < tokens.size() ? tokens[at + 1].text : "";
    if (tokens[at].isAnyOf({"decltype", "typeof", "__typeof__"}) && next == "(") {
      at = closingBracket(tokens, at + 1);
    } else if (tokens[at].isAnyOf(texts) && (tokens[at].text != "[" || next != "[")) {
      return at;
    } else if (tokens[at].opens()) {
      at = closingBracket(tokens, at);
    } else if (tokens[at].text == "<" && matchingAngle(tokens, at) < tokens.size()) {
      at = matchingAngle(tokens, at);
    }
  }
  return tokens.size();
}

/// An operator among a template's arguments, as in "If<N < 4, int>", is taken for a bracket.
bool hasPairedAngles(Tokens tokens) {
  return findAfterType(tokens, {">"}) == tokens.size() &&
         std::ranges::none_of(tokens, [&](const Token& token) {
           return token.text == "<" &&
                  matchingAngle(tokens, static_cast<size_t>(&token - tokens.data())) ==
                      tokens.size();
         });
}

/// Of a declaration such as "const float* a", without its default value.
ScannedParameter scanDeclaration(Tokens tokens) {
  // "float (*rows)[4]" and "int (*f)(int)" have the name inside their first parentheses.
  size_t end = findAfterType(tokens, {"(", "["});
  if (end + 1 < tokens.size() && tokens[end].text == "(" && tokens[end + 1].text == "*")
    end = closingBracket(tokens, end);
  const bool named = end >= 2 && tokens[end - 1].isIdentifier() && !isQualifier(tokens[end - 1]) &&
                     !isTypeKeyword(tokens[end - 1]) && tokens[end - 2].text != ":" &&
                     !std::ranges::all_of(tokens.first(end - 1), isQualifier);
  ScannedParameter parameter{named ? tokens[end - 1].bytes() : QByteArray(),
                             spell(tokens.first(named ? end - 1 : end))};
  parameter.pack = parameter.type.endsWith("...");
  if (named || (hasPairedAngles(tokens) && (end == tokens.size() || tokens[end].text != "(")))
    parameter.namePlace = parameter.type.size();
  parameter.type = named ? parameter.type + spell(tokens.subspan(end)) : spell(tokens);
  return parameter;
}

void scanTemplateHead(Tokens head, ScannedKernel& kernel) {
  const size_t start = findOutsideBrackets(head, "template");
  const size_t end = matchingAngle(head, start + 1, 1);
  if (end >= head.size() || end < start + 2) return;
  kernel.templateHead = spell(head.subspan(start, end + 1 - start));
  kernel.templateParameters = scanParameters(head.subspan(start + 2, end - start - 2));
  kernel.redeclares = kernel.redeclares || kernel.templateParameters.isEmpty();
}

QByteArray scopeOpenedBy(Tokens head) {
  const size_t word = findOutsideBrackets(head, "namespace");
  return word + 1 < head.size() ? spell(head.subspan(word + 1)) + "::" : QByteArray();
}

/// `head` runs from the start of the declaration to just before the body.
std::optional<ScannedKernel> scanHead(Tokens head) {
  // Attributes such as __launch_bounds__(...) come before the name, so the last list is the one.
  size_t open = head.size();
  for (size_t at = findOutsideBrackets(head, "("); at < head.size();
       at = findOutsideBrackets(head, "(", closingBracket(head, at) + 1)) {
    open = at;
  }
  if (open == 0 || open == head.size()) return std::nullopt;
  size_t name = open - 1;
  if (head[name].text == ">") name = matchingAngle(head, name, -1) - 1;
  if (name == 0 || name >= open || !head[name].isIdentifier()) return std::nullopt;

  const Tokens list = head.subspan(open + 1, closingBracket(head, open) - open - 1);
  ScannedKernel kernel;
  kernel.name = head[name].bytes();
  kernel.start = head[0].offset;
  kernel.nameSpan = {head[name].offset, kernel.name.size()};

  kernel.parameters = scanParameters(list);
  kernel.redeclares = head[name - 1].text == ":";
  scanTemplateHead(head.first(name), kernel);
  return kernel;
}

/// Those whose heads end in `ending`: "{" for definitions, and ";" for prototypes.
QList<ScannedKernel> scanHeads(const SourceFile& file, std::string_view ending) {
  const std::vector<Token> code = codeTokens(file.tokens());
  const Tokens tokens(code);

  QList<ScannedKernel> kernels;
  QByteArray scope;
  QList<qsizetype> outerLengths;  // of the scope, at each open brace
  size_t start = 0;
  bool global = false;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    global = global || token.text == "__global__";
    if (token.text == "(") at = closingBracket(tokens, at);
    if (token.isAnyOf({"{", ";"}) && global) {
      std::optional<ScannedKernel> kernel;
      if (token.text == ending) kernel = scanHead(tokens.subspan(start, at - start));
      if (token.opens()) at = closingBracket(tokens, at);
      if (kernel && at < tokens.size() && scope.size() <= kLongestScope) {
        if (token.opens()) kernel->body = {token.offset, tokens[at].end() - token.offset};
        kernel->scope = scope;
        kernels.append(*kernel);
      }
    } else if (token.text == "{") {
      outerLengths.append(scope.size());
      scope += scopeOpenedBy(tokens.subspan(start, at - start));
    } else if (token.text == "}" && !outerLengths.isEmpty()) {
      scope.truncate(outerLengths.takeLast());
    }
    if (token.isAnyOf({";", "{", "}"})) {
      start = at + 1;
      global = false;
    }
  }
  return kernels;
}

}  // namespace

QList<ScannedParameter> scanParameters(Tokens list) {
  QList<ScannedParameter> parameters;
  if (list.size() == 1 && list[0].text == "void") return parameters;
  for (const Tokens whole : splitAtCommas(list, true)) {
    const Tokens tokens = whole.first(findAfterType(whole, {"="}));
    ScannedParameter parameter = scanDeclaration(tokens);
    if (tokens.size() < whole.size())
      parameter.defaultValue = spell(whole.subspan(tokens.size() + 1));
    parameters.append(parameter);
  }
  return parameters;
}

QList<ScannedKernel> scanKernels(const SourceFile& file) { return scanHeads(file, "{"); }

QList<ScannedKernel> scanKernelPrototypes(const SourceFile& file) { return scanHeads(file, ";"); }

}  // namespace kernelpad
