#pragma once

#include "core/source/directives.h"

/// Parses the lines that give a kernel another way to see a buffer. Each serves as a Directive's
/// `parse`.
namespace kernelpad {

Parsed parseTexture(LineParser& line, Tokens tokens);
Parsed parseSurface(LineParser& line, Tokens tokens);
Parsed parseTensorMap(LineParser& line, Tokens tokens);

}  // namespace kernelpad
