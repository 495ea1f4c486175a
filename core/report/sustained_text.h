#pragma once

#include "core/report/phrases.h"

/// The words for a variant that was run back to back.
namespace kernelpad::phrases {

/// Its mean time beside the usual one, and what that includes. Empty if it was not run so.
QString sustainedTime(const VariantResult& variant);
/// The clock, the power, the energy and the throttling. One that is missing is a dash and a reason.
QList<Figure> sustainedFigures(const Sustained& sustained);

}  // namespace kernelpad::phrases
