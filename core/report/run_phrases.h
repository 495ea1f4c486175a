#pragma once

#include "core/report/assessment.h"

/// A whole run in words, for a terminal or a page.
namespace kernelpad::phrases {

/// The variants side by side, under a row of headings. What is unknown is empty.
QList<QStringList> variantsTable(const RunResult& run);

/// One sentence on what is most amiss with it; empty if nothing is.
QString firstFailure(const VariantResult& variant);
/// Names the variants that a run ended without; empty if there are none.
QString unfinished(const QStringList& names);

/// All that lies behind a variant's verdict and time, a line each. `assessment` may be null.
QStringList details(const RunResult& run, const VariantResult& variant,
                    const Assessment* assessment, const QString& path);

}  // namespace kernelpad::phrases
