#pragma once

#include <QStringList>

#include "core/source/source_file.h"

/// What a student has changed of an exercise's checks. It has no effect, so they should be told.
namespace kernelpad {

/// Whether the submission has //> lines, and they differ from the exercise's.
bool changesLines(const SourceFile& exercise, const SourceFile& submission);

/// The constants and macros that the exercise's lines name, and that the submission defines in
/// another way.
QStringList changedConstants(const SourceFile& exercise, const SourceFile& submission);

}  // namespace kernelpad
