#include "core/engine/cuda/profiling.h"

#include <cupti_profiler_target.h>

#include <QFileInfo>
#include <QRegularExpression>

#include "core/base/logging.h"
#include "core/engine/cuda/status.h"
#include "core/model/survey.h"

namespace kernelpad::cuda {
namespace {

Problem forbiddenCounters() {
  return {Problem::Cause::Machine, "The driver lets only administrators read this GPU's counters.",
          "In a container, add --cap-add PERFMON, or SYS_ADMIN with a driver older than 565. To "
          "allow all users from the next boot on, run: echo 'options nvidia "
          "NVreg_RestrictProfilingToAdminUsers=0' | sudo tee /etc/modprobe.d/nvidia-counters.conf "
          "&& sudo update-initramfs -u"};
}

Problem refusalFor(const Status& status) {
  switch (status.code) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      return forbiddenCounters();
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return {Problem::Cause::Machine, "This virtual GPU may not read counters.",
              "Ask the host's administrator to enable profiling for it."};
    case CUPTI_ERROR_HARDWARE_BUSY:
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return {Problem::Cause::Machine, "Another program is using this GPU's counters.",
              "Close Nsight Compute or any other profiler, and run again. If DCGM is the one, run: "
              "dcgmi profile --pause"};
    default:
      return {Problem::Cause::Machine, "The GPU's counters cannot be read: " + status.text() + '.'};
  }
}

}  // namespace

Result<void> ProfilingCalls::load() const {
  if (!isRecent()) {
    return machineProblem(
        "Counters need the CUPTI of CUDA 12.6.2 or later, and " + library_.path() + " is older.",
        cuptiRemedy());
  }
  // CUPTI asks the loader for this by its bare name, which does not look beside CUPTI. If it is not
  // there either, the first call says so.
  static_cast<void>(SharedLibrary::open(QFileInfo(library_.path()).path() + "/libnvperf_host.so"));
  return {};
}

Result<void> ProfilingCalls::start() const {
  KERNELPAD_TRY(load());
  CUpti_Profiler_Initialize_Params parameters{CUpti_Profiler_Initialize_Params_STRUCT_SIZE};
  return (*this)("cuptiProfilerInitialize", &parameters);
}

Result<void> ProfilingCalls::operator()(const char* function, void* parameters) const {
  int (*call)(void*) = library_.optional(function);
  if (call == nullptr)
    return machineProblem(library_.path() + " has no " + function + '.', cuptiRemedy());
  const int code = call(parameters);
  qCDebug(logging::cuda) << function << code;
  if (code == CUPTI_SUCCESS) return {};
  const char* name = nullptr;
  if (int (*nameOf)(int, const char**) = library_.optional("cuptiGetResultString"))
    nameOf(code, &name);
  return tl::unexpected(refusalFor(cuptiStatus(code, name)));
}

QString cuptiRemedy() {
  return "With a driver older than 580, take nvidia-cuda-cupti-cu12 in place of the wheel below. " +
         wheelRemedy("'nvidia-cuda-cupti==13.0.*'");
}

Problem emptyCollection() {
  return {Problem::Cause::Machine,
          "CUPTI gave no counters and no error, as it does when it is older than the driver.",
          cuptiRemedy()};
}

std::optional<Problem> whyCountersAreForbidden(const QByteArray& driverParameters,
                                               const QByteArray& processStatus) {
  static const QRegularExpression capabilities(R"(CapEff:\s*([0-9a-f]+))");
  constexpr quint64 kSysAdminOrPerfmon = quint64{1} << 21 | quint64{1} << 38;
  const QRegularExpressionMatch held = capabilities.match(QString::fromLatin1(processStatus));
  if (!driverParameters.contains("RmProfilingAdminOnly: 1") || !held.hasMatch() ||
      (held.captured(1).toULongLong(nullptr, 16) & kSysAdminOrPerfmon) != 0)
    return std::nullopt;
  return forbiddenCounters();
}

}  // namespace kernelpad::cuda
