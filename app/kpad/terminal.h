#pragma once

#include <QJsonDocument>
#include <QJsonObject>

#include <cstdio>

#include "core/base/problem.h"
#include "core/model/diagnostic.h"

/// Writing for people and for scripts. Colour and progress appear only on a terminal.
namespace kernelpad::cli {

/// Before any file is opened.
void prepareStreams();
/// Whether a write to standard output has failed. Nothing more is written there after that.
bool outputFailed();
/// The process's exit code: the command's, unless its output was lost.
int finishOutput(int exitCode);

/// Of the terminal that standard output goes to, in characters. Absent for a file or a pipe.
std::optional<int> terminalWidth();

enum class Tone { Strong, Good, Doubtful, Bad };

QString toned(const QString& text, Tone tone, FILE* stream = stdout);

void printLine(const QString& text = {}, FILE* stream = stdout);
void printBytes(const QByteArray& bytes, FILE* stream);
void printJson(const QJsonObject& object,
               QJsonDocument::JsonFormat format = QJsonDocument::Indented);
/// Prints the problem in the form asked for, and returns its exit code.
int fail(const Problem& problem, bool asJson);
/// Pads the columns to one width, and leaves out those that are empty under their heading.
/// Columns from `firstNumeric` on are aligned to the right.
void printTable(const QList<QStringList>& rows, qsizetype firstNumeric);

/// These go to standard error.
void printProblem(const Problem& problem);
void printDiagnostics(const QList<Diagnostic>& diagnostics);
/// Replaces the last such line. Empty text removes it.
void showProgress(const QString& text);

}  // namespace kernelpad::cli
