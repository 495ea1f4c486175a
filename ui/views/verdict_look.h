#pragma once

#include "core/model/diagnostic.h"
#include "core/model/result.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {

/// A verdict is always shown by a word and a symbol as well as a colour.
struct VerdictLook {
  QString word;
  QString icon;
  Colour colour;
};

VerdictLook lookOf(const VariantResult& variant);
/// For a whole run, where `shown` has failed if any variant has. An exercise's marking may have
/// overruled it.
VerdictLook lookOfRun(const VariantResult& shown, const QStringList& unfinished,
                      bool overruled = false);
Colour colourOf(const Comparison& comparison);
Colour colourOf(Diagnostic::Severity severity);

}  // namespace kernelpad::ui
