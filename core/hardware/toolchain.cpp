#include "core/hardware/toolchain.h"

#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>

#include <set>

namespace kernelpad {
namespace {

bool supports(const CompilerInfo& compiler, const Target& target) {
  if (!compiler.capabilities.contains(target.capability)) return false;
  if (target.suffix == "a") return target.capability >= 90 && compiler.library.version >= 12000;
  if (target.suffix == "f") return target.capability >= 100 && compiler.library.version >= 12090;
  return true;
}

Result<Toolchain> chooseForTarget(const QList<CompilerInfo>& compilers, const Target& target,
                                  const DeviceInfo& device) {
  std::optional<Toolchain> unrunnable;
  for (qsizetype index = 0; index < compilers.size(); ++index) {
    if (!supports(compilers[index], target)) continue;
    if (imageFor(compilers[index], target, device)) return Toolchain{index, target};
    if (!unrunnable) unrunnable = {index, target};
  }
  if (unrunnable) return *unrunnable;
  return usageProblem(QString("No NVRTC on this machine targets %1.").arg(target.name()),
                      "The targets are: " + targetNames(compilers).join(", ") + '.');
}

/// The highest target from `lowest` up that some compiler has and the device runs.
std::optional<Toolchain> highestRunnable(const QList<CompilerInfo>& compilers,
                                         const DeviceInfo& device, int lowest, bool ptxOnly) {
  for (int capability = device.capability; capability >= lowest; --capability) {
    const auto chosen = chooseForTarget(compilers, {capability, {}, ptxOnly}, device);
    if (chosen && imageFor(compilers[chosen->compiler], chosen->target, device)) return *chosen;
  }
  return std::nullopt;
}

/// pip replaces the folder "nvidia", which all the wheels share. So each remedy has a folder of its
/// own, named after its first wheel: "nvrtc-13.0" for 'nvidia-cuda-nvrtc==13.0.*'.
QString wheelFolder(const QString& packages) {
  QString name = packages.section(' ', 0, 0);
  name.remove("nvidia-cuda-").remove(".*").remove('\'').replace("==", "-");
  return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) +
         "/kernelpad/cuda/" + name;
}

QString pathForShell(QString path) {
  static const QRegularExpression special(R"([^\w./-])");
  if (path.contains(special)) return '\'' + path.replace('\'', R"('\'')") + '\'';
  const QString home = QDir::homePath();
  return path.startsWith(home + '/') ? '~' + path.mid(home.size()) : path;
}

bool hasPip() {
  return !QStandardPaths::findExecutable("pip3").isEmpty() ||
         !QStandardPaths::findExecutable("pip").isEmpty();
}

}  // namespace

QStringList targetNames(const QList<CompilerInfo>& compilers) {
  std::set<std::pair<int, QString>> found;
  for (const CompilerInfo& compiler : compilers) {
    for (const int capability : compiler.capabilities) {
      for (const char* suffix : {"", "a", "f"}) {
        if (supports(compiler, {capability, suffix})) found.emplace(capability, suffix);
      }
    }
  }
  QStringList names;
  for (const auto& [capability, suffix] : found) names.append(Target{capability, suffix}.name());
  return names;
}

QStringList plainTargets(QStringList names) {
  names.removeIf([](const QString& name) { return !name.back().isDigit(); });
  return names;
}

Result<ImageKind> imageFor(const CompilerInfo& compiler, const Target& target,
                           const DeviceInfo& device) {
  if (device.simulated) return ImageKind::Ptx;
  const bool older = target.capability <= device.capability;
  const bool compatible = target.suffix == "a"
                              ? target.capability == device.capability
                              : older && target.capability / 10 == device.capability / 10;
  if (!compatible && !(older && target.suffix.isEmpty())) {
    return usageProblem(QString("Code for %1 cannot run on the %2, of compute capability %3.")
                            .arg(target.name(), device.name, capabilityText(device.capability)),
                        "Choose the device's own target.");
  }
  // A driver loads machine code of its own major version, but only PTX that is no newer than it.
  const int driver = device.driverVersion.value_or(0);
  if (compatible && !target.ptxOnly && compiler.library.version / 1000 <= driver / 1000) {
    return ImageKind::Cubin;
  }
  if (compiler.library.version <= driver) return ImageKind::Ptx;
  return machineProblem(
      QString("The driver supports CUDA %1, and cannot load %2 code from NVRTC %3.")
          .arg(versionText(driver), target.name(), versionText(compiler.library.version)),
      compilerRemedy(device));
}

Result<Toolchain> chooseToolchain(const QList<CompilerInfo>& compilers,
                                  const std::optional<Target>& wanted, const DeviceInfo& device) {
  if (wanted) return chooseForTarget(compilers, *wanted, device);
  // The device's own machine code; else PTX, which the driver tunes for it; else a relative's code.
  if (const auto own = highestRunnable(compilers, device, device.capability, false)) return *own;
  if (const auto ptx = highestRunnable(compilers, device, 0, true)) return *ptx;
  if (const auto relative = highestRunnable(compilers, device, 0, false)) return *relative;
  return machineProblem(
      QString("No NVRTC on this machine makes code for the %1 (compute capability %2) that its "
              "driver (CUDA %3) can load.")
          .arg(device.name, capabilityText(device.capability),
               versionText(device.driverVersion.value_or(0))),
      compilerRemedy(device));
}

bool canStandIn(const CompilerInfo& nvcc, const CompilerInfo& nvrtc, const Target& target,
                const DeviceInfo& device) {
  const Result<ImageKind> wanted = imageFor(nvrtc, target, device);
  const Result<ImageKind> given = imageFor(nvcc, target, device);
  return supports(nvcc, target) && (!wanted || (given && *given == *wanted));
}

QString nvccRemedy(int nvrtcVersion) {
  if (nvrtcVersion < 13000) {
    return QString("NVIDIA's wheels have no nvcc before CUDA 13. Install the CUDA %1 toolkit.")
        .arg(versionText(nvrtcVersion));
  }
  // All five are pinned, because a newer nvvm makes PTX that this ptxas refuses.
  return wheelRemedy(
      "nvidia-cuda-nvcc==13.0.88 nvidia-nvvm==13.0.88 nvidia-cuda-crt==13.0.88 "
      "nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85");
}

QString wheelRemedy(const QString& packages) {
  const QString advice = hasPip() ? "Install the CUDA toolkit, or run: "
                                  : "Install the CUDA toolkit. Or install pip (on Debian and "
                                    "Ubuntu: sudo apt-get install python3-pip), and run: ";
  // With --target, pip needs no root, and works where the system's Python is closed to it.
  return advice + "python3 -m pip install --upgrade --target " +
         pathForShell(wheelFolder(packages)) + ' ' + packages;
}

QString disassemblerRemedy(int capability) {
  if (capability >= kOldestCapabilityOfCuda13) return wheelRemedy("nvidia-cuda-nvdisasm");
  if (capability < oldestCapabilityOf(12000))
    return "Only the nvdisasm of CUDA 11 and older reads it. Install the CUDA 11.8 toolkit.";
  return "NVIDIA's wheel of nvdisasm is too new for it. Install a CUDA 12 toolkit, or run: conda "
         "create --yes --channel conda-forge --prefix " +
         pathForShell(wheelFolder("nvdisasm==12")) + " cuda-nvdisasm=12";
}

QString compilerRemedy(const std::optional<DeviceInfo>& device) {
  const bool gpu = device && !device->simulated;
  const int driver = gpu ? device->driverVersion.value_or(0) : 13000;
  const int capability = gpu ? device->capability : 80;
  if (driver < 12000 || capability < 50) {
    return wheelRemedy(
        "nvidia-cuda-nvrtc-cu11 nvidia-cuda-runtime-cu11 nvidia-cuda-nvcc-cu11 "
        "nvidia-cuda-cccl-cu11");
  }
  if (driver < 13000 || capability < 75) {
    // Some drivers report CUDA 12.7, which was never released.
    const int release = driver == 12070 ? 12060 : std::min(driver, 12090);
    // CCCL is the newest, because NVRTC cannot compile the CUB of older wheels.
    return wheelRemedy(QString("'nvidia-cuda-nvrtc-cu12==%1.*' 'nvidia-cuda-runtime-cu12==%1.*' "
                               "'nvidia-cuda-nvcc-cu12==%1.*' nvidia-cuda-cccl-cu12")
                           .arg(versionText(release)));
  }
  // After 13.3, CCCL's wheels no longer have the number of each release.
  return wheelRemedy(
      QString("'nvidia-cuda-nvrtc==%1.*' 'nvidia-cuda-runtime==%1.*' 'nvidia-cuda-crt==%1.*' "
              "'nvidia-cuda-cccl<%2'")
          .arg(versionText(driver), versionText(driver + 10)));
}

}  // namespace kernelpad
