#include "app/kpad/terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <QMap>

#include "core/base/descriptor.h"
#include "core/report/json.h"
#include "core/report/phrases.h"

namespace kernelpad::cli {
namespace {

bool isTerminal(FILE* stream) { return isatty(fileno(stream)) != 0 && qgetenv("TERM") != "dumb"; }

/// The system's number for the first failure of standard output, or 0.
int outputError = 0;

void write(const QByteArray& bytes, FILE* stream) {
  if (stream != stdout) {
    writeAll(fileno(stream), bytes);
  } else if (outputError == 0) {
    outputError = writeAll(STDOUT_FILENO, bytes);
  }
}

}  // namespace

void prepareStreams() {
  ignoreWriteSignals();
  // The next file to be opened would take a closed stream's number, and get what is printed.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

bool outputFailed() { return outputError != 0; }

int finishOutput(int exitCode) {
  if (!outputFailed()) return exitCode;
  const Problem problem{Problem::Cause::Usage,
                        "Cannot write to standard output: " + qt_error_string(outputError) + '.'};
  // A reader such as head leaves on purpose.
  if (outputError != EPIPE) printProblem(problem);
  return static_cast<int>(problem.cause);
}

std::optional<int> terminalWidth() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

QString toned(const QString& text, Tone tone, FILE* stream) {
  if (!isTerminal(stream) || !qEnvironmentVariableIsEmpty("NO_COLOR")) return text;
  static const QMap<Tone, QString> codes = {
      {Tone::Strong, "1"}, {Tone::Good, "1;32"}, {Tone::Doubtful, "1;33"}, {Tone::Bad, "1;31"}};
  return "\x1b[" + codes[tone] + 'm' + text + "\x1b[0m";
}

void printLine(const QString& text, FILE* stream) { write(text.toUtf8() + '\n', stream); }

void printBytes(const QByteArray& bytes, FILE* stream) { write(bytes, stream); }

void printJson(const QJsonObject& object, QJsonDocument::JsonFormat format) {
  write(QJsonDocument(object).toJson(format).trimmed() + '\n', stdout);
}

int fail(const Problem& problem, bool asJson) {
  if (asJson) {
    printJson(json::failure(problem), QJsonDocument::Compact);
  } else {
    printProblem(problem);
  }
  return static_cast<int>(problem.cause);
}

void printTable(const QList<QStringList>& rows, qsizetype firstNumeric) {
  QStringList lines(rows.size());
  for (qsizetype column = 0; column < rows.first().size(); ++column) {
    qsizetype width = 0;
    for (const QStringList& row : rows.mid(1)) width = std::max(width, row[column].size());
    if (width == 0) continue;
    width = std::max(width, rows.first()[column].size());
    for (qsizetype row = 0; row < rows.size(); ++row) {
      const QString& cell = rows[row][column];
      lines[row] +=
          (column < firstNumeric ? cell.leftJustified(width) : cell.rightJustified(width)) + "  ";
    }
  }
  static const QRegularExpression trailingSpaces(" +$");
  lines.replaceInStrings(trailingSpaces, {});
  printLine(toned(lines.takeFirst(), Tone::Strong));
  for (const QString& line : std::as_const(lines)) printLine(line);
}

void printProblem(const Problem& problem) {
  printLine("kpad: " + toned("error: ", Tone::Bad, stderr) + problem.message, stderr);
  if (!problem.remedy.isEmpty()) printLine("  " + problem.remedy, stderr);
}

void printDiagnostics(const QList<Diagnostic>& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    const bool error = diagnostic.severity == Diagnostic::Severity::Error;
    const QString line = phrases::diagnostic(diagnostic);
    const qsizetype heading = line.size() - diagnostic.message.size();
    printLine(
        toned(line.left(heading), error ? Tone::Bad : Tone::Doubtful, stderr) + diagnostic.message,
        stderr);
    for (const QString& detail : diagnostic.details) printLine("    " + detail, stderr);
    if (!diagnostic.hint.isEmpty()) printLine("    hint: " + diagnostic.hint, stderr);
  }
}

void showProgress(const QString& text) {
  if (isTerminal(stderr)) write("\r\x1b[K" + text.toUtf8(), stderr);
}

}  // namespace kernelpad::cli
