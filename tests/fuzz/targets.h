#pragma once

#include <QByteArray>
#include <QMap>
#include <QString>

/// Each target gives any bytes to some parsers as the product would, and throws BrokenInvariant if
/// what they make of them is wrong.
namespace kernelpad::fuzz {

void fuzzDirectives(const QByteArray& input);
/// Each form feed starts a header: "1.h", "2.h" and so on.
void fuzzSourcePass(const QByteArray& input);
void fuzzLogs(const QByteArray& input);
void fuzzPtx(const QByteArray& input);
void fuzzListings(const QByteArray& input);
/// The first four bytes choose the buffer, and the file follows.
void fuzzNpy(const QByteArray& input);
/// The first byte chooses between a raw stream and each kind of answer.
void fuzzMessages(const QByteArray& input);
void fuzzRecording(const QByteArray& input);
void fuzzStoredRun(const QByteArray& input);
void fuzzEditorHelp(const QByteArray& input);
void fuzzClangdMessages(const QByteArray& input);
/// It stands for each file of a process in /proc.
void fuzzProcessText(const QByteArray& input);
void fuzzSymbols(const QByteArray& input);
void fuzzExif(const QByteArray& input);

using FuzzTarget = void (*)(const QByteArray&);

const QMap<QString, FuzzTarget>& fuzzTargets();

}  // namespace kernelpad::fuzz
