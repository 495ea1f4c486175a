#include "core/source/called_code.h"

#include <map>
#include <ranges>

namespace kernelpad {
namespace {

/// The names that some code uses, with those of the macros that it uses.
class UsedWords {
 public:
  explicit UsedWords(const MacroTable& macros) : macros_(macros) {}

  void add(Tokens tokens) {
    std::vector<Tokens> waiting{tokens};
    while (!waiting.empty()) {
      const Tokens next = waiting.back();
      waiting.pop_back();
      for (const Token& token : next) {
        if (!token.isIdentifier() || words.contains(token.bytes())) continue;
        words.insert(token.bytes());
        fresh.append(token.bytes());
        const MacroTable::Definition* macro = macros_.find(token.text);
        if (macro == nullptr) continue;
        waiting.emplace_back(macro->body);
        pastes = pastes || spell(macro->body).contains("##");
      }
    }
  }
  void add(const QByteArray& text) { add(tokenize(text)); }

  QSet<QByteArray> words;
  /// Those that the owner has not dealt with.
  QByteArrayList fresh;
  /// A macro makes names that stand nowhere.
  bool pastes = false;

 private:
  const MacroTable& macros_;
};

/// What stands between the angle brackets of templates.
QByteArray templateArgumentsIn(const QByteArray& text) {
  const std::vector<Token> tokens = tokenize(text);
  QByteArray found;
  for (size_t at = 1; at < tokens.size(); ++at) {
    if (tokens[at].text != "<" || !tokens[at - 1].isIdentifier()) continue;
    const size_t close = matchingAngle(tokens, at);
    if (close < tokens.size()) found += spell(Tokens(tokens).subspan(at, close - at)) + ' ';
  }
  return found;
}

CallInputs inputsOfCall(const LaunchLine& call, const Variant& variant,
                        const Experiment& experiment, const MacroTable& macros) {
  UsedWords used(macros);
  UsedWords constant(macros);
  used.add(call.kernel.text + ' ' + call.arguments.text);
  constant.add(call.kernel.text + ' ' + templateArgumentsIn(call.arguments.text));
  CallInputs inputs;
  for (const Storage& storage : experiment.storage) {
    if (!storage.type || !used.words.contains(storage.name.text)) continue;
    inputs.memory << storage.name.text;
    constant.add(storage.type->text);
  }
  for (const ViewLine& view : experiment.views) {
    if (used.words.contains(view.name.text)) inputs.memory << view.name.text;
  }
  const qsizetype offset = call.kernel.span.offset;
  for (const Let& let : std::views::reverse(experiment.lets)) {
    const bool fixed = constant.words.contains(let.name.text);
    if (!let.isVisibleAt(offset) || !(fixed || used.words.contains(let.name.text))) continue;
    inputs.lets.prepend(let.name.text);
    if (fixed) inputs.constants << let.name.text;
    if (fixed) constant.add(let.value.text);
    used.add(let.value.text);
  }
  for (const Step& loop : variant.loopsAround(offset)) {
    if (loop.second && used.words.contains(loop.second->text)) inputs.counters << loop.second->text;
  }
  return inputs;
}

Tokens tokensWithin(const SourceFile& file, SourceSpan span) {
  const auto from = [&](qsizetype offset) {
    return std::ranges::lower_bound(file.tokens(), offset, {}, &Token::offset);
  };
  return {from(span.offset), from(span.end())};
}

/// Whether the rest of the file can do without its # lines.
bool hasOnlyOwnHashLines(Tokens tokens) {
  int conditions = 0;
  for (const std::vector<Token>& line : preprocessorLines(tokens)) {
    const std::string_view word = line.size() > 1 ? line[1].text : "";
    const bool opens = word.starts_with("if");
    if (!opens && word != "pragma" && (conditions == 0 || !word.starts_with('e'))) return false;
    conditions += static_cast<int>(opens) - static_cast<int>(word == "endif");
  }
  return conditions == 0;
}

bool isVariableOfDevice(const Declaration& declaration) {
  const Tokens head = declaration.tokens.first(findOutsideBrackets(declaration.tokens, "="));
  return !declaration.parameters && declaration.kind == Declaration::Kind::Device &&
         mentions(head, {"__device__", "__constant__", "__managed__"}) &&
         !mentions(head, {"template", "struct", "class", "{"});
}

/// "const float* p" can change, and "float* const p" cannot.
bool canChange(const Declaration& variable) {
  Tokens head = variable.tokens.first(std::min(findOutsideBrackets(variable.tokens, "="),
                                               findOutsideBrackets(variable.tokens, "[")));
  if (mentions(head, {"constexpr", "extern"})) return false;
  while (mentions(head, {"*"})) head = head.subspan(1);
  return !mentions(head, {"const"});
}

class CalledSourceFinder {
 public:
  CalledSourceFinder(const SourceSet& sources, const Experiment& experiment)
      : sources_(sources), experiment_(experiment), used_(sources.macros()) {
    for (const Source& source : sources.sources()) {
      for (const Declaration& each : source.outline.declarations) {
        if (each.kind == Declaration::Kind::Neutral && !each.parameters)
          types_.insert(each.names.begin(), each.names.end());
      }
    }
  }

  CalledSource find() {
    // A header that a macro names may use anything.
    if (sources_.included(Include::Kind::Opaque).isEmpty()) {
      for (const Declaration& each : sources_.sources()[0].outline.declarations) {
        if (!isUsedOnlyByName(each)) continue;
        unreached_[each.tokens[0].offset] = spanOf(each.tokens);
        for (const std::string_view name : each.names) byName_.emplace(name, each.tokens[0].offset);
      }
    }
    useCode();
    useLines();
    spread();

    CalledSource found{.names = used_.words};
    for (const auto& [offset, span] : unreached_) found.leftOut << span;
    found.idleMacros = idleMacros(found.leftOut);
    for (const Source& source : sources_.sources()) {
      for (const Declaration& each : source.outline.declarations) {
        if (!isVariableOfDevice(each) || !canChange(each)) continue;
        for (const std::string_view name : each.names) found.variables << bytesOf(name);
      }
    }
    found.variables &= found.names;
    return found;
  }

 private:
  const SourceFile& file() const { return sources_.sources()[0].file; }

  /// Operators, members and constructors of variables are not. Nor is a function that a library may
  /// find by the types of its arguments.
  bool isUsedOnlyByName(const Declaration& declaration) const {
    using enum Declaration::Kind;
    // An options line may stand anywhere.
    if (declaration.names.empty() || file().textOf(spanOf(declaration.tokens)).contains("//>") ||
        !hasOnlyOwnHashLines(tokensWithin(file(), spanOf(declaration.tokens))))
      return false;
    if (!declaration.parameters) {
      return isVariableOfDevice(declaration) ||
             (declaration.kind == Neutral &&
              declaration.tokens[0].isAnyOf({"constexpr", "const"}) &&
              declaration.tokens.size() > 3 && declaration.tokens[3].text == "=" &&
              declaration.tokens[1].isAnyOf(
                  {"int", "unsigned", "long", "size_t", "float", "bool"}));
    }
    const Tokens head(declaration.tokens.data(), declaration.parameters->data());
    if (declaration.body.empty() ||
        (declaration.kind != Device && declaration.kind != HostFunction))
      return false;
    if (mentions(head, {"__global__"})) return true;
    const auto isOwnType = [this](const Token& token) { return types_.contains(token.text); };
    return !mentions(head, {"template", "operator", ":", "constructor", "extern"}) &&
           std::ranges::none_of(*declaration.parameters, isOwnType);
  }

  /// A #define counts only once its macro is used.
  void useCode() {
    for (const Source& source : sources_.sources()) {
      const bool own = &source == &sources_.sources()[0];
      bool defines = false;
      const Tokens tokens = source.file.tokens();
      for (size_t at = 0; at < tokens.size(); ++at) {
        const Token& token = tokens[at];
        if (token.text == "#" && token.firstOnLine)
          defines = at + 1 < tokens.size() && tokens[at + 1].isAnyOf({"define", "undef"});
        if (!(token.preprocessor && defines) && !(own && isUnreached(token.offset)))
          used_.add(tokens.subspan(at, 1));
      }
    }
  }

  void useLines() {
    for (const LaunchLine& call : experiment_.calls()) {
      used_.add(call.kernel.text + ' ' + call.arguments.text);
      const CallInputs inputs = call.call.value_or(CallInputs());
      for (const Let& let : experiment_.lets) {
        if (inputs.lets.contains(let.name.text)) used_.add(let.value.text);
      }
      for (const Storage& storage : experiment_.storage) {
        if (storage.type && inputs.memory.contains(storage.name.text))
          used_.add(storage.type->text);
      }
    }
    for (const Macro& macro : experiment_.options.macros)
      used_.add(macro.value.value_or("").toUtf8());
  }

  void spread() {
    while (!used_.fresh.isEmpty() && !used_.pastes) {
      const QByteArray name = used_.fresh.takeLast();
      for (const Tune& tune : experiment_.tunes) {
        if (tune.name.text == name) used_.add(tune.values.first().text);
      }
      for (auto [each, end] = byName_.equal_range(viewOf(name)); each != end; ++each) {
        const auto reached = unreached_.extract(each->second);
        if (reached) used_.add(tokensWithin(file(), reached.mapped()));
      }
    }
    if (!used_.pastes) return;
    unreached_.clear();
    used_.add(file().tokens());
  }

  bool isUnreached(qsizetype offset) const {
    const auto next = unreached_.upper_bound(offset);
    return next != unreached_.begin() && std::prev(next)->second.contains(offset);
  }

  /// A macro that nothing of the user's names may be there for a library's header.
  QSet<QByteArray> idleMacros(const QList<SourceSpan>& leftOut) const {
    UsedWords others(sources_.macros());
    for (const SourceSpan span : leftOut) others.add(tokensWithin(file(), span));
    Experiment lines = experiment_;
    for (const Fragment* value : lines.plainValues()) others.add(value->text);
    QSet<QByteArray> idle = others.words - used_.words;
    idle.removeIf([this](const QByteArray& name) {
      return !experiment_.hasTune(name) && sources_.macros().find(viewOf(name)) == nullptr;
    });
    return idle;
  }

  const SourceSet& sources_;
  const Experiment& experiment_;
  UsedWords used_;
  /// The names of the user's types, among others.
  NameSet types_;
  /// By their offsets, which `byName_` has too.
  std::map<qsizetype, SourceSpan> unreached_;
  std::unordered_multimap<std::string_view, qsizetype> byName_;
};

}  // namespace

void resolveCalls(Experiment& experiment, const SourceSet& sources) {
  for (Variant& variant : experiment.variants) {
    for (LaunchLine& line : variant.launches) {
      if (line.call) line.call = inputsOfCall(line, variant, experiment, sources.macros());
    }
  }
}

CalledSource findCalledSource(const SourceSet& sources, const Experiment& experiment) {
  return CalledSourceFinder(sources, experiment).find();
}

}  // namespace kernelpad
