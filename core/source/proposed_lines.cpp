#include "core/source/proposed_lines.h"

#include <QRegularExpression>

#include <ranges>

namespace kernelpad {
namespace {

QString randomValue(const QString& type) {
  if (isRealType(type)) return "uniform(0, 1)";
  // Small, since they may be indices.
  if (isIntegerType(type)) return "randint(0, 16)";
  static const QRegularExpression vector("^(float|double|u?(?:char|short|int|long))([234])$");
  const QRegularExpressionMatch match = vector.match(type);
  if (!match.hasMatch()) return type == "bool" ? "randint(0, 2)" : "{}";
  return "make_" + type + '(' +
         QStringList(match.captured(2).toInt(), randomValue(match.captured(1))).join(", ") + ')';
}

QString proposedLine(const QString& text, QStringList remarks) {
  remarks.removeAll(QString());
  remarks.removeDuplicates();
  // At the end of a line, a backslash would join it to the next.
  return "//> " + text +
         (remarks.isEmpty() ? "" : "  // " + remarks.join("; ").remove('\\').simplified());
}

}  // namespace

bool matchesPattern(const QString& text, const char* pattern) {
  thread_local std::unordered_map<const char*, QRegularExpression> compiled;
  return text.contains(
      compiled.try_emplace(pattern, pattern, QRegularExpression::CaseInsensitiveOption)
          .first->second);
}

bool namesWord(const QString& text, const QString& word) {
  return text.contains(word) &&
         text.contains(QRegularExpression("\\b" + QRegularExpression::escape(word) + "\\b"));
}

QString unqualified(QString type) {
  static const QRegularExpression qualifiers(
      R"(\b(const|volatile|__restrict(__)?|__grid_constant__|struct)\b)");
  return type.remove(qualifiers).simplified();
}

bool isIntegerType(const QString& type) {
  return matchesPattern(
      type,
      R"(^((un)?signed|char|short|int|long|u(int|char|short|long)|(std::)?(s?size|ptrdiff|u?int\d+)_t| )+$)");
}

bool isRealType(const QString& type) {
  return matchesPattern(type, "^(float|double|(__)?half|(__)?nv_bfloat16)$");
}

QString largerOf(const QString& one, const QString& other) {
  const auto widened = [](const QString& size) {
    const bool wide =
        matchesPattern(size, R"(^(max\()+size_t\()") && bracketed(size.toUtf8()) == size;
    return wide ? size : "size_t(" + size + ')';
  };
  return "max(" + widened(one) + ", " + widened(other) + ')';
}

QString elementsIn(QString bytes, const QString& type) {
  if (bytes == "sizeof(" + type + ')') return "1";
  const QString size = "sizeof ?\\( ?" + QRegularExpression::escape(type) + " ?\\)";
  const QRegularExpression factor("^" + size + " ?\\* ?| ?\\* ?" + size + '$');
  const QByteArray text = bytes.toUtf8();
  const std::vector<Token> tokens = tokenize(text);
  const auto standsOutside = [&](const char* sign) {
    return findOutsideBrackets(tokens, sign) < tokens.size();
  };
  if (std::ranges::any_of(std::array{"+", "-", "<", "?"}, standsOutside) || !bytes.contains(factor))
    return bracketed(text) + " / sizeof(" + type + ')';
  const QByteArray count = bytes.remove(factor).toUtf8();
  return spell(withoutCasts(tokenize(count)));
}

ProposedLines::ProposedLines(const SourceSet& sources, std::vector<HostCall> hostCalls,
                             bool hostNames)
    : set(sources), calls(std::move(hostCalls)), host(sources), hostNames_(hostNames) {
  // A later line may need the file's own constant, type or kernel.
  for (const Source& source : set.sources()) {
    for (const Declaration& declaration : source.outline.declarations) {
      if (declaration.isHost()) continue;
      for (const std::string_view name : declaration.names) {
        taken_.insert(bytesOf(name));
        if (isBuiltByHost(declaration)) builtByHost_.insert(bytesOf(name));
      }
    }
  }
}

std::optional<QString> ProposedLines::valueOf(const HostExpression& expression) {
  return expression.tokens.empty() ? std::nullopt
                                   : std::optional<QString>(host.valueOf(expression));
}

QString ProposedLines::freeName(const QString& wanted) {
  const auto isTaken = [&](const QString& name) {
    const QByteArray bytes = name.toUtf8();
    return taken_.contains(name) || set.macros().find(viewOf(bytes)) != nullptr;
  };
  const QString stem = wanted.isEmpty() ? "x" : wanted;
  QString name = stem;
  for (int number = 2; isTaken(name); ++number) name = stem + '_' + QString::number(number);
  taken_.insert(name);
  return name;
}

bool ProposedLines::varies(const QString& value) const {
  return std::ranges::any_of(loopNames,
                             [&](const QString& name) { return namesWord(value, name); });
}

QString ProposedLines::declare(const QString& wanted, const QString& value) {
  if (varies(value)) {
    loopNames.append(freeName(wanted));
    addStep("let " + loopNames.last() + " = " + value);
    return loopNames.last();
  }
  QString& name = declared_[wanted + '=' + value];
  if (name.isEmpty()) {
    // A let cannot name itself.
    name = freeName(namesWord(value, wanted) ? wanted + '_' : wanted);
    lets_.append({name, value});
  }
  return name;
}

ProposedBuffer* ProposedLines::bufferOf(const HostVariable& origin) {
  const auto found = std::ranges::find_if(buffers_, [&](const ProposedBuffer& buffer) {
    return !origin.key.isEmpty() && buffer.origin.key == origin.key;
  });
  return found == buffers_.end() ? nullptr : &*found;
}

ProposedBuffer& ProposedLines::addBuffer(ProposedBuffer buffer) {
  ProposedBuffer* known = bufferOf(buffer.origin);
  if (known == nullptr) {
    if (hostNames_ && !buffer.origin.name.isEmpty()) buffer.name = buffer.origin.name;
    buffer.name = freeName(namesWord(buffer.extents.join(' '), buffer.name) ? buffer.name + '_'
                                                                            : buffer.name);
    known = &buffers_.emplace_back(buffer);
  } else if (known->extents.size() < buffer.extents.size()) {
    // A texture or a tensor map needs its rows.
    known->extents = buffer.extents;
    known->element = buffer.element;
    known->input = known->input || buffer.input;
  } else if (known->guessed && known->extents.size() == 1 &&
             !known->extents[0].contains(buffer.extents[0])) {
    known->extents[0] = largerOf(known->extents[0], buffer.extents[0]);
  }
  if (!buffer.origin.group.isEmpty() && !matchesPattern(buffer.origin.key, R"(\[\d+\]$)"))
    picked.append({buffer.origin.group, known});
  return *known;
}

const HostCall* ProposedLines::allocationOf(const HostVariable& origin) const {
  const HostCall* found = nullptr;
  for (const HostCall& call : calls) {
    if (!call.place.token->text.starts_with("cudaMalloc") || origin.key.isEmpty()) continue;
    const HostVariable made = host.variableOf(call.argument(0));
    if (made.key == origin.key) return &call;
    if (!origin.group.isEmpty() && made.group == origin.group) found = &call;
  }
  return found;
}

QString ProposedLines::addView(const QString& word, const QString& wanted, const QString& value,
                               const QString& remark) {
  QString& name = declared_[word + ' ' + value];
  if (name.isEmpty()) {
    name = freeName(wanted);
    views_.append(proposedLine(word + ' ' + name + " = " + value, {remark}));
  }
  return name;
}

qsizetype ProposedLines::addStep(const QString& text, const QStringList& remarks) {
  steps.append({text, remarks});
  return steps.size() - 1;
}

QStringList ProposedLines::lines() const {
  QStringList all;
  for (const ProposedBuffer& buffer : buffers_) {
    const QString zero = isIntegerType(buffer.element) || isRealType(buffer.element) ? "0" : "{}";
    const QString start =
        QString("buffer %1 %2[%3]").arg(buffer.element, buffer.name, buffer.extents.join("]["));
    if (builtByHost_.contains(buffer.element)) {
      all.append(proposedLine(start, {"give it values, since only the host can construct these"}));
    } else {
      all.append(
          proposedLine(start + " = " + (buffer.input ? randomValue(buffer.element) : zero), {}));
    }
  }
  all += views_;
  for (const auto& [text, remarks] : steps) all.append(proposedLine(text, remarks));
  for (const auto& let : std::views::reverse(lets_)) {
    if (namesWord(all.join('\n'), let.first))
      all.prepend(proposedLine("let " + let.first + " = " + let.second, {}));
  }
  return all;
}

}  // namespace kernelpad
