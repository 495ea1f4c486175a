#pragma once

#include <tl/expected.hpp>

#include <QStringList>

#include "core/base/fields.h"

namespace kernelpad {

/// Why a piece of work could not be done at all.
struct Problem {
  /// Whose it is to mend. The values are kpad's exit codes.
  enum class Cause { UserCode = 1, Usage = 2, Machine = 3 };

  Cause cause = Cause::Machine;
  QString message;
  /// What to do about it, or empty.
  QString remedy;
  /// Leave to run host code is all that is missing.
  bool lacksPermission = false;

  KERNELPAD_FIELDS(cause, message, remedy, lacksPermission)
};

template <class T>
using Result = tl::expected<T, Problem>;

inline tl::unexpected<Problem> codeProblem(QString message, QString remedy = {}) {
  return tl::unexpected(Problem{Problem::Cause::UserCode, std::move(message), std::move(remedy)});
}

inline tl::unexpected<Problem> usageProblem(QString message, QString remedy = {}) {
  return tl::unexpected(Problem{Problem::Cause::Usage, std::move(message), std::move(remedy)});
}

inline tl::unexpected<Problem> machineProblem(QString message, QString remedy = {}) {
  return tl::unexpected(Problem{Problem::Cause::Machine, std::move(message), std::move(remedy)});
}

}  // namespace kernelpad

/// Returns from the enclosing function with the error of a tl::expected, if it holds one.
#define KERNELPAD_TRY(expression)                                                  \
  do {                                                                             \
    if (auto&& tried = (expression); !tried) return tl::unexpected(tried.error()); \
  } while (false)
