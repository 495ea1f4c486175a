#pragma once

#include "core/model/executable.h"
#include "core/source/source_set.h"

namespace kernelpad {

/// The launches of a program, and its calls that make, copy or fill memory. Each set is one of its
/// files.
QList<HostCallSite> findHostCallSites(const std::vector<const SourceSet*>& sets);

/// For one run: a size that an argument gives takes the place of its default. Its `edit.old` is
/// then that argument.
void applyArguments(QList<HostCallSite>& sites, const QStringList& arguments);

/// Whether the file defines main().
bool definesMain(const SourceFile& file);

}  // namespace kernelpad
