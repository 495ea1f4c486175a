#pragma once

#include <QProcess>

#include "core/report/doctor.h"

/// Finding clangd and clang-format, which the editor can do without.
namespace kernelpad {

enum class ClangTool { Clangd, Format };

/// Older ones reject launches and newer intrinsics, with CUDA's present headers.
constexpr int kOldestClangd = 19;

/// The one that KERNELPAD_CLANGD or KERNELPAD_CLANG_FORMAT names, or else the newest on PATH.
Result<QString> findClangTool(ClangTool tool);
/// Refuses a clangd that is too old. `words` are its own, such as "Debian clangd version 19.1.7".
Result<void> checkClangdVersion(const QString& words);

/// Runs a program to its end, and gives its output or the first line of its complaint. Nothing is
/// called once `owner` is gone.
void runClangTool(const QString& program, const QStringList& arguments, const QByteArray& input,
                  QObject& owner, const std::function<void(const Result<QByteArray>&)>& done);

/// What the doctor says of both.
void surveyClangTools(QObject& owner, const std::function<void(const QList<Finding>&)>& done);

}  // namespace kernelpad
