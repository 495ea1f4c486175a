#include "core/engine/gpu/driver_survey.h"

#include <QUuid>

namespace kernelpad {
namespace {

Problem startFailure(const cuda::Driver& driver, int code) {
  QString remedy = "Check that nvidia-smi works for this user.";
  if (code == CUDA_ERROR_NO_DEVICE && qEnvironmentVariableIsSet("CUDA_VISIBLE_DEVICES")) {
    remedy = "CUDA_VISIBLE_DEVICES is set, and may be hiding every GPU.";
  } else if (code == CUDA_ERROR_NO_DEVICE) {
    remedy = "Check that nvidia-smi lists a GPU. A container needs --gpus all.";
  } else if (code == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH) {
    remedy = "Restart the machine to finish the driver's update.";
  }
  return {Problem::Cause::Machine,
          "The driver has no GPU to offer: " + driver.status(code).text() + '.', remedy};
}

tl::expected<DeviceInfo, int> describeGpu(const cuda::Driver& driver, int ordinal) {
  CUdevice device = 0;
  int failure = driver.deviceGet(&device, ordinal);
  const auto optional = [&](int attribute) -> std::optional<qint64> {
    int value = 0;
    if (driver.deviceGetAttribute(&value, attribute, device) != CUDA_SUCCESS) return std::nullopt;
    return value;
  };
  const auto required = [&](CUdevice_attribute attribute) {
    int value = 0;
    if (failure == CUDA_SUCCESS) failure = driver.deviceGetAttribute(&value, attribute, device);
    return value;
  };

  DeviceInfo info{QString::number(ordinal), QString("GPU %1").arg(ordinal)};
  info.capability = required(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                    required(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  info.limits = {
      {required(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), required(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
       required(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
      {required(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), required(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
       required(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
      required(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      std::max<qint64>(
          required(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
          optional(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN).value_or(0))};
  if (failure != CUDA_SUCCESS) return tl::unexpected(failure);

  info.driverVersion = driver.library.version;
  // Past the header's last, for what a newer driver has added.
  constexpr int kAttributesAsked = 256;
  for (int attribute = 0; attribute < kAttributesAsked; ++attribute)
    info.attributes.append(optional(attribute));
  info.multiprocessors = optional(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  info.l2Bytes = optional(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  if (char name[256] = {}; driver.deviceGetName(name, sizeof name - 1, device) == CUDA_SUCCESS) {
    info.name = QString::fromUtf8(&name[0]);
  }
  if (CUuuid uuid{}; driver.deviceGetUuid(&uuid, device) == CUDA_SUCCESS) {
    info.uuid = "GPU-" + QUuid::fromRfc4122(QByteArrayView(uuid.bytes, sizeof uuid.bytes))
                             .toString(QUuid::WithoutBraces);
  }
  if (size_t bytes = 0; driver.deviceTotalMem(&bytes, device) == CUDA_SUCCESS)
    info.memoryBytes = static_cast<qint64>(bytes);
  return info;
}

}  // namespace

StartedDriver startDriver() {
  DriverSurvey survey;
  const std::optional<cuda::Driver> driver = cuda::Driver::find(survey.skipped);
  if (!driver) {
    survey.problem = {Problem::Cause::Machine, "No NVIDIA driver (libcuda.so.1) was found.",
                      "To run on an NVIDIA GPU, install its driver. A container needs --gpus all."};
    return {std::nullopt, survey};
  }
  survey.driver = driver->library;

  int count = 0;
  int code = driver->init(0);
  if (code == CUDA_SUCCESS) code = driver->deviceGetCount(&count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    const auto gpu = describeGpu(*driver, ordinal);
    if (gpu) {
      survey.gpus.append(*gpu);
    } else {
      code = gpu.error();
      survey.skipped.append({QString("GPU %1").arg(ordinal), driver->status(code).text()});
    }
  }
  if (survey.gpus.isEmpty()) {
    survey.problem = startFailure(*driver, code == CUDA_SUCCESS ? CUDA_ERROR_NO_DEVICE : code);
  }
  return {driver, survey};
}

}  // namespace kernelpad
