#include "core/engine/compile/precompiled_headers.h"

#include "core/engine/compile/compiler_log.h"
#include "core/engine/cuda/scratch_folder.h"
#include "core/source/device_code.h"

namespace kernelpad {

cuda::NvrtcInput PrecompiledHeaders::preambleOf(const cuda::NvrtcInput& unit,
                                                const QByteArray& includes) {
  cuda::NvrtcInput preamble{"#pragma nv_hdrstop\n", unit.name, unit.options, unit.headers};
  for (const QByteArray& name : unit.headers.keys()) {
    if (name.startsWith(DeviceCode::kLocalHeaderPrefix)) preamble.headers.remove(name);
  }
  // Their guards make the file's own #include lines cost nothing.
  preamble.headers.insert("kernelpad/includes.h", includes);
  preamble.options << "--pre-include=kernelpad/includes.h" << "--pch-messages=false";
  return preamble;
}

std::shared_ptr<const PrecompiledHeaders> PrecompiledHeaders::make(
    const cuda::Nvrtc& nvrtc, const cuda::NvrtcInput& preamble) {
  if (nvrtc.info().library.version < 12080) return nullptr;
  const cuda::ScratchFolder folder("headers");
  if (!folder.checkUsable()) return nullptr;
  auto headers = std::make_shared<PrecompiledHeaders>();
  headers->preamble_ = preamble;
  headers->file_.setFileName(folder.path() + "/unit.pch");
  cuda::NvrtcInput input = preamble;
  input.options << "--create-pch=" + headers->file_.fileName();
  const cuda::NvrtcOutput output = nvrtc.compile(input);
  // A warning from these headers would be missing from every later compile.
  const bool clean = !output.failure && parseLog(output.log).isEmpty();
  return clean && headers->file_.open(QIODevice::ReadOnly) ? headers : nullptr;
}

cuda::NvrtcOutput PrecompiledHeaders::compile(const cuda::Nvrtc& nvrtc,
                                              const cuda::NvrtcInput& unit) const {
  cuda::NvrtcInput input = preamble_;
  const QString path = QString("/proc/self/fd/%1").arg(file_.handle());
  input.source += "#line 1\n" + unit.source;
  input.headers.insert(unit.headers);
  input.nameExpressions = unit.nameExpressions;
  input.options << "--use-pch=" + path;
  const cuda::NvrtcOutput output = nvrtc.compile(input);
  // NVRTC names the file when it declines to use it.
  return output.log.contains(path.toUtf8()) ? nvrtc.compile(unit) : output;
}

}  // namespace kernelpad
