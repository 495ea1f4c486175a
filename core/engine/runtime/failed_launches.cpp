#include "core/engine/runtime/failed_launches.h"

#include "core/base/units.h"
#include "core/engine/execute/launch_check.h"

namespace kernelpad::runtime {

QString FailedLaunches::whyRefused(const Launch& launch, const KernelLimits& kernel,
                                   wire::Size mostSharedBytes, const DeviceInfo& device) {
  if (const Attempt<void> allowed = checkLaunch(launch, kernel, device); !allowed)
    return allowed.error().message;
  if (static_cast<wire::Size>(launch.dynamicSharedBytes) <= mostSharedBytes) return {};
  return QString(
             "It asks for %1 of dynamic shared memory, and may have %2. For more, set "
             "cudaFuncAttributeMaxDynamicSharedMemorySize with cudaFuncSetAttribute.")
      .arg(units::counted(launch.dynamicSharedBytes, "byte"),
           units::count(static_cast<qint64>(mostSharedBytes)));
}

void FailedLaunches::add(const Caller& caller, const QString& kernel, const QString& why,
                         bool returnsError) {
  const ProgramFault fault{Mistake::FailedLaunch, Severity::Warning,
                           QString("The kernel %1 never ran, because its launch failed. %2")
                               .arg(kernel, why)
                               .simplified(),
                           caller.place};
  log_.add(fault);
  const auto isHere = [&](const ProgramFault& other) { return other.place == fault.place; };
  if (!returnsError && std::ranges::none_of(unchecked_, isHere)) unchecked_.append(fault);
}

void FailedLaunches::reportUnchecked() {
  for (ProgramFault fault : std::as_const(unchecked_)) {
    fault.severity = Severity::Error;
    fault.message +=
        " The program never notices: only cudaGetLastError() tells of a failed launch.";
    log_.add(fault);
  }
}

}  // namespace kernelpad::runtime
