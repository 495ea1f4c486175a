#pragma once

#include "core/source/directives.h"

/// Parses the lines that say what a variant does. Each serves as a Directive's `parse`.
namespace kernelpad {

Parsed parseVariant(LineParser& line, Tokens tokens);
Parsed parseLaunch(LineParser& line, Tokens tokens);
Parsed parseCall(LineParser& line, Tokens tokens);
Parsed parseRepeat(LineParser& line, Tokens tokens);
Parsed parseEnd(LineParser& line, Tokens tokens);
Parsed parseSwap(LineParser& line, Tokens tokens);
Parsed parseGraph(LineParser& line, Tokens tokens);

}  // namespace kernelpad
