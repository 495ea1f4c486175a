#include "core/engine/standalone/flat_source.h"

#include <QRegularExpression>

#include <set>

#include "core/source/directive_lines.h"
#include "core/source/tuned_macros.h"

namespace kernelpad {
namespace {

class Flattener {
 public:
  Flattener(const SourceSet& sources, const Experiment& experiment, const DeviceCode& code)
      : sources_(sources), experiment_(experiment), code_(code) {}

  QByteArray textOf(size_t index) {
    const Source& source = sources_.sources()[index];
    open_.insert(index);
    Splices cuts;
    cutHostCode(index, cuts);
    QList<Diagnostic> ignored;
    for (const DirectiveLine& line : findDirectiveLines(source.file, ignored))
      cuts[line.offset] = {line.text.size(), {}};
    const bool once = cutHashLines(index, cuts);
    for (const Include& include : source.includes)
      cuts[include.span.offset] = {include.span.length, replacementFor(include, source)};
    open_.erase(index);

    const QByteArray text = spliced(source.file.text(), cuts);
    const QByteArray guard = "KERNELPAD_HEADER_" + QByteArray::number(index);
    return once ? "#ifndef " + guard + "\n#define " + guard + '\n' + text + "\n#endif" : text;
  }

 private:
  /// Its # lines stay, because later code may need their macros.
  void cutHostCode(size_t index, Splices& cuts) const {
    const Tokens tokens = sources_.sources()[index].file.tokens();
    for (const SourceSpan span : code_.blanked.value(index)) {
      for (auto token = std::ranges::lower_bound(tokens, span.offset, {}, &Token::offset);
           token != tokens.end() && token->offset < span.end(); ++token) {
        if (!token->preprocessor) cuts[token->offset] = {token->end() - token->offset, {}};
      }
    }
  }

  /// True if the source says #pragma once.
  bool cutHashLines(size_t index, Splices& cuts) const {
    bool once = false;
    for (const std::vector<Token>& line : sources_.sources()[index].hashLines) {
      if (line.size() < 3) continue;
      const std::optional<QByteArray> tuned = tunedLineFor(line, experiment_, code_.lateTunes);
      const bool pragma = line[1].text == "pragma";
      once = once || (pragma && line[2].text == "once");
      const bool hosts =
          pragma && std::ranges::any_of(code_.blanked.value(index), [&](SourceSpan span) {
            return line[0].offset > span.offset && line[0].offset < span.end();
          });
      if (tuned || hosts || (pragma && line[2].text == "once"))
        cuts[line[0].offset] = {spanOf(line).length, tuned.value_or(QByteArray())};
    }
    return once;
  }

  QByteArray replacementFor(const Include& include, const Source& source) {
    QByteArray line = source.file.textOf(include.span);
    if (include.kind == Include::Kind::Local)
      return open_.contains(include.source) ? QByteArray() : textOf(include.source);
    if (include.kind == Include::Kind::Missing) return {};
    if (include.kind != Include::Kind::Host) return line;
    const QByteArray name = '<' + include.name.toUtf8() + '>';
    const bool standard = !include.name.contains('.');
    return standard ? line : "#if __has_include(" + name + ")\n#include " + name + "\n#endif";
  }

  const SourceSet& sources_;
  const Experiment& experiment_;
  const DeviceCode& code_;
  /// The sources being written out, one within another.
  std::set<size_t> open_;
};

}  // namespace

QByteArray flatSourceOf(const SourceSet& sources, const Experiment& experiment,
                        const DeviceCode& code) {
  static const QRegularExpression emptyLines(R"(\n(?:[ \t]*\n){2,})");
  return QString(Flattener(sources, experiment, code).textOf(0))
      .replace(emptyLines, "\n\n")
      .trimmed()
      .toUtf8();
}

}  // namespace kernelpad
