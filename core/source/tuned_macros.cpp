#include "core/source/tuned_macros.h"

namespace kernelpad {
namespace {

/// Whether the file surely defines the macro, before any use of it.
bool definesBeforeUse(const Source& source, std::string_view name) {
  const auto inCode = std::ranges::find(source.code, name, &Token::text);
  const auto sets = [name](Tokens line, std::string_view word) {
    return line.size() > 2 && line[1].text == word && line[2].text == name;
  };
  int conditions = 0;
  for (auto line = source.hashLines.begin(); line != source.hashLines.end(); ++line) {
    if (inCode != source.code.end() && inCode->offset < line->front().offset) return false;
    if (mentions(*line, {name})) {
      const bool guarded = sets(*line, "ifndef") && line + 1 != source.hashLines.end();
      return conditions == 0 && sets(guarded ? line[1] : *line, "define");
    }
    if (line->size() < 2) continue;
    conditions += static_cast<int>((*line)[1].text.starts_with("if")) -
                  static_cast<int>((*line)[1].text == "endif");
  }
  return false;
}

}  // namespace

QByteArrayList findLateTunes(const SourceSet& set, const Experiment& experiment) {
  QByteArrayList late;
  for (const Tune& tune : experiment.tunes) {
    const std::string_view name = viewOf(tune.name.text);
    const auto asksForIt = [name](const Source& header) {
      return std::ranges::any_of(header.hashLines, [name](const std::vector<Token>& line) {
        return mentions(line, {name});
      });
    };
    if (definesBeforeUse(set.sources()[0], name) &&
        std::none_of(set.sources().begin() + 1, set.sources().end(), asksForIt))
      late.append(tune.name.text);
  }
  return late;
}

QByteArray holderOfTune(const QByteArray& name, const QByteArrayList& lateTunes) {
  return lateTunes.contains(name) ? "KERNELPAD_TUNED_" + name : name;
}

std::optional<QByteArray> tunedLineFor(Tokens hashLine, const Experiment& experiment,
                                       const QByteArrayList& lateTunes) {
  if (hashLine.size() < 3 || !hashLine[1].isAnyOf({"define", "undef"})) return std::nullopt;
  const QByteArray name = hashLine[2].bytes();
  if (!experiment.hasTune(name)) return std::nullopt;
  if (hashLine[1].text == "undef" || !lateTunes.contains(name)) return QByteArray();
  return "#define " + name + ' ' + holderOfTune(name, lateTunes);
}

}  // namespace kernelpad
