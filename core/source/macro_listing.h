#pragma once

#include <map>

#include "core/source/source_set.h"
#include "core/source/watch_expression.h"

/// Debug information has no macros. So the debug build ends in a text variable, in which the
/// preprocessor itself spells out what each stands for.
namespace kernelpad {

/// The variable's symbol has this in it.
constexpr std::string_view kMacroListingName = "__kernelpad_macros";

/// The code that goes after the user's. It lists the macros without parameters that the code names,
/// also by way of other macros, wherever they are defined.
QByteArray macroListingCode(const SourceSet& set);

/// By their names. A problem says why the debugger cannot use that macro.
using ListedMacros = std::map<std::string, Result<WatchExpression>>;
ListedMacros readMacroListing(const QByteArray& text);
/// The sentence for one that is no expression, or one with parts that the debugger does not know.
QString cannotWorkOutMacro(const QString& name);

}  // namespace kernelpad
