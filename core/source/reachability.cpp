#include "core/source/reachability.h"

namespace kernelpad {
namespace {

using Kind = Declaration::Kind;

/// Within the function, these hide the file's names.
NameSet parameterNames(const Declaration& declaration) {
  NameSet names;
  if (declaration.body.empty()) return names;
  for (const Tokens parameter : splitAtCommas(declaration.parameters.value_or(Tokens()), true)) {
    if (parameter.size() > 1 && parameter.back().isIdentifier() && !mentions(parameter, {"="}) &&
        !parameter[parameter.size() - 2].isAnyOf({"const", "volatile", "struct", "enum", ":"}))
      names.insert(parameter.back().text);
  }
  return names;
}

bool isMember(Tokens tokens, size_t at) {
  return at >= 2 && ((tokens[at - 1].text == "." && tokens[at - 2].text != ".") ||
                     (tokens[at - 1].text == ">" && tokens[at - 2].text == "-"));
}

/// NVRTC does not give such a lambda the execution space of the function around it.
bool opensGenericLambda(Tokens tokens, size_t at) {
  constexpr size_t kLongestParameters = 256;  // in tokens
  if (at == 0 || tokens[at].text != "(" || tokens[at - 1].text != "]") return false;
  const Tokens rest = tokens.subspan(at, std::min(tokens.size() - at, kLongestParameters));
  return mentions(rest.first(closingBracket(rest, 0)), {"auto"});
}

/// "std" for the "max" of "std::max", and empty for that of "cuda::std::max".
std::string_view qualifierOf(Tokens tokens, size_t at) {
  if (at < 3 || tokens[at - 1].text != ":" || tokens[at - 2].text != ":") return {};
  return at >= 6 && tokens[at - 4].text == ":" && tokens[at - 6].text == "cuda"
             ? ""
             : tokens[at - 3].text;
}

}  // namespace

Reachability::Reachability(const SourceSet& set, const QByteArrayList& roots,
                           bool everythingIsDevice)
    : set_(set), everythingIsDevice_(everythingIsDevice) {
  for (const Source& source : set.sources()) index(source);
  for (const QByteArray& root : roots) use(tokenize(root));
  // A //> line's own launch is made from the host.
  launchesFromDevice_ = false;
  for (const size_t fragment : fragments_) use(set.sources()[fragment].code);
  const auto keepWhere = [&](const auto& wanted) {
    for (const Source& source : set.sources()) {
      for (const Declaration& declaration : source.outline.declarations) {
        if (wanted(declaration)) keep(declaration);
      }
    }
    spread();
  };
  keepWhere([this](const Declaration& declaration) {
    return declaration.kind == Kind::Device && !servesTheHost(declaration) &&
           !writesHostTypes(declaration);
  });
  keepWhere([this](const Declaration& declaration) { return isWanted(declaration); });
}

void Reachability::index(const Source& source) {
  namespaces_.insert(source.outline.namespaces.begin(), source.outline.namespaces.end());
  for (const Declaration& declaration : source.outline.declarations) {
    const bool borrowed =
        declaration.tokens[0].text == "using" && !mentions(declaration.tokens, {"="});
    if (declaration.kind == Kind::UsingNamespace) {
      for (const Token& token : declaration.tokens) entered_.insert(token.text);
    }
    if (writesHostTypes(declaration)) waiting_.emplace(declaration.space, &declaration);
    for (const std::string_view name : declaration.names) {
      byName_.emplace(name, &declaration);
      if (!borrowed && !declaration.isHost()) used_.declared.insert(name);
      if (declaration.kind == Kind::Device && declaration.parameters) deviceFunctions_.insert(name);
    }
  }
  for (const Include& include : source.includes) {
    if (include.kind == Include::Kind::Local &&
        source.declarationAt(include.span.offset) != nullptr)
      fragments_.insert(include.source);
  }
}

/// nvcc lets a __host__ __device__ function call a host function, until device code calls it.
bool Reachability::servesTheHost(const Declaration& function) const {
  if (function.names.empty() || function.body.empty() || !mentions(function.tokens, {"__host__"}))
    return false;
  return std::ranges::any_of(function.body, [this](const Token& token) {
    const auto [first, end] = byName_.equal_range(token.text);
    return first != end && std::all_of(first, end, [](const auto& named) {
             return named.second->kind == Kind::HostFunction;
           });
  });
}

/// A macro that writes types in a namespace does not show that device code uses that namespace.
bool Reachability::writesHostTypes(const Declaration& declaration) const {
  const MacroTable::Definition* macro = set_.macros().find(declaration.tokens[0].text);
  const auto marks = [this](const Token& token) { return set_.macros().marksDevice(token.text); };
  return declaration.kind == Kind::Device && !declaration.space.empty() && macro != nullptr &&
         !macro->body.empty() &&
         macro->body[0].isAnyOf({"template", "struct", "class", "typedef", "using"}) &&
         std::ranges::none_of(declaration.tokens, marks);
}

/// For the declarations that declare no name of their own, once the others are settled.
bool Reachability::isWanted(const Declaration& declaration) const {
  const auto isSetAside = [this](const Token& token) {
    const auto [first, end] = byName_.equal_range(token.text);
    return first != end && std::none_of(first, end, [this](const auto& named) {
             const Declaration& other = *named.second;
             return keeps(other) || (other.kind == Kind::Neutral && !other.parameters &&
                                     other.tokens[0].isAnyOf({"constexpr", "const", "static"}));
           });
  };
  switch (declaration.kind) {
    case Kind::Instantiation:
      return std::ranges::any_of(declaration.names, [this](std::string_view name) {
        return deviceFunctions_.contains(name);
      });
    case Kind::Assertion:
      return std::ranges::none_of(declaration.tokens.subspan(1), isSetAside);
    case Kind::UsingNamespace:
      return mentions(declaration.tokens, {"cuda", "nvcuda"}) ||
             (mentions(declaration.tokens, {"cute", "cutlass"}) &&
              !set_.libraryFolders().isEmpty()) ||
             (declaration.tokens.size() == 4 &&
              mentions(declaration.tokens, {"at", "c10", "torch"}) &&
              std::ranges::any_of(set_.included(Include::Kind::Host), isTorchHeader)) ||
             std::ranges::all_of(declaration.tokens.subspan(2), [&](const Token& token) {
               return !token.isIdentifier() || namespaces_.contains(token.text);
             });
    default:
      return false;
  }
}

void Reachability::keep(const Declaration& declaration) {
  if (!kept_.insert(&declaration).second) return;
  enter(declaration.space);
  hasUnmarkedFunction_ |= declaration.hasUnmarkedFunction;
  if (declaration.kind == Kind::UsingNamespace && declaration.tokens.size() == 4)
    used_.usesNamespaceStd |= declaration.tokens[2].text == "std";
  const Token* from = declaration.tokens.data();
  for (const Declaration& member : declaration.hostMembers) {
    if (everythingIsDevice_ || member.tokens.data() < from) continue;
    use({from, member.tokens.data()});
    from = member.tokens.data() + member.tokens.size();
  }
  const Token* end = declaration.tokens.data() + declaration.tokens.size();
  if (from < end) use({from, end}, parameterNames(declaration));
}

void Reachability::use(Tokens tokens, const NameSet& hidden) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    launchesFromDevice_ |= opensLaunch(tokens, at);
    hasUnmarkedFunction_ |= opensGenericLambda(tokens, at);
    designatesMembers_ |= at > 0 && tokens[at - 1].text == "{" && tokens[at].text == ".";
    if (!tokens[at].isIdentifier() || isMember(tokens, at)) continue;
    const std::string_view name = tokens[at].text;
    const std::string_view qualifier = qualifierOf(tokens, at);
    if (qualifier == "std") used_.ofStd.insert(name);
    if (qualifier == "thrust") used_.ofThrust.insert(name);
    if ((!hidden.contains(name) || !qualifier.empty()) && used_.all.insert(name).second)
      pending_.push_back(name);
  }
}

void Reachability::enter(std::string_view space) {
  if (!entered_.insert(space).second) return;
  for (auto [each, end] = waiting_.equal_range(space); each != end; ++each) keep(*each->second);
}

void Reachability::spread() {
  while (!pending_.empty()) {
    const std::string_view name = pending_.back();
    pending_.pop_back();
    enter(name);
    if (const MacroTable::Definition* macro = set_.macros().find(name)) {
      // The launch in a macro that writes a kernel is its host function's.
      const bool before = launchesFromDevice_;
      use(macro->body);
      if (mentions(macro->body, {"__global__"})) launchesFromDevice_ = before;
    }
    for (auto [named, end] = byName_.equal_range(name); named != end; ++named) {
      const Declaration& declaration = *named->second;
      if (declaration.kind == Kind::Neutral && !entered_.contains(declaration.space)) {
        waiting_.emplace(declaration.space, &declaration);
      } else if (declaration.kind == Kind::Neutral || declaration.kind == Kind::Device ||
                 (everythingIsDevice_ && declaration.isHost())) {
        keep(declaration);
      }
    }
  }
}

}  // namespace kernelpad
