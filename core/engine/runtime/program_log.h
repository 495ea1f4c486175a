#pragma once

#include <map>
#include <span>

#include "core/base/bytes.h"
#include "core/engine/runtime/program_link.h"
#include "core/model/execution.h"

namespace kernelpad::runtime {

using Mistake = ProgramFault::Kind;
using Severity = Diagnostic::Severity;

template <class Body>
Body bodyOf(const wire::Request& request) {
  return fromBytes<Body>({request.body.data(), sizeof(Body)});
}

inline Extent extentOf(const std::array<quint32, 3>& axes) { return {axes[0], axes[1], axes[2]}; }

/// A call of the runtime, as the program made it.
struct Caller {
  /// "cudaMemcpy", or "The launch".
  QString function;
  /// The innermost line of the user's own.
  std::optional<CodePlace> place;
  /// Null if the source shows no such call there, as when a library made it.
  const HostCallSite* site = nullptr;
  wire::Size stream = 0;
  /// Of a launch: how often at least the loops around it and its callers run it, and the constants
  /// that those count to, the largest first.
  qint64 rounds = 1;
  QList<SizeConstant> roundCounts;
  /// The user's line that called the function which has `place`.
  std::optional<CodePlace> calledFrom;
  /// What its size depends on, even if Thrust or CUB made the call.
  QList<SizeConstant> sizes;

  /// The variable that the source gives for it, or empty.
  QString argument(qsizetype index) const {
    return site != nullptr ? site->arguments.value(index) : QString();
  }
};

/// `stream` is as in a ProgramEvent.
ProgramEvent waitFor(wire::Synchronise::With what, qint64 stream);

/// Collects what a run has to tell, until it is sent.
class ProgramLog {
 public:
  explicit ProgramLog(const Executable& executable);

  Caller callerOf(const wire::Request& request);
  /// The site of `function` that returns to this address, or null.
  const HostCallSite* siteAt(wire::Address returnAddress, const QString& function);
  std::optional<CodePlace> placeOf(wire::Address returnAddress) const {
    return executable_.lines.placeOf(returnAddress - 1);
  }
  /// " on line 12", with the file if it is not that of `from`; or nothing.
  static QString onLine(const std::optional<CodePlace>& place,
                        const std::optional<CodePlace>& from);

  /// One of each kind on a line is kept: the first of the worst.
  void add(const ProgramFault& fault);
  void add(Mistake kind, const Caller& caller, const QString& message,
           const std::optional<CodePlace>& otherPlace = {}, Severity severity = Severity::Error);
  /// Reports why a call fails, which may be what the program means to find out.
  wire::Error refuse(const Caller& caller, wire::Error error, const QString& clause);
  bool hasErrors() const;

  void add(ProgramEvent event, const Caller& caller);

  /// What is not sent yet.
  ProgramUpdate update;

 private:
  void countRounds(std::span<const wire::Address> frames, const char* function, Caller& caller);

  const Executable& executable_;
  QList<ProgramFault> faults_;
  qsizetype eventCount_ = 0;
  std::map<std::pair<wire::Address, QString>, const HostCallSite*> sites_;
  /// How many calls have been matched with each line's sites of one function, by the first of them.
  std::map<const HostCallSite*, size_t> matched_;
};

}  // namespace kernelpad::runtime
