#pragma once

#include <QString>

#include "resources/device/layout.h"

namespace kernelpad {

/// One element with the fewest digits that tell it from every other value. A vector is "(1, 2)",
/// and a struct is its bytes in hexadecimal.
QString elementText(QByteArrayView bytes, const kernelpad_layout::ElementType& type);

}  // namespace kernelpad
