#pragma once

#include <optional>
#include <stdexcept>

#include "core/source/source_file.h"

/// What several targets check, and how their bytes reach a parser.
namespace kernelpad::fuzz {

/// Nothing catches it under libFuzzer, which then keeps the input.
class BrokenInvariant : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

void ensure(bool holds, const char* invariant);
void ensureWithin(SourceSpan span, const SourceFile& file);
/// The editor can underline its place.
void ensureSound(const Diagnostic& diagnostic, const SourceFile& file);

/// As it would be compiled, or absent if it would be refused on opening. Its folder cannot exist.
std::optional<SourceFile> sourceFrom(const QByteArray& input);
/// The file's text after the edit.
QByteArray edited(const SourceFile& file, const Replacement& edit);
/// The path of a temporary file that holds the input until the next call.
QString fileHolding(const QByteArray& input);

}  // namespace kernelpad::fuzz
