#pragma once

#include "core/source/source_set.h"

namespace kernelpad {

/// Why writing `newName` for `name` at these offsets of one of the set's sources could change what
/// the code means; else empty. It goes by tokens, and would rather refuse a harmless name than pass
/// one that captures another.
QString clashOf(const QByteArray& name, const QByteArray& newName, const SourceSet& set,
                const Source& source, const QList<qsizetype>& offsets);

}  // namespace kernelpad
