#include "core/source/kernel_habits.h"

#include <QRegularExpression>

#include "core/source/host_code.h"

namespace kernelpad {
namespace {

bool follows(Tokens tokens, size_t at, std::initializer_list<std::string_view> texts) {
  return at + texts.size() <= tokens.size() &&
         std::ranges::equal(tokens.subspan(at, texts.size()), texts, {}, &Token::text);
}

}  // namespace

KernelHabits::KernelHabits(const SourceSet& set, KernelDefinition definition) : set_(set) {
  const Declaration* whole =
      definition.kernel == nullptr
          ? nullptr
          : definition.source->declarationAt(definition.kernel->nameSpan.offset);
  if (whole == nullptr) return;
  body_ = whole->body;
  if (!body_.empty()) head_ = {whole->tokens.data(), body_.data()};
  reached_.assign(body_.begin(), body_.end());
  std::unordered_multimap<std::string_view, Tokens> functions;
  for (const Source& source : set.sources()) {
    for (const Declaration& function : source.outline.declarations) {
      if (function.kind == Declaration::Kind::Device && !function.names.empty())
        functions.emplace(function.names.back(), function.body);
    }
  }
  NameSet seen;
  for (size_t at = 0; at < reached_.size(); ++at) {
    const std::string_view name = reached_[at].text;
    if (!reached_[at].isIdentifier() || !seen.insert(name).second) continue;
    if (const MacroTable::Definition* macro = set.macros().find(name))
      reached_.insert(reached_.end(), macro->body.begin(), macro->body.end());
    for (auto [named, end] = functions.equal_range(name); named != end; ++named)
      reached_.insert(reached_.end(), named->second.begin(), named->second.end());
  }
}

bool KernelHabits::uses(std::string_view word) const { return mentions(reached_, {word}); }

int KernelHabits::axesOf(std::string_view index) const {
  int axes =
      uses(index) || uses("this_grid") || (index == "threadIdx" && uses("thread_rank")) ? 1 : 0;
  for (size_t at = 0; at < reached_.size(); ++at) {
    if (follows(reached_, at, {index, ".", "y"})) axes = std::max(axes, 2);
    if (follows(reached_, at, {index, ".", "z"})) axes = 3;
  }
  return axes;
}

bool KernelHabits::reads(const QByteArray& pointer) const {
  for (size_t at = 1; at + 1 < body_.size(); ++at) {
    if (body_[at].text != viewOf(pointer)) continue;
    const bool sums = at > 2 && body_[at - (body_[at - 1].text == "&" ? 3 : 2)].text == "atomicAdd";
    const bool indexed = body_[at + 1].text == "[";
    const size_t next = indexed ? closingBracket(body_, at + 1) + 1 : at + 1;
    const bool assigned = follows(body_, next, {"="}) && !follows(body_, next, {"=", "="});
    if (!sums && !assigned) return true;
  }
  return false;
}

bool KernelHabits::multipliesBy(const QByteArray& name) const {
  for (size_t at = 0; at + 2 < body_.size(); ++at) {
    const Token& left = body_[at];
    const Token& right = body_[at + 2];
    if (body_[at + 1].text != "*" || left.kind == Token::Kind::Number ||
        right.kind == Token::Kind::Number)
      continue;
    if (left.text == viewOf(name) || right.text == viewOf(name)) return true;
  }
  return false;
}

bool KernelHabits::numbersThreadsAcrossBlocks() const {
  for (size_t at = 1; at + 4 < reached_.size(); ++at) {
    const bool before = reached_[at - 1].text == "*";
    const bool after = reached_[at + 3].text == "*";
    if (reached_[at].text == "blockDim" && (before || after)) return true;
    if (reached_[at].text != "blockIdx" || (!before && !after) || at < 2) continue;
    const Token& factor = reached_[after ? at + 4 : at - 2];
    if (factor.kind == Token::Kind::Number || isConstant(factor)) return true;
  }
  return !uses("blockIdx");
}

QByteArray KernelHabits::boundAlong(std::string_view axis) const {
  std::string_view assigned;
  std::string_view index;
  for (size_t at = 0; at + 3 < body_.size(); ++at) {
    if (body_[at + 1].text == "=") assigned = body_[at].text;
    if (index.empty() && follows(body_, at, {"blockIdx", ".", axis})) index = assigned;
    if (follows(body_, at, {index, "<"})) return body_[at + 2].bytes();
    if (follows(body_, at, {index, ">", "="})) return body_[at + 3].bytes();
  }
  return {};
}

int KernelHabits::elementsPerIndex() const {
  int most = 1;
  for (size_t at = 1; at + 1 < body_.size(); ++at) {
    if (!body_[at].isAnyOf({"2", "3", "4"}) ||
        (body_[at - 1].text != "*" && body_[at + 1].text != "*"))
      continue;
    most = std::max(most, body_[at].bytes().toInt());
  }
  return most;
}

bool KernelHabits::isConstant(const Token& token) const {
  if (const MacroTable::Definition* macro = set_.macros().find(token.text))
    return !macro->takesArguments;
  return std::ranges::any_of(set_.sources(), [&](const Source& source) {
    return std::ranges::any_of(source.outline.declarations, [&](const Declaration& declaration) {
      return declaration.kind == Declaration::Kind::Neutral && !declaration.parameters &&
             std::ranges::count(declaration.names, token.text) > 0;
    });
  });
}

QByteArray KernelHabits::constantBound() const {
  for (size_t at = 0; at + 6 < body_.size(); ++at) {
    if (!body_[at].isAnyOf({"if", "while"}) || !body_[at + 3].isAnyOf({"<", ">"})) continue;
    const Token& bound = body_[at + (body_[at + 4].text == "=" ? 5 : 4)];
    return bound.isIdentifier() && isConstant(bound) ? bound.bytes() : QByteArray();
  }
  return {};
}

QByteArrayList KernelHabits::tileSizes() const {
  for (size_t at = 1; at < body_.size(); ++at) {
    if (body_[at].text != "__shared__") continue;
    const Tokens declaration = body_.first(findOutsideBrackets(body_, ";", at));
    QByteArrayList sizes;
    for (size_t open = findOutsideBrackets(declaration, "[", at);
         follows(declaration, open, {"["}) && open + 2 < declaration.size();
         open = closingBracket(declaration, open) + 1) {
      // What is added to a size is padding or a halo.
      const Token& size = declaration[open + 1];
      if (declaration[open + 2].isAnyOf({"]", "+"}) &&
          (size.kind == Token::Kind::Number || isConstant(size)))
        sizes.prepend(size.bytes());
    }
    if (sizes.size() == axesOf("threadIdx")) return sizes;
  }
  return {};
}

bool KernelHabits::hasDynamicShared() const {
  for (size_t at = 0; at < reached_.size(); ++at) {
    if (follows(reached_, at, {"extern", "__shared__"}) ||
        follows(reached_, at, {"__shared__", "extern"}))
      return true;
  }
  // Templates reach it through a class, since the array can have only one type.
  return std::ranges::any_of(set_.sources(), [&](const Source& source) {
    return std::ranges::any_of(source.outline.declarations, [&](const Declaration& type) {
      return !type.parameters && !type.names.empty() && uses(type.names[0]) &&
             mentions(type.tokens, {"__shared__"});
    });
  });
}

std::pair<QByteArray, QByteArrayList> KernelHabits::sharedTile() const {
  for (size_t at = 0; at < body_.size(); ++at) {
    if (body_[at].text != "__shared__") continue;
    const Tokens declaration = body_.first(findOutsideBrackets(body_, ";", at));
    const size_t first = findOutsideBrackets(declaration, "[", at);
    QByteArrayList extents;
    for (size_t open = first; follows(declaration, open, {"["});
         open = closingBracket(declaration, open) + 1)
      extents.append(spell(insideBrackets(declaration, open)));
    if (first > at + 2 && !extents.isEmpty() && !extents[0].isEmpty())
      return {declaration[first - 2].bytes(), extents};
  }
  return {};
}

bool KernelHabits::comparesWith(const QByteArray& name) const {
  for (size_t at = 2; at < body_.size(); ++at) {
    if (body_[at].text == viewOf(name) &&
        body_[at - (body_[at - 1].text == "=" ? 2 : 1)].isAnyOf({"<", ">"}) &&
        // The bound of a loop over tiles guards no thread.
        (!follows(body_, at + 1, {";"}) || !uses("__shared__") || axesOf("threadIdx") < 2))
      return true;
  }
  return false;
}

bool KernelHabits::stridesOverGrid() const {
  return uses("gridDim") ||
         (uses("this_grid") && (uses("size") || uses("num_threads") || uses("num_blocks")));
}

bool KernelHabits::synchronisesGrid() const {
  NameSet grids{"this_grid"};
  std::string_view assigned;
  for (size_t at = 1; at + 2 < reached_.size(); ++at) {
    if (reached_[at].text == "=") assigned = reached_[at - 1].text;
    if (reached_[at].text == ";") assigned = {};
    if (follows(reached_, at, {"this_grid", "(", ")", ";"})) grids.insert(assigned);
    if (reached_[at].text == "grid_group") grids.insert(reached_[at + 1].text);
  }
  for (size_t at = 2; at + 4 < reached_.size(); ++at) {
    if (!reached_[at].isAnyOf({"sync", "synchronize", "barrier_arrive"})) continue;
    const size_t object = follows(reached_, at - 2, {")", "."}) && at > 3 ? at - 4 : at - 2;
    const Tokens involved = reached_[at - 1].text == "." ? Tokens(&reached_[object], 1)
                                                         : insideBrackets(reached_, at + 1);
    if (std::ranges::any_of(involved,
                            [&](const Token& token) { return grids.contains(token.text); }))
      return true;
  }
  return false;
}

bool KernelHabits::usesClusters() const {
  static const QRegularExpression use(
      R"(^this_cluster$|^__cluster|^".*(barrier\.cluster|%cluster|mapa\.|multicast::cluster))");
  return !clusterDimensions().isEmpty() || std::ranges::any_of(reached_, [](const Token& token) {
    return (token.kind == Token::Kind::Literal ||
            token.text.find("cluster") != std::string_view::npos) &&
           use.match(token.bytes()).hasMatch();
  });
}

QByteArrayList KernelHabits::clusterDimensions() const {
  std::vector<Token> head(head_.begin(), head_.end());
  for (const Token& token : head_) {
    if (const MacroTable::Definition* macro = set_.macros().find(token.text);
        macro != nullptr && !macro->takesArguments)
      head.insert(head.end(), macro->body.begin(), macro->body.end());
  }
  QByteArrayList sizes;
  const size_t at = findOutsideBrackets(head, "__cluster_dims__");
  if (!follows(head, at + 1, {"("})) return sizes;
  for (const Tokens size : splitAtCommas(insideBrackets(head, at + 1))) sizes.append(spell(size));
  while (sizes.size() > 1 && sizes.last() == "1") sizes.removeLast();
  return sizes;
}

int KernelHabits::tensorRank() const {
  static const QRegularExpression copy("bulk[._]tensor[._]([1-5])d");
  for (const Token& token : reached_) {
    if (token.text.find("tensor") == std::string_view::npos) continue;
    if (const auto match = copy.match(token.bytes()); match.hasMatch())
      return match.captured(1).toInt();
  }
  return 2;
}

KernelHabits::Fetch KernelHabits::fetchThrough(const QByteArray& handle,
                                               std::string_view kind) const {
  static const QRegularExpression function(
      "^(?:tex|surf)(?:([123])D|Cubemap)(fetch|Lod|Grad|gather|Layered|read|write)*$");
  Fetch found;
  for (size_t at = 0; at + 2 < reached_.size() && !found.direct; ++at) {
    if (!reached_[at].text.starts_with(kind)) continue;
    const QRegularExpressionMatch match = function.match(reached_[at].bytes());
    const size_t open = reached_[at + 1].text == "<" ? matchingAngle(reached_, at + 1) + 1 : at + 1;
    if (!match.hasMatch() || !follows(reached_, open, {"("})) continue;
    const std::vector<Tokens> arguments = splitAtCommas(insideBrackets(reached_, open));
    // A value comes first in the forms that write one, or take its address.
    const size_t place =
        match.captured().endsWith("write") || follows(reached_, open + 1, {"&"}) ? 1 : 0;
    const bool direct = at < body_.size() && place < arguments.size() && !handle.isEmpty() &&
                        spell(arguments[place]) == handle;
    if (!direct && !found.function.isEmpty()) continue;
    found = {reached_[at].bytes(),
             open > at + 1 ? spell(Tokens(reached_).subspan(at + 2, open - at - 3))
                           : typeOf(arguments.empty() ? Tokens() : arguments[0]),
             match.captured(1).isEmpty() ? 2 : match.captured(1).toInt(), direct};
  }
  return found;
}

/// Of a value such as "make_float4(...)", "&v" or "p[i]", where its type is a vector or a number.
QByteArray KernelHabits::typeOf(Tokens value) const {
  static const QRegularExpression type("^(?:make_)?((float|u?(char|short|int))[24]?)$");
  if (!value.empty() && value[0].text == "&") value = value.subspan(1);
  if (value.empty()) return {};
  if (value[0].text.starts_with("make_")) return type.match(value[0].bytes()).captured(1).toUtf8();
  for (const Tokens code : {head_, Tokens(reached_)}) {
    for (size_t at = 3; at < code.size(); ++at) {
      if (code[at].text != value[0].text) continue;
      const size_t named = at - (code[at - 1].text == "*" ? 2 : 1);
      const QByteArray written = type.match(code[named].bytes()).captured(1).toUtf8();
      if (!written.isEmpty())
        return (code[named - 1].text == "unsigned" ? "unsigned " : "") + written;
    }
  }
  return {};
}

}  // namespace kernelpad
