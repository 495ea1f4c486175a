#pragma once

#include <QString>

#include <optional>

#include "core/data/npy.h"

/// From the C++ types of a captured launch's parameters to what //> lines can say.
namespace kernelpad::captured {

QString withoutQualifiers(QString type);
/// What the type points to, with no qualifiers. Empty if it is no pointer.
QString pointeeOf(const QString& type);
/// Absent for a struct.
std::optional<layout::ElementType> elementOfType(const QString& type);
/// Empty if no plain number says it exactly.
QString numberText(const QString& type, const QByteArray& bytes);
/// Whether many of these floats are so tiny that they are more likely integers.
bool seemsToHoldIntegers(const QByteArray& bytes, const layout::ElementType& element);
/// "float", "double", "int" or "unsigned char", going by the bits alone.
QString guessType(const QByteArray& bytes);

}  // namespace kernelpad::captured
