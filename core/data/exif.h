#pragma once

#include <QByteArrayView>

namespace kernelpad {

/// How the pixels of a photograph are stored, against the way that it is shown.
struct ImageOrientation {
  /// The stored rows are the shown columns.
  bool transposed = false;
  /// Of the stored rows and columns, each is read from its end.
  bool rowsReversed = false;
  bool columnsReversed = false;

  bool operator==(const ImageOrientation&) const = default;
};

/// What the EXIF data of a JPEG or PNG file says. With none, or none that is sound, it is upright.
ImageOrientation exifOrientationOf(QByteArrayView file);

}  // namespace kernelpad
