#include "core/engine/compile/hints.h"

#include <QRegularExpression>

#include "core/base/csv.h"

namespace kernelpad {
namespace {

struct Hint {
  QRegularExpression message;
  /// What the source line must hold too.
  QRegularExpression line;
  /// It applies below this compute capability only, such as 80; 0 for all.
  int below = 0;
  QString text;
};

const QList<Hint>& knownHints() {
  static const QList<Hint> hints = [] {
    QList<Hint> all;
    for (const auto& row : csv::resourceTable("source/hints.csv")) {
      // A quote in a pattern is written as a backtick, which spares the table its escapes.
      all.append({QRegularExpression(QString(row["message"]).replace('`', '"')),
                  QRegularExpression(row["line"]), row["below"].toInt(), row["hint"]});
    }
    return all;
  }();
  return hints;
}

QString lineOf(const Diagnostic& diagnostic, const SourceSet& sources) {
  for (const Source& source : sources.sources()) {
    if (diagnostic.line && source.file.name() == diagnostic.file)
      return source.file.textOf(source.file.lineSpan(*diagnostic.line));
  }
  return {};
}

/// The compiler says only "internal error" of a call that the user has declared.
void nameDeviceSynchronize(Diagnostic& diagnostic, const UnitBuilder& units) {
  if (!diagnostic.message.contains("internal error")) return;
  for (const Source& source : units.sources.sources()) {
    for (const Declaration& function : source.outline.declarations) {
      const auto call = std::ranges::find(function.body, "cudaDeviceSynchronize", &Token::text);
      if (function.kind != Declaration::Kind::Device || call == function.body.end()) continue;
      diagnostic = source.file.diagnostic(
          spanOf({&*call, 1}), "\"cudaDeviceSynchronize\" cannot be called from device code");
      return;
    }
  }
}

void nameHostCode(Diagnostic& diagnostic, const DeviceCode& code) {
  static const QRegularExpression absent(
      R"re(^(?:identifier "(\w+)" is undefined|(?:class|namespace) ".*" has no member "(\w+)"|)re"
      R"re(the (?:global scope has|file declares) no "(\w+)"|function "(?:.*::)?(\w+)(?:\(.*)?".* cannot be referenced -- it is a deleted|)re"
      R"re(the default constructor of "(?:.*::)?(\w+)(?:<.*)?" cannot be referenced))re");
  const QRegularExpressionMatch match = absent.match(diagnostic.message);
  const QString name = match.captured(match.lastCapturedIndex());
  if (diagnostic.message.startsWith("A function without execution space annotations")) {
    diagnostic.message = "this function is marked neither __global__ nor __device__";
  } else if (code.hostFunctions.contains(name)) {
    diagnostic.message =
        QString("\"%1\" is a host function, which device code cannot call").arg(name);
  } else if (code.hostVariables.contains(name)) {
    diagnostic.message =
        QString("\"%1\" is a host variable, which device code cannot use").arg(name);
  }
}

/// The line of a function that is unknown only because it stands below its use.
std::optional<int> laterDefinition(const Diagnostic& diagnostic, const SourceSet& sources) {
  static const QRegularExpression undefined(R"re(^identifier "(\w+)" is undefined)re");
  const QByteArray name = undefined.match(diagnostic.message).captured(1).toUtf8();
  const Source& source = sources.sources()[0];
  if (name.isEmpty() || !diagnostic.line || diagnostic.file != source.file.name())
    return std::nullopt;
  for (const Declaration& function : source.outline.declarations) {
    if (function.kind != Declaration::Kind::Device || !function.parameters ||
        !function.space.empty() || std::ranges::count(function.names, viewOf(name)) == 0)
      continue;
    const int line = source.file.lineAt(function.tokens.front().offset);
    return line > *diagnostic.line ? std::optional(line) : std::nullopt;
  }
  return std::nullopt;
}

QString hintFor(const Diagnostic& diagnostic, const UnitBuilder& units) {
  const QString line = lineOf(diagnostic, units.sources);
  static const QRegularExpression designator(R"((?:^|[{,])\s*\.[A-Za-z_]\w*\s*[={])");
  if (!hasCpp20(units.compiler) && diagnostic.message == "expected an expression" &&
      line.contains(designator)) {
    return "Designated initialisers are C++20, which NVRTC " +
           versionText(units.compiler.library.version) +
           " lacks. Give the members in order with no names, or use NVRTC 12 or later.";
  }
  // A header that only the compiler found is known to it by its real path.
  if (diagnostic.message.startsWith("Parsing error near") &&
      units.sources.folders().user.join(QString()).contains('"')) {
    return "ptxas cannot read a \" in the path of a header that a macro names. Name the header in "
           "the #include line itself, or rename its folder.";
  }
  if (const std::optional<int> later = laterDefinition(diagnostic, units.sources))
    return QString("It stands further down, on line %1. Move it above its first use.").arg(*later);
  const int capability = units.target.capability;
  for (const Hint& hint : knownHints()) {
    if (!diagnostic.message.contains(hint.message) || !line.contains(hint.line)) continue;
    if (hint.below == 0) return hint.text;
    if (capability >= hint.below) continue;
    return QString("%1 The target is %2; choose a newer one, as with //> options -arch=sm_%3")
        .arg(hint.text, units.target.name(), QString::number(hint.below));
  }
  static const QRegularExpression ofTorch(R"(^namespace "(?:at|c10|torch)\b.* has no member)");
  if (units.code.usesTorchStandIn() && diagnostic.message.contains(ofTorch)) {
    return "Kernelpad supplies only part of PyTorch. For the rest, name its include folders and "
           "Python's with -I.";
  }
  static const QRegularExpression unknown(
      R"(" is undefined$|must be a class or namespace name|is not a template$)");
  const QStringList missing = units.sources.included(Include::Kind::Missing);
  if (missing.isEmpty() || !diagnostic.message.contains(unknown)) return {};
  return "It may be declared in a header that was not found: " + missing.join(", ") + '.';
}

}  // namespace

void addHints(QList<Diagnostic>& diagnostics, const UnitBuilder& units) {
  for (Diagnostic& diagnostic : diagnostics) {
    if (!diagnostic.hint.isEmpty() || diagnostic.severity == Diagnostic::Severity::Note) continue;
    nameDeviceSynchronize(diagnostic, units);
    if (units.nvcc == nullptr) nameHostCode(diagnostic, units.code);
    diagnostic.hint = hintFor(diagnostic, units);
  }
}

}  // namespace kernelpad
