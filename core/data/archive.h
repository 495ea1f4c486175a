#pragma once

#include <QMap>

#include "core/data/stored_array.h"

/// Files of several named arrays. Whatever is read from one keeps a reference to its file.
namespace kernelpad {

/// By each array's name, a function that reads its header.
using Archive = QMap<QString, std::function<Result<StoredArray>()>>;

/// A zip file of .npy files, stored or deflated, as numpy.savez and savez_compressed write it.
Result<Archive> openNpz(QIODevice& file);
Result<Archive> openSafetensors(QIODevice& file);

}  // namespace kernelpad
