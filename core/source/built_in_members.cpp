#include "core/source/built_in_members.h"

#include <QRegularExpression>

#include "core/source/lexer.h"

namespace kernelpad {
namespace {

/// `word` is a type, a built-in variable, or a function that gives such a type.
QStringList membersOf(std::string_view word) {
  static const QString group = "sync thread_rank size num_threads ";
  static const std::pair<QRegularExpression, QString> kMembers[] = {
      {QRegularExpression("^(threadIdx|blockIdx|blockDim|gridDim|dim3)$"), "x y z"},
      {QRegularExpression("^(make_)?((__)?half2|(__)?nv_bfloat162|cu(Float|Double)?Complex)$"),
       "x y"},
      {QRegularExpression("^fragment$"), "x num_elements"},
      {QRegularExpression("^(this_)?thread_block$"),
       group + "group_index thread_index dim_threads"},
      {QRegularExpression("^(grid_group|this_grid)$"), group + "block_rank num_blocks is_valid"},
      {QRegularExpression("^(cluster_group|this_cluster)$"),
       group + "block_rank num_blocks map_shared_rank"},
      {QRegularExpression("^(thread_block_tile|tiled_partition)$"),
       group + "meta_group_rank meta_group_size shfl shfl_up shfl_down shfl_xor any all ballot"},
      {QRegularExpression("^coalesced_(group|threads)$"),
       group + "shfl shfl_up shfl_down any all ballot"}};
  static const QRegularExpression vector(
      "^(make_)?(u?(char|short|int|long|longlong)|float|double)(?<length>[1-4])(_16a|_32a)?$");
  const QString name = bytesOf(word);
  if (const auto match = vector.match(name); match.hasMatch())
    return QStringList{"x", "y", "z", "w"}.first(match.captured("length").toInt());
  for (const auto& [names, members] : kMembers) {
    if (name.contains(names)) return members.split(' ');
  }
  return {};
}

/// The index of the bracket that opens the one at `close`, or 0.
size_t openerOf(Tokens tokens, size_t close) {
  int depth = 0;
  for (size_t at = close; at > 0; --at) {
    depth += static_cast<int>(tokens[at].closes()) - static_cast<int>(tokens[at].opens());
    if (depth == 0) return at;
  }
  return 0;
}

/// Of the type, the cast or the call whose last token is at `last`.
QStringList membersOfWordAt(Tokens tokens, size_t last) {
  if (tokens[last].text != ">") return membersOf(tokens[last].text);
  const size_t open = matchingAngle(tokens, last, -1);
  if (open == 0 || open >= last) return {};
  if (!tokens[open - 1].text.ends_with("_cast")) return membersOf(tokens[open - 1].text);
  return membersOf(tokens[open + (tokens[open + 1].text == "const" ? 2 : 1)].text);
}

/// Of the call that starts at `first`, with any namespaces before it.
QStringList membersOfCallAt(Tokens tokens, size_t first) {
  for (size_t at = first; at + 1 < tokens.size() && at < first + 16; ++at) {
    if (tokens[at + 1].text == "(") return membersOfWordAt(tokens, at);
    if (tokens[at + 1].text == ";") break;
  }
  return {};
}

/// The last token of the type before the name at `at`, past "a, b = f(c), " and "* const".
std::optional<size_t> typeBefore(Tokens tokens, size_t at) {
  const auto skipQualifiers = [&] {
    while (at > 1 && tokens[at - 1].isAnyOf({"*", "&", "const", "__restrict__", "volatile"})) --at;
  };
  skipQualifiers();
  if (at == 0) return std::nullopt;
  if (tokens[at - 1].text != ",") return at - 1;
  constexpr size_t kLongestList = 200;
  for (size_t back = at - 1; back > 0 && at - back < kLongestList; --back) {
    if (tokens[back].opens() || tokens[back].text == ";") break;
    if (tokens[back].closes()) back = std::max<size_t>(1, openerOf(tokens, back));
    if (tokens[back].isIdentifier() &&
        (tokens[back - 1].isIdentifier() || tokens[back - 1].text == ">"))
      return back - 1;
  }
  return std::nullopt;
}

QStringList membersOfVariable(Tokens tokens, std::string_view name) {
  for (size_t at = tokens.size() - 1; at-- > 1;) {
    const std::optional<size_t> type =
        tokens[at].text == name ? typeBefore(tokens, at) : std::nullopt;
    if (!type) continue;
    if (tokens[*type].text == "auto") return membersOfCallAt(tokens, at + 2);
    QStringList members = membersOfWordAt(tokens, *type);
    // With a star between them, the two may be a product.
    const bool declares = *type + 1 == at && tokens[*type].isIdentifier() &&
                          !tokens[*type].isAnyOf({"return", "else", "do"});
    if (declares || !members.isEmpty()) return members;
  }
  return {};
}

}  // namespace

bool endsInMemberAccess(const QByteArray& text) {
  static const QRegularExpression access(R"((\b[A-Za-z_]\w*|[\])>])\s*(\.|->|::)$)");
  return QString::fromUtf8(text.right(200)).contains(access);
}

QStringList builtInMembersAtEndOf(const QByteArray& text) {
  if (!endsInMemberAccess(text) || text.endsWith(':')) return {};
  const QByteArray object = text.chopped(text.endsWith('.') ? 1 : 2);
  std::vector<Token> all = tokenize(object);
  std::erase_if(all, [](const Token& token) { return token.kind == Token::Kind::Comment; });
  if (all.empty()) return {};
  size_t last = all.size() - 1;
  while (last > 0 && all[last].text == "]") last = std::max<size_t>(1, openerOf(all, last)) - 1;
  if (all[last].text == ")") {
    const size_t open = openerOf(all, last);
    return open > 0 ? membersOfWordAt(all, open - 1) : QStringList();
  }
  if (all[last].isAnyOf({"threadIdx", "blockIdx", "blockDim", "gridDim"}))
    return membersOf(all[last].text);
  return membersOfVariable(Tokens(all).first(last + 1), all[last].text);
}

}  // namespace kernelpad
