#include "core/source/preprocessor.h"

namespace kernelpad {
namespace {

/// "ifdef" for a token that starts "#ifdef", and else empty.
std::string_view hashWordAt(Tokens tokens, size_t at) {
  const bool starts = tokens[at].preprocessor && tokens[at].firstOnLine && at + 1 < tokens.size();
  return starts && !tokens[at + 1].firstOnLine ? tokens[at + 1].text : std::string_view();
}

bool startsIfZero(Tokens tokens, size_t at) {
  return hashWordAt(tokens, at) == "if" && at + 2 < tokens.size() && tokens[at + 2].text == "0" &&
         (at + 3 == tokens.size() || tokens[at + 3].firstOnLine ||
          tokens[at + 3].kind == Token::Kind::Comment);
}

/// The index of the # that ends the branch which `from` lies in, or the size.
size_t endOfBranch(Tokens tokens, size_t from) {
  int depth = 0;
  for (size_t at = from; at < tokens.size(); ++at) {
    const std::string_view word = hashWordAt(tokens, at);
    if (word.starts_with("if")) ++depth;
    if (word == "endif" && depth-- == 0) return at;
    if (word.starts_with("el") && depth == 0) return at;
  }
  return tokens.size();
}

}  // namespace

std::vector<Token> liveTokens(Tokens tokens) {
  std::vector<Token> live;
  live.reserve(tokens.size());
  for (size_t at = 0; at < tokens.size(); ++at) {
    live.push_back(tokens[at]);
    if (!startsIfZero(tokens, at)) continue;
    live.insert(live.end(), {tokens[at + 1], tokens[at + 2]});
    at = endOfBranch(tokens, at + 3) - 1;
  }
  return live;
}

std::vector<Token> codeTokens(Tokens tokens) {
  std::vector<Token> code = liveTokens(tokens);
  std::vector<int> depthAtIf;
  int depth = 0;
  size_t kept = 0;
  for (size_t at = 0; at < code.size(); ++at) {
    const std::string_view word = hashWordAt(code, at);
    if (word.starts_with("if")) {
      depthAtIf.push_back(depth);
    } else if (word == "endif" && !depthAtIf.empty()) {
      depthAtIf.pop_back();
    } else if (word.starts_with("el") && !depthAtIf.empty() && depth != depthAtIf.back()) {
      at = endOfBranch(code, at + 1) - 1;
    } else if (!code[at].preprocessor && code[at].kind != Token::Kind::Comment) {
      depth += static_cast<int>(code[at].opens()) - static_cast<int>(code[at].closes());
      code[kept++] = code[at];
    }
  }
  code.resize(kept);
  return code;
}

Tokens macroBody(Tokens define) {
  const Tokens rest = define.subspan(3);
  if (rest.empty() || rest[0].text != "(" || rest[0].offset != define[2].end()) return rest;
  return rest.subspan(std::min(closingBracket(rest, 0) + 1, rest.size()));
}

void addLinked(NameSet& names, const NameLinks& links) {
  std::vector<std::string_view> pending(names.begin(), names.end());
  while (!pending.empty()) {
    auto [link, end] = links.equal_range(pending.back());
    pending.pop_back();
    for (; link != end; ++link) {
      if (names.insert(link->second).second) pending.push_back(link->second);
    }
  }
}

void MacroTable::add(const std::vector<Token>& hashLine) {
  if (hashLine.size() < 3 || hashLine[1].text != "define") return;
  Definition& definition = definitions_[hashLine[2].text];
  const Tokens body = macroBody(hashLine);
  definition.takesArguments |= body.size() + 3 < hashLine.size();
  definition.body.insert(definition.body.end(), body.begin(), body.end());
}

void MacroTable::findDeviceMacros() {
  NameLinks users;
  for (const auto& [name, definition] : definitions_) {
    for (const Token& token : definition.body) {
      if (token.isIdentifier()) users.emplace(token.text, name);
    }
  }
  addLinked(deviceMarks_, users);
}

const MacroTable::Definition* MacroTable::find(std::string_view name) const {
  const auto found = definitions_.find(name);
  return found == definitions_.end() ? nullptr : &found->second;
}

}  // namespace kernelpad
