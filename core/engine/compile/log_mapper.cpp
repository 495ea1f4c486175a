#include "core/engine/compile/log_mapper.h"

#include "core/assembly/symbols.h"
#include "core/base/compiled_name.h"
#include "core/base/replacing.h"
#include "core/base/units.h"
#include "core/engine/compile/compiler_log.h"

namespace kernelpad {
namespace {

struct Rule {
  QRegularExpression pattern;
  const char* text;
};

QString reworded(QString text) {
  static const Rule kRules[] = {
      {QRegularExpression(R"re("(?:const )?__kp_type" \(aka ("[^"]*")\))re"), "\\1"},
      {QRegularExpression(R"re(^static assertion failed with "(.*)"$)re"),
       "static assertion failed: \\1"},
      {QRegularExpression(R"re(^the global scope has no "(?:__kp_select_)?(\w+)")re"),
       R"(the file declares no "\1")"},
      {QRegularExpression(
           R"re(^no (?:instance of constructor|suitable constructor exists to convert from ("[^"]*") to) "__kp::Extent.*)re"),
       "a grid or a block must be a number or a dim3"},
      {QRegularExpression(
           R"re(^Error in parsing name expression.*|^Name expression (must|cannot) form address.*)re"),
       "this must be a __global__ function to launch, or a __device__ or __constant__ variable to "
       "fill"},
      {QRegularExpression(R"re("(?:const )?__kp::UniformDraw[^"]*")re"), R"t("uniform(lo, hi)")t"},
      {QRegularExpression(R"re("(?:const )?__kp::NormalDraw[^"]*")re"), R"t("normal(mean, sd)")t"},
      {QRegularExpression(R"re("(?:const )?__kp::IntegerDraw[^"]*")re"), R"t("randint(lo, hi)")t"},
      {QRegularExpression(R"re(^(too \w+ arguments) in function call)re"), "\\1"},
      {QRegularExpression("__kp_type"), "the element type"},
      {QRegularExpression("(::)?__kp(_lines)?::|__kp_select_"), ""},
  };
  for (const Rule& rule : kRules) text.replace(rule.pattern, rule.text);
  return text;
}

/// ptxas gives sizes in hexadecimal.
QString withReadableSizes(const QString& text) {
  static const QRegularExpression size(R"(0x([0-9a-f]{1,15})(?: bytes|(?= max)))");
  return replacedEach(text, size, [](const QRegularExpressionMatch& match) {
    return units::count(match.captured(1).toLongLong(nullptr, 16)) + " bytes";
  });
}

/// With the paths as the user knows them.
QList<LogEntry> entriesOf(const cuda::NvrtcOutput& output) {
  QList<LogEntry> entries = parseLog(output.log);
  for (LogEntry& entry : entries) {
    if (entry.place) entry.place->file = pathOfCompiledName(entry.place->file);
    for (LogPlace& place : entry.chain) place.file = pathOfCompiledName(place.file);
    for (QString& detail : entry.details) detail = pathOfCompiledName(detail);
    entry.message = pathOfCompiledName(entry.message);
  }
  return entries;
}

/// The token of `text` that the caret points at in a preprocessed line, if no macro hides which.
std::optional<SourceSpan> tokenAtCaret(const LogEntry& entry, const QByteArray& text,
                                       qsizetype offset) {
  if (!entry.caret) return std::nullopt;
  std::vector<Token> logged = tokenize(entry.sourceLine);
  const auto pointed = std::ranges::find(logged, *entry.caret, &Token::offset);
  if (pointed == logged.end()) return std::nullopt;
  const auto differs = [word = pointed->text](const Token& token) { return token.text != word; };
  std::vector<Token> written = tokenize(text, offset);
  std::erase_if(written, differs);
  std::erase_if(logged, differs);
  if (written.size() != logged.size()) return std::nullopt;
  const auto index = std::ranges::find(logged, *entry.caret, &Token::offset) - logged.begin();
  return spanOf(Tokens(written).subspan(static_cast<size_t>(index), 1));
}

class LogMapper {
 public:
  LogMapper(const TranslationUnit& unit, const SourceFile& file, const PtxOutline& outline)
      : unit_(unit), file_(file), outline_(outline) {}

  QList<Diagnostic> diagnostics;

  static bool isGenerated(const LogEntry& entry) {
    return entry.place &&
           (entry.place->file.startsWith("kernelpad/") || entry.place->file == kNameMap);
  }

  std::optional<SourceSpan> directiveSpan(const LogEntry& entry) const {
    if (!isGenerated(entry)) return std::nullopt;
    if (const Origin* origin = originOf(*entry.place)) {
      return origin->verbatim ? pinpoint(entry, origin->span).value_or(origin->span) : origin->span;
    }
    const qsizetype name = entry.place->line - 2;  // NVRTC's own text takes the first line
    if (entry.place->file == kNameMap && name >= 0 && name < unit_.names.size()) {
      return unit_.names[name].span;
    }
    return instantiatingDirective(entry);
  }

  std::optional<SourceSpan> instantiatingDirective(const LogEntry& entry) const {
    for (const LogPlace& place : entry.chain) {
      if (const Origin* origin = originOf(place)) return origin->span;
    }
    return std::nullopt;
  }

  void addToDirective(const LogEntry& entry, SourceSpan span) {
    // Notes here are about candidates in generated code.
    if (entry.severity == Diagnostic::Severity::Note) return;
    QString message = reworded(entry.message);
    message.remove(QRegularExpression("^(static assertion failed|#error directive): "));
    Diagnostic diagnostic = file_.diagnostic(span, message, entry.severity);
    for (const QString& detail : entry.details) {
      if (detail.startsWith("argument types are")) diagnostic.details.append(reworded(detail));
    }
    // One mistake is compiled in several places, and sets off more: the first on a line is the
    // cause.
    const auto covers = [&](const Diagnostic& earlier) {
      return earlier.line == diagnostic.line && earlier.severity == diagnostic.severity;
    };
    if (std::ranges::none_of(diagnostics, covers)) diagnostics.append(diagnostic);
  }

  void addToCode(const LogEntry& entry) {
    static const QRegularExpression generatedPlace(
        R"( at line \d+ of (kernelpad/.*|__nv_name_map)$)");
    Diagnostic diagnostic = placed(entry);
    diagnostic.severity = entry.severity;
    diagnostic.topic = entry.topic;
    diagnostic.message = withReadableSizes(demangleAll(reworded(entry.message)));
    for (QString detail : entry.details) {
      if (!detail.contains("__kp") && !detail.endsWith("): here")) {
        diagnostic.details.append(detail.remove(generatedPlace));
      }
    }
    const size_t key = qHashMulti(0, diagnostic.message, diagnostic.line.value_or(0));
    const auto [first, end] = inCode_.equal_range(key);
    if (std::any_of(first, end, [&](qsizetype at) { return diagnostics[at] == diagnostic; }))
      return;
    inCode_.insert(key, diagnostics.size());
    diagnostics.append(diagnostic);
    if (diagnostic.file != file_.name()) noteWhereItWasReached(entry);
  }

 private:
  const Origin* originOf(const LogPlace& place) const {
    const std::optional<qsizetype> index = GeneratedText::originIndex(place.file);
    return index && *index >= 0 && *index < unit_.origins.size() ? &unit_.origins[*index] : nullptr;
  }

  /// The part of `span` that the entry is about. With no caret, that is the name which the message
  /// quotes, if it stands there once.
  std::optional<SourceSpan> pinpoint(const LogEntry& entry, SourceSpan span) const {
    if (entry.caret && !unit_.preprocessed)
      return file_.tokenSpanAt(span.offset + std::min(*entry.caret, span.length));
    if (const auto token = tokenAtCaret(entry, file_.textOf(span), span.offset)) return token;
    static const QRegularExpression quoted(R"re("(\w+)")re");
    const QByteArray name = quoted.match(entry.message).captured(1).toUtf8();
    const QByteArray text = file_.textOf(span);
    std::vector<Token> tokens = tokenize(text, span.offset);
    std::erase_if(tokens, [&](const Token& token) { return token.bytes() != name; });
    return tokens.size() == 1 ? std::optional(spanOf(tokens)) : std::nullopt;
  }

  Diagnostic onLine(int line, const LogEntry& entry) const {
    if (const auto span = pinpoint(entry, file_.lineSpan(line))) return file_.diagnostic(*span, {});
    return {.file = file_.name(), .line = line};
  }

  /// ptxas names a function by its symbol, which may be a kernel's or one that a kernel calls.
  Diagnostic onSymbolIn(const LogEntry& entry) const {
    for (const PtxEntry& kernel : outline_.entries()) {
      const QRegularExpression word("(function|entry) '?" +
                                    QRegularExpression::escape(kernel.symbol) + "\\b");
      if (!kernel.line || !entry.message.contains(word)) continue;
      return onLine(*kernel.line,
                    {.message = '"' + demangleFunction(kernel.symbol).bareName + '"'});
    }
    static const QRegularExpression unresolved(R"(^Unresolved extern function '(\w+)')");
    const QByteArray name =
        demangleFunction(unresolved.match(entry.message).captured(1).toUtf8()).bareName.toUtf8();
    const auto use = std::ranges::find(file_.tokens(), name, &Token::bytes);
    if (use != file_.tokens().end()) return file_.diagnostic(spanOf({&*use, 1}), {});
    return {.file = file_.name()};
  }

  Diagnostic placed(const LogEntry& entry) const {
    if (entry.atEndOfSource) {
      const Tokens tokens = file_.tokens();
      return file_.diagnostic(tokens.empty() ? SourceSpan() : spanOf(tokens.last(1)), {});
    }
    if (const auto line = entry.ptxLine ? outline_.sourceLine(*entry.ptxLine) : std::nullopt) {
      return onLine(*line, {});
    }
    if (!entry.place || isGenerated(entry)) return onSymbolIn(entry);
    if (entry.place->line == 0) return {.file = entry.place->file};
    if (entry.place->file == file_.name()) return onLine(entry.place->line, entry);
    Diagnostic inHeader{.file = entry.place->file, .line = entry.place->line};
    if (entry.caret && !unit_.preprocessed)
      inHeader.column = characterCount(entry.sourceLine.left(*entry.caret)) + 1;
    return inHeader;
  }

  /// An error deep in a header is only of use with the user's line that led there.
  void noteWhereItWasReached(const LogEntry& entry) {
    const auto own = std::ranges::find(entry.chain, file_.name(), &LogPlace::file);
    if (own == entry.chain.end() || own->line == 0) return;
    diagnostics.append({Diagnostic::Severity::Note,
                        "reached from here: " + diagnostics.last().message, file_.name(),
                        own->line});
  }

  static constexpr const char* kNameMap = "__nv_name_map";

  const TranslationUnit& unit_;
  const SourceFile& file_;
  const PtxOutline& outline_;
  /// Indices into `diagnostics`, by a hash of the message and line.
  QMultiHash<size_t, qsizetype> inCode_;
};

void explainSilentFailure(const cuda::NvrtcOutput& output, const SourceFile& file,
                          QList<Diagnostic>& diagnostics) {
  if (!output.failure || hasErrors(diagnostics)) return;
  diagnostics.append({.message = output.failure->text(),
                      .file = file.name(),
                      .details = QString::fromUtf8(output.log).split('\n', Qt::SkipEmptyParts)});
}

}  // namespace

QList<Diagnostic> mapKernelLog(const cuda::NvrtcOutput& output, const TranslationUnit& unit,
                               const SourceFile& file, const PtxOutline& outline) {
  LogMapper mapper(unit, file, outline);
  for (const LogEntry& entry : entriesOf(output)) {
    const std::optional<SourceSpan> directive = mapper.directiveSpan(entry);
    // The harness has every warning about a //> line.
    if (LogMapper::isGenerated(entry) && entry.severity != Diagnostic::Severity::Error) continue;
    if (directive) {
      mapper.addToDirective(entry, *directive);
    } else {
      mapper.addToCode(entry);
    }
  }
  explainSilentFailure(output, file, mapper.diagnostics);
  return mapper.diagnostics;
}

bool failsOnlyInSources(const cuda::NvrtcOutput& output, const SourceSet& sources) {
  QList<LogEntry> errors = entriesOf(output);
  errors.removeIf(
      [](const LogEntry& entry) { return entry.severity != Diagnostic::Severity::Error; });
  return !errors.isEmpty() && std::ranges::all_of(errors, [&](const LogEntry& entry) {
    // What has no place is ptxas's, which only sees code that was instantiated.
    return !entry.place || std::ranges::any_of(sources.sources(), [&](const Source& source) {
      return source.file.name() == entry.place->file;
    });
  });
}

QList<Diagnostic> mapHarnessLog(const cuda::NvrtcOutput& output, const TranslationUnit& unit,
                                const SourceFile& file, bool kernelsFailed) {
  const PtxOutline noOutline({}, {});
  LogMapper mapper(unit, file, noOutline);
  for (const LogEntry& entry : entriesOf(output)) {
    const bool error = entry.severity == Diagnostic::Severity::Error;
    // A template of the user's may fail only for the arguments that a //> line gives it.
    std::optional<SourceSpan> directive = mapper.directiveSpan(entry);
    if (!directive && error) directive = mapper.instantiatingDirective(entry);
    if (directive) {
      mapper.addToDirective(entry, *directive);
    } else if (error && kernelsFailed) {
      return {};  // the code is broken, and what the //> lines make of it is noise
    } else if (error && !hasErrors(mapper.diagnostics)) {
      // The skeleton's lines are not the file's.
      mapper.diagnostics.append(
          {.message = "in the //> lines: " + demangleAll(reworded(entry.message)),
           .file = file.name()});
    }
  }
  explainSilentFailure(output, file, mapper.diagnostics);
  return mapper.diagnostics;
}

}  // namespace kernelpad
