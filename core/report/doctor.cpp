#include "core/report/doctor.h"

#include "core/base/units.h"
#include "core/hardware/toolchain.h"

namespace kernelpad {
namespace {

using State = Finding::State;

Finding missing(const QString& subject, const QString& summary, const QString& remedy) {
  return {.state = State::Missing, .subject = subject, .summary = summary, .remedy = remedy};
}

QList<Finding> compilerFindings(const Result<CompilerSurvey>& survey,
                                const std::optional<DeviceInfo>& gpu) {
  if (!survey) return {missing("NVRTC", survey.error().message, compilerRemedy(gpu))};
  if (survey->compilers.isEmpty()) {
    return {missing("NVRTC", "No kernel compiles without NVIDIA's compiler library.",
                    compilerRemedy(gpu))};
  }
  QList<Finding> findings;
  for (const CompilerInfo& compiler : survey->compilers) {
    const QString version = versionText(compiler.library.version);
    const QStringList targets = targetNames({compiler});
    findings.append(
        {State::Found, "NVRTC",
         "Targets " + targets.value(0) + " to " + targets.value(targets.size() - 1) + '.', version,
         compiler.library.path});
    findings.append(compiler.includeFolders.isEmpty()
                        ? missing("CUDA headers",
                                  "None for NVRTC " + version +
                                      ": kernels cannot include cuda_fp16.h, mma.h or CUB.",
                                  compilerRemedy(DeviceInfo{
                                      .capability = 80, .driverVersion = compiler.library.version}))
                        : Finding{State::Found,
                                  "CUDA headers",
                                  "For NVRTC " + version + '.',
                                  {},
                                  compiler.includeFolders.first()});
  }
  return findings;
}

Finding nvccFinding(const CompilerSurvey& tools) {
  const QString loss =
      "Files that NVRTC cannot compile, such as those with Thrust, stay uncompiled, and whole "
      "programs cannot be built.";
  if (tools.nvccs.isEmpty()) {
    return missing(
        "nvcc", loss,
        nvccRemedy(tools.compilers.isEmpty() ? 13000 : tools.compilers[0].library.version));
  }
  if (tools.hostCompiler.isEmpty())
    return missing("nvcc", "It is there, but needs g++. " + loss, kHostCompilerRemedy);
  return {State::Found, "nvcc",
          "Compiles the files that NVRTC cannot, with " + tools.hostCompiler + '.',
          versionText(tools.nvccs[0].version), tools.nvccs[0].path};
}

Finding gpuFinding(const DeviceInfo& gpu, const QList<CompilerInfo>& compilers) {
  const QString subject = "GPU " + gpu.id;
  const QString name = gpu.name + ", compute capability " + capabilityText(gpu.capability);
  const Result<Toolchain> toolchain = chooseToolchain(compilers, std::nullopt, gpu);
  if (!toolchain) return missing(subject, toolchain.error().message, toolchain.error().remedy);
  return {State::Found, subject,
          QString("%1. Runs %2 from NVRTC %3.")
              .arg(name, toolchain->target.name(),
                   versionText(compilers[toolchain->compiler].library.version))};
}

Finding cuptiFinding(const DriverSurvey& survey) {
  if (survey.cupti) {
    return {State::Found, "CUPTI", "Times kernels by the GPU's own records.",
            QString::number(survey.cupti->version / 1000), survey.cupti->path};
  }
  const int version = survey.driver->version;
  return missing(
      "CUPTI", "Kernels are timed with events, which read a microsecond or two higher.",
      wheelRemedy(version >= 13000 ? QString("'nvidia-cuda-cupti==%1.*'").arg(versionText(version))
                                   : QString("nvidia-cuda-cupti-cu%1").arg(version / 1000)));
}

Finding countersFinding(const DriverSurvey& survey) {
  if (const std::optional<Problem>& why = survey.whyNoCounters) {
    return missing("Counters", why->message + " Causes come from the simulator instead.",
                   why->remedy);
  }
  return {State::Found, "Counters", "Show why a kernel is slow, line by line."};
}

Finding disassemblerFinding(const CompilerSurvey& tools, const QList<DeviceInfo>& gpus) {
  int oldest = kOldestCapabilityOfCuda13;
  for (const DeviceInfo& gpu : gpus) oldest = std::min(oldest, gpu.capability);
  if (tools.nvdisasm.isEmpty()) {
    return missing("nvdisasm", "Machine code cannot be listed as SASS.",
                   disassemblerRemedy(oldest));
  }
  QString path = tools.nvdisasm;
  if (oldest < kOldestCapabilityOfCuda13) {
    const auto fitting = std::ranges::find_if(tools.disassemblers, [&](const FoundLibrary& tool) {
      return oldestCapabilityOf(tool.version) <= oldest;
    });
    if (fitting == tools.disassemblers.end()) {
      return missing("nvdisasm",
                     "Machine code of compute capability " + capabilityText(oldest) +
                         " cannot be listed as SASS.",
                     disassemblerRemedy(oldest));
    }
    path = fitting->path;
  }
  return {State::Found, "nvdisasm", "Lists machine code as SASS.", {}, path};
}

}  // namespace

QString stateName(State state) {
  if (state == State::Found) return "found";
  return state == State::Missing ? "missing" : "skipped";
}

MachineReport examineMachine(const DriverSurvey& driver, const Result<CompilerSurvey>& compilers,
                             const std::optional<MonitorSurvey>& nvml) {
  const CompilerSurvey tools = compilers.value_or(CompilerSurvey());
  const std::optional<DeviceInfo> firstGpu =
      driver.gpus.isEmpty() ? std::nullopt : std::optional(driver.gpus.first());
  MachineReport report{compilerFindings(compilers, firstGpu), !tools.compilers.isEmpty()};

  if (driver.driver) {
    report.findings.append({State::Found, "Driver",
                            "Supports CUDA " + versionText(driver.driver->version) + '.',
                            versionText(driver.driver->version), driver.driver->path});
  }
  if (driver.problem) {
    report.findings.append(
        missing(driver.driver ? "GPU" : "Driver", driver.problem->message, driver.problem->remedy));
  }
  for (const DeviceInfo& gpu : driver.gpus) {
    report.findings.append(gpuFinding(gpu, tools.compilers));
    report.ok = report.ok && report.findings.last().state == State::Found;
  }
  if (firstGpu) report.findings << cuptiFinding(driver) << countersFinding(driver);
  if (nvml) {
    report.findings.append(
        nvml->problem ? missing("NVML", nvml->problem->message, nvml->problem->remedy)
                      : Finding{State::Found, "NVML",
                                "Monitors " + units::counted(nvml->gpus.size(), "GPU") + '.',
                                nvml->driverVersion, nvml->libraryPath});
  }
  report.findings << nvccFinding(tools) << disassemblerFinding(tools, driver.gpus);
  if (firstGpu) {
    for (const auto& [name, path, job] :
         {std::tuple{"Sanitizer", tools.computeSanitizer, "a GPU's faults on their source lines."},
          {"Nsight Compute", tools.nsightCompute, "reports of a launch."}}) {
      report.findings.append(path.isEmpty()
                                 ? missing(name, QString("Nothing gives ") + job, kToolkitRemedy)
                                 : Finding{State::Found, name, QString("Gives ") + job, {}, path});
    }
  }
  for (const SkippedLibrary& skipped : tools.skipped + driver.skipped) {
    report.findings.append(
        {State::Skipped, "File", "Not used: " + skipped.reason + '.', {}, skipped.path});
  }

  if (tools.compilers.isEmpty()) {
    report.conclusion = "Kernels cannot be compiled until NVRTC is installed.";
  } else if (!report.ok) {
    report.conclusion = "Kernels run in the simulator. A GPU here needs another NVRTC.";
  } else {
    report.conclusion =
        firstGpu ? "Kernels compile, and run on the GPU or in the simulator."
                 : "Kernels compile, and run in the simulator. There is no GPU to time them on.";
  }
  return report;
}

}  // namespace kernelpad
