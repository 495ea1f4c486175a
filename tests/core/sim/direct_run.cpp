#include "tests/core/sim/direct_run.h"

#include "core/base/files.h"
#include "core/engine/device/own_launch.h"
#include "core/engine/gpu/gpu_device.h"

namespace kernelpad::test {
namespace {

Attempt<DirectOutcome> tryLaunch(Device& device, Module& module, const DirectLaunch& launch) {
  const auto input = device.allocate({launch.input.size(), "in", 4});
  const auto output = device.allocate({launch.outputBytes, "out", 4});
  KERNELPAD_TRY(input);
  KERNELPAD_TRY(output);
  const DeviceAddress in = (*input)->span().address;
  const DeviceAddress out = (*output)->span().address;
  KERNELPAD_TRY(device.upload(in, launch.input));
  KERNELPAD_TRY(device.upload(out, QByteArray(launch.outputBytes, '\0')));
  const Launch step{&module,      launch.symbol,      launch.grid,
                    launch.block, launch.sharedBytes, argumentsOf(in, out)};
  const Observation observation = device.observe({{step}}, {.limitSeconds = 120});
  return DirectOutcome{device.download((*output)->span()).value_or(QByteArray()), observation};
}

}  // namespace

QString DirectOutcome::faults() const {
  QStringList messages;
  for (const Fault& fault : observation.faults) messages.append(fault.message);
  return messages.join('\n');
}

DirectOutcome launchOn(Device& device, Module& module, const DirectLaunch& launch) {
  const Attempt<DirectOutcome> outcome = tryLaunch(device, module, launch);
  return outcome ? *outcome : DirectOutcome{.observation = {.faults = {outcome.error()}}};
}

Device* gpuFrom(int capability) {
  // Never destroyed: the driver may have shut down by the time that static objects are.
  static Device* const gpu = [] {
    auto opened = openGpu(startDriver(), "0");
    return opened ? opened->release() : nullptr;
  }();
  return gpu != nullptr && gpu->info().capability >= capability ? gpu : nullptr;
}

QCborMap readRecordedOutputs(const QString& file) {
  return QCborValue::fromCbor(qUncompress(resource("data/recorded/" + file))).toMap();
}

void writeRecording(const QString& file, const QCborMap& recording) {
  const QString folder = qEnvironmentVariable("KERNELPAD_RECORD_INTO");
  if (folder.isEmpty()) return;
  const auto written =
      writeFile(folder + '/' + file, qCompress(recording.toCborValue().toCbor(), 9));
  if (!written) qFatal("%s", qPrintable(written.error().message));
}

}  // namespace kernelpad::test
