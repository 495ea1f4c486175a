#include "core/source/options.h"

#include <QRegularExpression>

#include <algorithm>

#include "core/source/lexer.h"

namespace kernelpad {
namespace {

struct KnownFlag {
  const char* name;
  /// The short spelling, or null.
  const char* alias;
  /// A pattern for the value; null if the flag takes none.
  const char* values;
};

constexpr const char* kBoolean = "true|false";
constexpr KnownFlag kKnownFlags[] = {
    {"use_fast_math", nullptr, nullptr},
    {"ftz", nullptr, kBoolean},
    {"prec-div", nullptr, kBoolean},
    {"prec-sqrt", nullptr, kBoolean},
    {"fmad", nullptr, kBoolean},
    {"maxrregcount", nullptr, "[0-9]{1,3}"},
    {"extra-device-vectorization", nullptr, nullptr},
    {"restrict", nullptr, nullptr},
    {"device-debug", "G", nullptr},
    {"dopt", nullptr, "on"},
    {"device-int128", nullptr, nullptr},
    {"device-as-default-execution-space", "default-device", nullptr},
    {"disable-warnings", "w", nullptr},
    {"diag-suppress", nullptr, "[0-9]+(,[0-9]+)*"},
    {"ptxas-options", "Xptxas", "-O[0-3]|-v|-dlcm=(ca|cg|cs|cv)|-dscm=(wb|cg|cs|wt)"},
    {"compiler-options", "Xcompiler", "-fopenmp|-pthread|-Wall"},
    {"relocatable-device-code", "rdc", kBoolean},
    {"default-stream", nullptr, "legacy|per-thread"},
    {"std", nullptr, R"(c\+\+(14|17|20))"},
    {"gpu-architecture", "arch", "(sm|compute)_[0-9]{2,3}[af]?"},
    {"define-macro", "D", ".+"},
    {"undefine-macro", "U", R"([A-Za-z_]\w*)"},
    {"include-path", "I", ".+"},
};

// nvcc's habits that change nothing in device code, which is optimised and has line information as
// it is. The libraries that a program needs are found from what it calls.
bool isAlreadySo(const QString& word) {
  static const QRegularExpression pattern(
      "^--?(O[23]|lineinfo|generate-line-info|expt-relaxed-constexpr|(expt-)?extended-lambda|"
      "l(m|pthread|gomp|cuda|cudart|nvrtc|cublas|cublasLt|curand|cufft|cusolver|cusparse))$");
  return pattern.match(word).hasMatch();
}

struct Word {
  QString text;
  SourceSpan span;
};

QList<Word> splitWords(const QByteArray& text, qsizetype offset) {
  // Latin-1 keeps one character a byte, so that positions are byte offsets.
  static const QRegularExpression pattern(R"((?:"[^"]*"|[^ \t])+)");
  QList<Word> words;
  for (const QRegularExpressionMatch& match : pattern.globalMatch(QString::fromLatin1(text))) {
    words.append({QString::fromUtf8(match.captured().toLatin1()).remove('"'),
                  {offset + match.capturedStart(), match.capturedLength()}});
  }
  return words;
}

struct SplitFlag {
  const KnownFlag* flag = nullptr;
  std::optional<QString> value;
};

SplitFlag splitFlag(const QString& word) {
  static const QRegularExpression joined("^-([DUI])=?(.+)$");
  static const QRegularExpression named("^--?([^=]+)(?:=(.*))?$");
  QRegularExpressionMatch match = joined.match(word);
  if (!match.hasMatch()) match = named.match(word);
  const QString name = match.captured(1);
  const auto* flag = std::ranges::find_if(kKnownFlags, [&](const KnownFlag& known) {
    return name == known.name || (known.alias != nullptr && name == known.alias);
  });
  if (flag == std::end(kKnownFlags)) return {};
  return {flag, match.hasCaptured(2) ? std::optional(match.captured(2)) : std::nullopt};
}

bool keep(CompilerOptions& options, const QString& name, const QString& value, SourceSpan span) {
  if (name == "define-macro") {
    const std::optional<Macro> macro = parseMacro(value);
    if (macro) options.macros.append({macro->name, macro->value, span});
    return macro.has_value();
  }
  if (name == "undefine-macro") {
    options.macros.append({value, std::nullopt, span});
  } else if (name == "include-path") {
    options.includeFolders.append(value);
  } else if (name == "gpu-architecture") {
    options.target = value;
  } else if (name == "compiler-options" || name == "relocatable-device-code" ||
             name == "default-stream") {
    options.programFlags.append("--" + name + '=' + value);
  } else if (name == "std") {
    options.standard = value.right(2).toInt();
  } else if (value != "-v") {
    options.flags.append("--" + name + (value.isEmpty() ? "" : '=' + value));
  }
  return true;
}

/// A backslash, a comment or a raw string could carry a #define over into the user's text.
bool endsWithItsLine(const QString& definition) {
  const QByteArray lines = definition.trimmed().toUtf8() + "\n;";
  const Token last = tokenize(lines).back();
  return last.firstOnLine && last.text == ";";
}

QString refusal(const QString& word) {
  QStringList names;
  for (const KnownFlag& flag : kKnownFlags) {
    names.append(flag.alias != nullptr ? QString("-") + flag.alias : QString("--") + flag.name);
  }
  return QString("\"%1\" is not among the options that a file may set: %2")
      .arg(word, names.join(", "));
}

}  // namespace

std::optional<Macro> parseMacro(const QString& definition) {
  static const QRegularExpression pattern(R"(\A([A-Za-z_]\w*(?:\([\w, .]*\))?)(?:=([^\n\r]*))?\z)");
  const QRegularExpressionMatch match = pattern.match(definition);
  if (!match.hasMatch() || !endsWithItsLine(definition)) return std::nullopt;
  return Macro{match.captured(1), match.hasCaptured(2) ? match.captured(2) : "1"};
}

tl::expected<void, Mistake> addOptions(CompilerOptions& options, const QByteArray& text,
                                       qsizetype offset) {
  options.span = {offset, text.size()};
  const QList<Word> words = splitWords(text, offset);
  for (qsizetype at = 0; at < words.size(); ++at) {
    const Word& word = words[at];
    if (word.text == "-O2" || word.text == "-O3") options.programFlags.append(word.text);
    if (isAlreadySo(word.text)) continue;
    auto [flag, value] = splitFlag(word.text);
    if (flag == nullptr) return tl::unexpected(Mistake{word.span, refusal(word.text)});
    if (flag->values != nullptr && !value && at + 1 < words.size()) value = words[++at].text;

    const QRegularExpression accepted(QRegularExpression::anchoredPattern(flag->values));
    if (!accepted.match(value.value_or("")).hasMatch() ||
        !keep(options, flag->name, value.value_or(""), word.span)) {
      const QString message =
          flag->values == nullptr
              ? QString("--%1 takes no value").arg(flag->name)
              : QString("--%1 cannot take \"%2\"").arg(flag->name, value.value_or(""));
      return tl::unexpected(Mistake{word.span, message});
    }
  }
  return {};
}

}  // namespace kernelpad
