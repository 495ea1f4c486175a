#pragma once

#include "core/base/problem.h"
#include "core/model/elements.h"
#include "core/model/program.h"

namespace kernelpad {

/// The dimensions of the array that a buffer of this name would load, outermost first. An image has
/// its rows and columns, and a complex number or a record counts as one element. A last
/// dimension of `components`, those of a vector type, is left out.
Result<QList<qint64>> dimensionsOfDataFile(const QString& path, const QString& bufferName,
                                           qint64 components = 1);

/// An array or an image as the bytes of a buffer of this shape. `path` is as DataPath takes it. If
/// it names none of an archive's arrays, that with the storage's name is taken, or the only one.
///
/// An image is converted to the buffer's channels: 1 is grey, 3 RGB and 4 RGBA. Floats get 0 to 1,
/// uint16 the whole of its range, and other integers 0 to 255. A photograph is turned upright.
/// `notes` gets a sentence for each change of that kind which the user may not expect.
Result<QByteArray> loadDataFile(const QString& path, const ProgramStorage& storage,
                                const layout::Shape& shape, QStringList* notes = nullptr);

}  // namespace kernelpad
