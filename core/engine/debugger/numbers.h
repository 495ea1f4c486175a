#pragma once

#include "core/engine/debugger/evaluator.h"

/// C's arithmetic on data that have been read. An operand that is not Known makes the result so.
/// What C does not allow throws Meaningless.
namespace kernelpad::sim {

/// Takes the names of WatchExpression: "int", "unsigned long", "float" and so on.
const ptx::DebugType* numberType(std::string_view name);
Datum converted(const Datum& number, const ptx::DebugType* type);
bool isTrue(const Datum& number);
Datum signOperation(const std::string& sign, const Datum& operand);
Datum binaryOperation(const std::string& sign, const Datum& left, const Datum& right);
Datum chosen(const Datum& test, const Datum& first, const Datum& second);
Datum called(const std::string& function, const std::vector<Datum>& arguments);

}  // namespace kernelpad::sim
