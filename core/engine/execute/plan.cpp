#include "core/engine/execute/plan.h"

#include "core/engine/device/own_launch.h"

namespace kernelpad {
namespace {

constexpr qsizetype kWordBytes = 8;

Attempt<QByteArray> runPlanKernel(Device& device, Launch launch, DeviceAddress buffers,
                                  qint64 capacity, const Pacing& pacing, Plan::Loops loops) {
  const auto memory = device.allocate({capacity});
  KERNELPAD_TRY(memory);
  const DeviceSpan span = (*memory)->span();
  launch.arguments =
      argumentsOf(span.address, capacity, buffers, loops == Plan::Loops::FirstTurn ? 1 : 0);
  KERNELPAD_TRY(device.execute(launch, pacing));
  return device.download(span);
}

}  // namespace

Attempt<Plan> Plan::evaluate(Device& device, Module& harness, const QByteArray& symbol,
                             DeviceAddress buffers, const Pacing& pacing, Loops loops) {
  constexpr qint64 kUsualBytes = 8 << 10;
  const Launch launch{&harness, symbol};
  Attempt<QByteArray> bytes = runPlanKernel(device, launch, buffers, kUsualBytes, pacing, loops);
  KERNELPAD_TRY(bytes);
  if (const auto needed = fromBytes<qint64>(*bytes); needed > kUsualBytes) {
    bytes = runPlanKernel(device, launch, buffers, needed, pacing, loops);
    KERNELPAD_TRY(bytes);
  }
  Plan plan;
  plan.bytes_ = bytes->left(fromBytes<qint64>(*bytes));
  plan.position_ = kWordBytes;
  return plan;
}

QByteArray Plan::take() {
  const auto length = fromBytes<qint64>(bytes_.mid(position_, kWordBytes));
  const QByteArray record = bytes_.mid(position_ + kWordBytes, length);
  position_ += kWordBytes + (record.size() + kWordBytes - 1) / kWordBytes * kWordBytes;
  return record;
}

layout::PlannedStep Plan::takeStep() { return fromBytes<layout::PlannedStep>(take()); }

layout::Shape Plan::takeShape() { return fromBytes<layout::Shape>(take()); }

double Plan::takeAmount() { return fromBytes<double>(take()); }

Launch Plan::takeLaunch(Launch launch) {
  const auto shape = fromBytes<layout::LaunchShape>(take());
  launch.grid = {shape.grid[0], shape.grid[1], shape.grid[2]};
  launch.block = {shape.block[0], shape.block[1], shape.block[2]};
  launch.dynamicSharedBytes = shape.sharedBytes;
  launch.cluster = {shape.cluster[0], shape.cluster[1], shape.cluster[2]};
  const QByteArray types = take();
  for (const char type : types)
    launch.arguments.append({static_cast<Argument::Type>(type), take()});
  return launch;
}

}  // namespace kernelpad
