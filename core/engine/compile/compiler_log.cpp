#include "core/engine/compile/compiler_log.h"

#include <QRegularExpression>

namespace kernelpad {
namespace {

Diagnostic::Severity severityOf(const QString& word) {
  if (word.contains("warning", Qt::CaseInsensitive)) return Diagnostic::Severity::Warning;
  if (word.toLower() == "note" || word == "remark") return Diagnostic::Severity::Note;
  return Diagnostic::Severity::Error;
}

std::optional<LogEntry> parseHeading(const QString& line) {
  static const QRegularExpression frontEnd(
      R"(^(?:(\S.*?)\((\d+)\): |(At end of source): |nvrtc: |<[\w -]+>: )?)"
      R"(((?:catastrophic |internal |[Cc]ommand-line )?[Ee]rror|[Ww]arning|[Nn]ote|remark)(?: #[\w-]+)? ?: (.*)$)");
  static const QRegularExpression ptxas(
      R"(^ptxas (?:.*?, line (\d+); )?(error|warning|fatal) *: (.*)$)");

  // That of nvcc's host compiler.
  static const QRegularExpression preprocessor(
      R"(^(\S.*?):(\d+)(?::\d+)?: (?:fatal )?(error|warning|note): (.*)$)");

  LogEntry entry;
  if (const auto assembler = ptxas.match(line); assembler.hasMatch()) {
    entry.severity = severityOf(assembler.captured(2));
    entry.message = assembler.captured(3);
    if (assembler.hasCaptured(1)) entry.ptxLine = assembler.captured(1).toInt();
    return entry;
  }
  const auto match = frontEnd.match(line);
  if (!match.hasMatch()) {
    const auto early = preprocessor.match(line);
    if (!early.hasMatch()) return std::nullopt;
    entry.severity = severityOf(early.captured(3));
    entry.message = early.captured(4).replace(QRegularExpression("^#error "), "#error directive: ");
    entry.place = {early.captured(1), early.captured(2).toInt()};
    if (lacksHeader(line.toUtf8())) entry.topic = Diagnostic::Topic::MissingHeader;
    return entry;
  }
  entry.severity = severityOf(match.captured(4));
  entry.message = match.captured(5);
  entry.atEndOfSource = match.hasCaptured(3);
  if (match.hasCaptured(1)) entry.place = {match.captured(1), match.captured(2).toInt()};
  return entry;
}

void addDetail(LogEntry& entry, const QString& text) {
  static const QRegularExpression link(R"( at line (\d+)(?: of (.+))?$|^(.+)\((\d+)\): here$)");
  static const QRegularExpression excerpt(R"(^\d* *\|)");  // of the host compiler's
  if (text.contains(excerpt)) return;
  entry.details.append(text);
  const auto match = link.match(text);
  if (!match.hasMatch() || !entry.place) return;
  if (match.hasCaptured(3)) {
    entry.chain.append({match.captured(3), match.captured(4).toInt()});
  } else {
    entry.chain.append(
        {match.hasCaptured(2) ? match.captured(2) : entry.place->file, match.captured(1).toInt()});
  }
}

}  // namespace

QList<LogEntry> parseLog(const QByteArray& log) {
  constexpr qsizetype kIndent = 2;  // of the repeated line and its caret
  const QByteArrayList lines = log.split('\n');
  QList<LogEntry> entries;
  bool open = false;
  for (qsizetype at = 0; at < lines.size(); ++at) {
    const QByteArray& line = lines[at];
    const QString text = QString::fromUtf8(line);
    if (open && at + 1 < lines.size() && lines[at + 1].trimmed() == "^") {
      if (entries.last().caret) {  // it is a candidate's line
        ++at;
        continue;
      }
      entries.last().sourceLine = line.mid(kIndent);
      entries.last().caret = std::max<qsizetype>(0, lines[++at].indexOf('^') - kIndent);
    } else if (const auto entry = parseHeading(text)) {
      // The compiler follows an error with a note on each overload that it passed over.
      if (entry->severity == Diagnostic::Severity::Note && !entries.isEmpty()) {
        entries.last().details.append(entry->message);
      } else {
        entries.append(*entry);
      }
      open = true;
    } else if (open && (line.startsWith(' ') || line.endsWith("): here"))) {
      addDetail(entries.last(), text.trimmed());
    } else {
      open = false;
    }
  }
  // A header may define what the prelude has, as it would have after the C library's headers.
  static const QRegularExpression noise(
      "^Ptx assembly aborted|^incompatible redefinition of macro .*kernelpad/(?:prelude|torch)");
  entries.removeIf([](const LogEntry& entry) { return entry.message.contains(noise); });
  return entries;
}

bool lacksHeader(const QByteArray& log) {
  static const QRegularExpression words(
      R"((?m)^\S.*: fatal error: .*(?:: No such file or directory|' file not found)$)");
  return QString::fromUtf8(log).contains(words);
}

QHash<QByteArray, KernelResources> parseResources(const QByteArray& log) {
  static const QRegularExpression function(R"(^ptxas info +: Function properties for (\S+))");
  static const QRegularExpression figure(
      R"((\d+) (registers|barriers|bytes (?:smem|stack frame|cumulative stack size|spill stores|spill loads)))");
  QHash<QByteArray, KernelResources> found;
  QByteArray symbol;
  for (const QString& line : QString::fromUtf8(log).split('\n')) {
    if (const auto match = function.match(line); match.hasMatch())
      symbol = match.captured(1).toUtf8();
    if (symbol.isEmpty()) continue;
    KernelResources& resources = found[symbol];
    for (const QRegularExpressionMatch& match : figure.globalMatch(line)) {
      const qint64 value = match.captured(1).toLongLong();
      const QString what = match.captured(2);
      if (what == "barriers") resources.barriers = value;
      if (what == "registers") resources.registers = value;
      if (what.endsWith("smem")) resources.staticSharedBytes = value;
      if (what.contains("stack")) resources.stackBytes = std::max(resources.stackBytes, value);
      if (what.endsWith("stores")) resources.spillStoreBytes = value;
      if (what.endsWith("loads")) resources.spillLoadBytes = value;
    }
  }
  return found;
}

QHash<QByteArray, qint64> parseStackFrames(const QByteArray& log) {
  static const QRegularExpression frame(
      R"(Function properties for (\S+)\n[^\d\n]*(\d+) bytes stack frame)");
  QHash<QByteArray, qint64> found;
  for (const QRegularExpressionMatch& match : frame.globalMatch(QString::fromUtf8(log))) {
    qint64& bytes = found[match.captured(1).toUtf8()];
    bytes = std::max(bytes, match.captured(2).toLongLong());
  }
  return found;
}

}  // namespace kernelpad
