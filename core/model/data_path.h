#pragma once

#include <QString>

namespace kernelpad {

/// What a load("FILE") or a load("FILE:NAME") names.
struct DataPath {
  QString file;
  /// One of an archive's arrays, or empty.
  QString array;

  /// Only an archive's name is split, so other files may have a colon in theirs.
  explicit DataPath(const QString& path) : file(path) {
    for (const QString suffix : {".npz:", ".safetensors:"}) {
      const qsizetype at = file.indexOf(suffix, 0, Qt::CaseInsensitive);
      if (at < 0) continue;
      array = path.sliced(at + suffix.size());
      file.truncate(at + suffix.size() - 1);
    }
  }

  /// The same array of a file that lies elsewhere.
  QString movedTo(const QString& other) const {
    return array.isEmpty() ? other : other + ':' + array;
  }
};

}  // namespace kernelpad
