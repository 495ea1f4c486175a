#pragma once

#include <functional>

#include "core/model/members.h"

namespace kernelpad {

/// One element with the fewest digits that tell it from every other value. A vector is "(1, 2)".
/// A struct is "{x = 1, ids = (2, 3)}", or without its members its bytes in hexadecimal.
QString elementText(QByteArrayView bytes, const kernelpad_layout::ElementType& type,
                    const Members& members = {});

/// One of a member's numbers. `element` is the whole struct.
QString scalarText(QByteArrayView element, const Member& member, qint64 index);

using ScalarFunction = std::function<QString(const Member&, qint64 index)>;
using ScalarTest = std::function<bool(const Member&, qint64 index)>;

/// The text of a struct, of which `textOf` gives each number. It has the first few of a long
/// array. With `matters`, it has only the first few numbers for which that holds.
QString structText(const Members& members, const ScalarFunction& textOf,
                   const ScalarTest& matters = {});

}  // namespace kernelpad
