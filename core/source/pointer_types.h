#pragma once

#include "core/source/host_code.h"

namespace kernelpad {

/// What the pointer or array with this one name points to, as the nearest declaration in scope at
/// `place` writes it. Empty if that is not found, or is no pointer.
Tokens pointeeTypeOf(Tokens name, const HostPlace& place);
/// Whether that declaration is of a pointer, and not of an array.
bool isPointer(const Token& name, const HostPlace& place);

}  // namespace kernelpad
