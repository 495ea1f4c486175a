#pragma once

#include <QStringList>

namespace kernelpad {

/// Whether the text ends in ".", "->" or "::" after something that can have members.
bool endsInMemberAccess(const QByteArray& text);

/// The members of what stands before the "." or "->" that ends the text, if its declaration there
/// shows it to be of one of CUDA's own types. Else empty.
QStringList builtInMembersAtEndOf(const QByteArray& text);

}  // namespace kernelpad
