#pragma once

#include "core/model/execution.h"

namespace kernelpad::runtime {

/// Adds an edit to a fault about a program that is too large, and the words for it. The first of
/// `constants` that can shrink is to make `amount`, which counts threads or bytes, about `factor`
/// times smaller. One that the program reads from its arguments or its input gets only words.
/// Returns whether any is named.
bool offerSmallerSize(ProgramFault& fault, const QList<SizeConstant>& constants, double amount,
                      double factor);
/// Likewise for the rounds of a loop.
bool offerFewerRounds(ProgramFault& fault, const QList<SizeConstant>& constants, double factor);
void offerNoEdit(ProgramFault& fault);

}  // namespace kernelpad::runtime
