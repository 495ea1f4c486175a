#include "core/source/built_in_names.h"

namespace kernelpad {
namespace {

/// Sizes that name sizes could otherwise double in length with each line.
constexpr qsizetype kLongestResolvedBytes = 100'000;

/// A kernel is no rival, as no expression can call it. Of a name that is `called`, nor is a number.
bool isTakenByFile(const QByteArray& name, bool called, const Experiment& experiment,
                   const SourceSet& sources) {
  const auto hasName = [&](const auto& line) { return line.name.text == name; };
  if (!called && (experiment.hasTune(name) || experiment.slotOf(name) ||
                  std::ranges::any_of(experiment.lets, hasName)))
    return true;
  if (sources.macros().find(viewOf(name)) != nullptr ||
      std::ranges::any_of(
          experiment.options.macros,
          [&](const Macro& macro) { return macro.name.section('(', 0, 0) == name; }) ||
      std::ranges::any_of(experiment.lets, [&](const Let& let) {
        return called && let.name.text == name && let.value.text.startsWith('[');
      }))
    return true;
  const auto declares = [&](const Declaration& declaration) {
    return std::ranges::count(declaration.names, viewOf(name)) > 0 && !declaration.isHost() &&
           !mentions(declaration.tokens, {"__global__"}) &&
           (!called || declaration.parameters || mentions(declaration.tokens, {"{"}));
  };
  return std::ranges::any_of(sources.sources(), [&](const Source& source) {
    return std::ranges::any_of(source.outline.declarations, declares);
  });
}

bool isPlainlyManaged(const QByteArray& name, const SourceSet& sources) {
  const auto opensUnnamedNamespace = [](const Token& word, const Token& next) {
    return word.text == "namespace" && next.text == "{";
  };
  const auto declares = [&](const Declaration& variable) {
    return std::ranges::count(variable.names, viewOf(name)) > 0 && variable.space.empty() &&
           mentions(variable.tokens, {"__managed__"}) && !mentions(variable.tokens, {"static"});
  };
  return std::ranges::any_of(sources.sources(), [&](const Source& source) {
    return std::ranges::any_of(source.outline.declarations, declares) &&
           std::ranges::adjacent_find(source.code, opensUnnamedNamespace) == source.code.end();
  });
}

class NameResolver {
 public:
  NameResolver(Experiment& experiment, const SourceSet& sources, QList<Diagnostic>& diagnostics)
      : experiment_(experiment),
        file_(sources.sources()[0].file),
        diagnostics_(diagnostics),
        hasSize_(!isTakenByFile("size", true, experiment, sources)),
        hasIndex_(!isTakenByFile("index", true, experiment, sources)) {}

  void resolveAll() {
    for (Storage& storage : experiment_.storage) {
      for (Fragment& dimension : storage.dimensions) resolve(dimension);
      ++sized_;
    }
    for (Storage& storage : experiment_.storage) {
      if (storage.initial) resolve(*storage.initial, &storage);
    }
    for (Expectation& expectation : experiment_.expectations) {
      const std::optional<qsizetype> buffer = experiment_.placeOfBuffer(expectation.name.text);
      if (buffer) resolve(expectation.value, &experiment_.storage[*buffer]);
    }
    for (Fragment* value : experiment_.plainValues()) resolve(*value);
  }

 private:
  /// `filled` is the buffer or variable whose elements the fragment gives, or null.
  void resolve(Fragment& fragment, const Storage* filled = nullptr) {
    if (!fragment.text.contains("size") && !fragment.text.contains("index")) return;
    const std::vector<Token> tokens = tokenize(fragment.text);
    Splices splices;
    for (size_t at = 0; at + 3 < tokens.size(); ++at) {
      if (tokens[at + 1].text != "(" || isMemberAccess(tokens, at)) continue;
      const Tokens call = Tokens(tokens).subspan(at, closingBracket(tokens, at + 1) + 1 - at);
      if (hasSize_ && tokens[at].text == "size") {
        resolveSize(call, fragment, splices);
      } else if (hasIndex_ && tokens[at].text == "index" && filled != nullptr) {
        if (filled->isBuffer()) checkDimension(call.subspan(2, call.size() - 3), *filled, fragment);
        splices[call[0].offset] = {call[1].end() - call[0].offset,
                                   "::__kp::indexOf(__kp_job, __kp_at, "};
      }
    }
    if (splices.empty()) return;
    fragment.text = spliced(fragment.text, splices);
    fragment.verbatim = false;
    if (fragment.text.size() <= kLongestResolvedBytes) return;
    fragment.text = "1";
    report(fragment, "too many sizes here depend on other sizes; give one a let");
  }

  /// Whether the word at `at` follows a ".", a "::" or a "->".
  static bool isMemberAccess(Tokens tokens, size_t at) {
    const QByteArray before = spell(tokens.first(at).last(std::min<size_t>(at, 2)));
    return before.endsWith('.') || before == "::" || before == "->";
  }

  void resolveSize(Tokens call, const Fragment& fragment, Splices& splices) {
    const std::optional<qsizetype> place = experiment_.placeOfBuffer(call[2].bytes());
    if (!place || call.size() < 4 || !call[3].isAnyOf({",", ")"})) return;
    const Storage& buffer = experiment_.storage[*place];
    if (*place >= sized_) {
      report(fragment, "a buffer's size can use only the sizes of earlier buffers");
      return;
    }
    QByteArrayList sizes;
    for (const Fragment& dimension : buffer.dimensions)
      sizes.append("static_cast<long long>(" + dimension.text + ')');
    const qsizetype start = call[0].offset;
    if (call.size() == 4) {
      splices[start] = {call[3].end() - start, '(' + sizes.join(" * ") + ')'};
      return;
    }
    checkDimension(call.subspan(4, call.size() - 5), buffer, fragment);
    splices[start] = {call[3].end() - start, "::__kp::extentAt({" + sizes.join(", ") + "},"};
  }

  void checkDimension(Tokens number, const Storage& buffer, const Fragment& fragment) {
    bool plain = false;
    const qsizetype dimension = spell(number).toLongLong(&plain);
    if (!plain || (dimension >= 0 && dimension < buffer.dimensions.size())) return;
    report(fragment, QString("%1 has no dimension %2; its dimensions count from 0 to %3")
                         .arg(QString(buffer.name.text))
                         .arg(dimension)
                         .arg(buffer.dimensions.size() - 1));
  }

  void report(const Fragment& fragment, const QString& message) {
    diagnostics_.append(file_.diagnostic(fragment.span, message));
  }

  Experiment& experiment_;
  const SourceFile& file_;
  QList<Diagnostic>& diagnostics_;
  bool hasSize_;
  bool hasIndex_;
  /// How many of the storage lines have their dimensions resolved.
  qsizetype sized_ = 0;
};

}  // namespace

void resolveBuiltInNames(Experiment& experiment, const SourceSet& sources, qint64 multiprocessors,
                         QList<Diagnostic>& diagnostics) {
  NameResolver(experiment, sources, diagnostics).resolveAll();
  for (Storage& storage : experiment.storage)
    storage.plainlyManaged = !storage.isBuffer() && isPlainlyManaged(storage.name.text, sources);
  if (!isTakenByFile("sm_count", false, experiment, sources)) experiment.smCount = multiprocessors;
}

}  // namespace kernelpad
