#pragma once

#include "core/base/protected_files.h"
#include "core/source/experiment.h"
#include "core/source/source_set.h"

/// The files that a kernel file reads: its headers and its data.
namespace kernelpad {

/// Where the headers and data of the file with this name are looked for, in order. `given` are the
/// folders of the command line or of the settings.
QStringList inputFoldersOf(const QString& name, const Experiment& experiment,
                           const QStringList& given);

/// In the first of those folders that has it, or else in the file's own.
QString findInputFile(const QString& written, const SourceSet& sources);

/// The path that a load("FILE") leads to, as DataPath takes it. Empty if the value loads none.
QString fileLoadedBy(const Fragment& value, const SourceSet& sources);

/// Adds the file, its local headers, its data and its references. This needs no compiler, and the
/// text may have errors.
void protectInputs(ProtectedFiles& files, const QString& name, const QString& text,
                   const QStringList& includeFolders);

}  // namespace kernelpad
