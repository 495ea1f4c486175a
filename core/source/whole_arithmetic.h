#pragma once

#include <functional>
#include <optional>

#include "core/source/lexer.h"

namespace kernelpad {

bool isWholeType(const Token& token);

using NamedValues = std::function<std::optional<qint64>(const Token& name)>;

/// Works out + - * / << and >> of numbers, casts and names. Absent unless that gives a whole
/// number. Without `names`, none has a value.
std::optional<qint64> wholeValueOf(Tokens expression, const NamedValues& names = {});

}  // namespace kernelpad
