#include "core/engine/compile/remarks.h"

#include <QRegularExpression>

#include <map>

#include "core/source/library_headers.h"

namespace kernelpad {
namespace {

bool isDoubleLiteral(const Token& token) {
  static const QRegularExpression pattern(
      R"(^(?:(?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)$)");
  return token.kind == Token::Kind::Number && pattern.match(token.bytes()).hasMatch();
}

std::optional<Diagnostic> doubleOn(int line, const SourceFile& file) {
  const SourceSpan span = file.lineSpan(line);
  const QByteArray text = file.textOf(span);
  const std::vector<Token> tokens = tokenize(text, span.offset);
  if (mentions(tokens, {"double", "printf"})) return std::nullopt;
  std::optional<Diagnostic> warning;
  for (const Token& token : tokens) {
    if (!isDoubleLiteral(token)) continue;
    const QString literal = token.bytes();
    const Diagnostic here = file.diagnostic(
        spanOf({&token, 1}), literal + " is a double, so this line computes in double precision",
        Diagnostic::Severity::Warning);
    if (!warning) {
      warning = here;
      warning->hint =
          QString(
              "Write %1f to stay in float. Most GPUs take 32 or 64 times as long over a double.")
              .arg(literal);
    }
    warning->fix.append({line, *here.column, here.length, literal + 'f'});
  }
  return warning;
}

QList<Diagnostic> noteOnHostCode(const SourceFile& file, const DeviceCode& code,
                                 const QString& meaning) {
  if (code.setAside.isEmpty()) return {};
  Diagnostic note = file.diagnostic({code.firstHostCode, 1}, "host code is set aside: " + meaning,
                                    Diagnostic::Severity::Note);
  note.topic = Diagnostic::Topic::HostCodeSetAside;
  return {note};
}

}  // namespace

QList<Diagnostic> remarksOn(const SourceSet& sources, const DeviceCode& code) {
  constexpr auto kNote = Diagnostic::Severity::Note;
  QList<Diagnostic> notes;
  QSet<QString> named;
  for (const Source& source : sources.sources()) {
    for (const Include& include : source.includes) {
      if (include.kind != Include::Kind::Missing || include.conditional ||
          named.contains(include.name))
        continue;
      named.insert(include.name);
      notes.append(source.file.diagnostic(
          include.span, QString("\"%1\" was not found, and is taken as empty").arg(include.name),
          kNote));
      notes.last().hint = isDeviceHeader(include.name)
                              ? "It is one of CUDA's headers. kpad doctor says how to get them."
                              : "If device code needs it, name its folder: //> options -I FOLDER";
    }
  }
  const SourceFile& file = sources.sources()[0].file;
  notes += code.doubts;
  notes += noteOnHostCode(file, code, "only device code is compiled and run");
  return notes;
}

QList<Diagnostic> remarksOnWhole(const SourceFile& file, const DeviceCode& code) {
  return noteOnHostCode(file, code, "nvcc reads it, but only device code is run");
}

QList<Diagnostic> remarkOnNoKernel(const SourceSet& sources) {
  const Source& source = sources.sources()[0];
  for (const Declaration& function : source.outline.declarations) {
    if (function.kind != Declaration::Kind::Device || function.body.empty()) continue;
    Diagnostic note = source.file.diagnostic(
        spanOf(function.tokens.first(1)),
        "a file with no kernel gives no code: a device function is compiled into its callers",
        Diagnostic::Severity::Note);
    note.hint = "To see its code, call it from a __global__ function.";
    return {note};
  }
  return {};
}

QList<Diagnostic> findAccidentalDoubles(const QByteArray& ptx, const PtxOutline& outline,
                                        const SourceFile& file) {
  if (!ptx.contains("cvt.f64.f32")) return {};
  struct Steps {
    bool widens = false;
    bool narrows = false;
  };
  std::map<int, Steps> lines;
  int number = 0;
  for (const QByteArray& instruction : ptx.split('\n')) {
    ++number;
    const std::optional<int> line =
        instruction.contains(".f64") ? outline.sourceLine(number) : std::nullopt;
    if (!line) continue;
    lines[*line].widens |= instruction.contains("cvt.f64.f32");
    lines[*line].narrows |= instruction.contains(".f32.f64");
  }
  QList<Diagnostic> warnings;
  for (const auto& [line, steps] : lines) {
    if (const auto warning = steps.widens && steps.narrows ? doubleOn(line, file) : std::nullopt)
      warnings.append(*warning);
  }
  return warnings;
}

QList<TextRange> rangesOf(const QList<SourceSpan>& spans, const SourceFile& file) {
  QList<TextRange> ranges;
  for (const SourceSpan span : spans) {
    const Diagnostic start = file.diagnostic({span.offset, 0}, {});
    const Diagnostic end = file.diagnostic({span.end(), 0}, {});
    ranges.append({*start.line, *start.column, *end.line, *end.column});
  }
  return ranges;
}

}  // namespace kernelpad
