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

/// The index of the name in a declaration such as "const float* a", or the size.
size_t declaredName(Tokens tokens) {
  // "float (*rows)[4]" and "int (*f)(int)" have the name inside their first parentheses.
  size_t end = findOutsideBrackets(tokens, "(");
  const bool nested = end + 1 < tokens.size() && tokens[end + 1].text == "*";
  end = nested ? closingBracket(tokens, end) : findOutsideBrackets(tokens, "[");
  if (end < 2) return tokens.size();
  const Token& last = tokens[end - 1];
  const bool named = last.isIdentifier() && !isQualifier(last) && !isTypeKeyword(last) &&
                     tokens[end - 2].text != ":" &&
                     !std::ranges::all_of(tokens.first(end - 1), isQualifier);
  return named ? end - 1 : tokens.size();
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
  kernel.nameSpan = {head[name].offset, kernel.name.size()};
  kernel.parameterList = spell(list);
  kernel.parameters = scanParameters(list);
  kernel.redeclares = head[name - 1].text == ":";
  scanTemplateHead(head.first(name), kernel);
  return kernel;
}

}  // namespace

QList<ScannedParameter> scanParameters(Tokens list) {
  QList<ScannedParameter> parameters;
  if (list.size() == 1 && list[0].text == "void") return parameters;
  for (const Tokens whole : splitAtCommas(list, true)) {
    const Tokens tokens = whole.first(findOutsideBrackets(whole, "="));
    const size_t name = declaredName(tokens);
    ScannedParameter parameter{{}, spell(tokens.first(name))};
    if (name < tokens.size()) {
      parameter.name = tokens[name].bytes();
      parameter.pack = parameter.type.endsWith("...");
      parameter.type += spell(tokens.subspan(name + 1));
    }
    if (tokens.size() < whole.size())
      parameter.defaultValue = spell(whole.subspan(tokens.size() + 1));
    parameters.append(parameter);
  }
  return parameters;
}

QList<ScannedKernel> scanKernels(const SourceFile& file) {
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
    if (token.text == "{" && global) {
      std::optional<ScannedKernel> kernel = scanHead(tokens.subspan(start, at - start));
      at = closingBracket(tokens, at);
      if (kernel && at < tokens.size() && scope.size() <= kLongestScope) {
        kernel->body = {token.offset, tokens[at].end() - token.offset};
        kernel->scope = scope;
        kernels.append(*kernel);
      }
    } else if (token.text == "{") {
      outerLengths.append(scope.size());
      scope += scopeOpenedBy(tokens.subspan(start, at - start));
    } else if (token.text == "}" && !outerLengths.isEmpty()) {
      scope.truncate(outerLengths.takeLast());
    }
    if (token.text == ";" || token.text == "{" || token.text == "}") {
      start = at + 1;
      global = false;
    }
  }
  return kernels;
}

}  // namespace kernelpad
