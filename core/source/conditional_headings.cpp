#include "core/source/conditional_headings.h"

#include "core/source/experiment.h"
#include "core/source/preprocessor.h"

namespace kernelpad {
namespace {

/// Each #if multiplies the choices. A heading with more is read with all its branches at once.
constexpr qsizetype kMostChoices = 256;

SourceSpan fromTo(qsizetype start, qsizetype end) { return {start, end - start}; }

}  // namespace

ConditionalHeadings::ConditionalHeadings(const SourceFile& file) : file_(file) {
  QList<qsizetype> open;
  for (const std::vector<Token>& line : preprocessorLines(liveTokens(file.tokens()))) {
    if (line.size() < 2) continue;
    const std::string_view word = line[1].text;
    const SourceSpan span = spanOf(line);
    if (word == "line" && line.size() > 2)
      renumberings_[span.offset] = qint64{line[2].bytes().toInt()} - file.lineAt(span.end()) - 1;
    if (word.starts_with("if")) {
      open.append(groups_.size());
      groups_.append(Group());
    } else if (open.isEmpty() || !(word.starts_with("el") || word == "endif")) {
      continue;
    }
    Group& group = groups_[open.last()];
    group.lines.append({span, spell(line)});
    group.hasElse = group.hasElse || word == "else";
    if (word == "endif") open.removeLast();
  }
  while (!open.isEmpty()) groups_.removeAt(open.takeLast());

  const std::vector<Token> code = codeTokens(file.tokens());
  const auto codeFrom = [&](qsizetype offset) {
    return std::ranges::lower_bound(code, offset, {}, &Token::offset);
  };
  for (Group& group : groups_) {
    const auto endsWithinDeclaration = [&](const HashLine& line) {
      const auto next = codeFrom(line.span.offset);
      return next > codeFrom(group.start()) && !std::prev(next)->isAnyOf({";", "{", "}"});
    };
    const auto next = codeFrom(group.end());
    const bool goesOn =
        next != code.end() && std::ranges::any_of(group.lines, endsWithinDeclaration);
    group.reach = goesOn ? next->end() : group.end();
  }
}

QList<const ConditionalHeadings::Group*> ConditionalHeadings::groupsOf(
    const ScannedKernel& kernel) const {
  QList<const Group*> groups;
  qsizetype choices = 1;
  for (const Group& group : groups_) {
    if (group.start() > kernel.body.offset) break;
    if (group.reach <= kernel.start || group.end() > kernel.body.end()) continue;
    groups.append(&group);
    choices *= group.lines.size() - static_cast<int>(group.hasElse);
    if (choices > kMostChoices) return {};
  }
  return groups;
}

std::optional<ScannedKernel> ConditionalHeadings::scanWithout(
    const ScannedKernel& kernel, const QList<const Group*>& groups,
    const QList<SourceSpan>& leftOut) const {
  const qsizetype start = std::min(kernel.start, groups.first()->start());
  qsizetype end = kernel.body.offset + 1;
  for (const Group* group : groups) end = std::max(end, group->end());
  Splices gaps;
  for (const SourceSpan span : leftOut) gaps[span.offset - start] = {span.length, "\n"};
  const QByteArray text = spliced(file_.textOf(fromTo(start, end)), gaps);
  // The text ends within the body, of which nothing is needed.
  const QList<ScannedKernel> found =
      scanKernels(SourceFile({}, text + '\n' + QByteArray(text.size(), '}')));
  if (found.isEmpty()) return std::nullopt;
  ScannedKernel chosen = found.last();
  chosen.scope = kernel.scope;
  return chosen;
}

QByteArray ConditionalHeadings::codeForChoices(const ScannedKernel& kernel, const Writer& write,
                                               const QList<const Group*>& groups, qsizetype next,
                                               const QList<SourceSpan>& leftOut) const {
  if (next == groups.size()) {
    const std::optional<ScannedKernel> chosen = scanWithout(kernel, groups, leftOut);
    return chosen ? write(*chosen) : QByteArray();
  }
  const Group& group = *groups[next];
  const auto codeWithout = [&](const QList<SourceSpan>& more) {
    return codeForChoices(kernel, write, groups, next + 1, leftOut + more);
  };
  if (std::ranges::any_of(leftOut, [&](SourceSpan span) { return span.contains(group.start()); }))
    return codeWithout({});

  QByteArray code;
  for (qsizetype at = 0; at + 1 < group.lines.size(); ++at) {
    code += '\n' + group.lines[at].text + '\n' +
            codeWithout({fromTo(group.start(), group.lines[at].span.end()),
                         fromTo(group.lines[at + 1].span.offset, group.end())});
  }
  if (!group.hasElse) code += "\n#else\n" + codeWithout({fromTo(group.start(), group.end())});
  return code + "\n#endif\n";
}

QByteArray ConditionalHeadings::codeFor(const ScannedKernel& kernel, const Writer& write) const {
  const QList<const Group*> groups = groupsOf(kernel);
  return groups.isEmpty() ? write(kernel) : codeForChoices(kernel, write, groups, 0, {});
}

/// What follows it is in the line and the column that `offset` was.
QByteArray ConditionalHeadings::lineMarkFor(qsizetype offset) const {
  const int line = file_.lineAt(offset);
  const qint64 number = line + std::prev(renumberings_.lower_bound(offset))->second;
  return "\n#line " + QByteArray::number(number) + '\n' +
         QByteArray(offset - file_.lineSpan(line).offset, ' ');
}

void ConditionalHeadings::spliceAfter(const ScannedKernel& kernel, const Writer& write,
                                      Splices& splices) const {
  const qsizetype end = kernel.body.end();
  const QByteArray code = codeFor(kernel, write);
  splices[end].second = code;
  if (!code.contains('\n')) return;
  splices[end].second += lineMarkFor(end);

  // In a branch that is skipped, the new lines are counted but their mark is not read.
  const Tokens tokens = file_.tokens();
  for (const Group& group : groups_) {
    if (group.start() > end) break;
    for (const HashLine& line : group.lines) {
      if (line.span.offset < end) continue;
      const auto after = std::ranges::lower_bound(tokens, line.span.end(), {}, &Token::offset);
      const auto first = std::ranges::find_if(after, tokens.end(), &Token::firstOnLine);
      if (first != tokens.end()) splices[first->offset].second = lineMarkFor(first->offset);
    }
  }
}

}  // namespace kernelpad
