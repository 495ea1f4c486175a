#pragma once

#include "core/base/problem.h"

/// What builds leave on disk for later ones, in the user's cache folder. An entry is a folder that
/// is named after a hash of all that went into it, and never changes once it is there.
namespace kernelpad::build_cache {

/// The entries that were used longest ago go first.
constexpr qsizetype kMostEntries = 40;

/// The entry's folder, or empty if there is none or it is damaged.
QString find(const QByteArray& key);
QString folderFor(const QByteArray& key);
/// Each file is a name that ends in .o, .out or .cbor, and its bytes. Gives the folder.
Result<QString> store(const QByteArray& key, const QList<std::pair<QString, QByteArray>>& files);

}  // namespace kernelpad::build_cache
