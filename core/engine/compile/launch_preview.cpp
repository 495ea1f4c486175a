#include "core/engine/compile/launch_preview.h"

#include "core/engine/execute/plan.h"
#include "core/engine/sim/sim_device.h"

namespace kernelpad {
namespace {

/// The variables that `fill` lines name hold `filler` in every byte.
Attempt<QList<Launch>> evaluate(const Program& program, const QByteArray& harnessPtx, char filler) {
  const std::unique_ptr<Device> simulator = makeSimulator(1);
  const auto harness = simulator->load(harnessPtx, program.sourceName);
  KERNELPAD_TRY(harness);
  for (const ProgramStorage& storage : program.storage) {
    if (storage.isBuffer()) continue;
    KERNELPAD_TRY((*harness)->variable(storage.harnessSymbol).and_then([&](DeviceSpan span) {
      return simulator->upload(span.address, QByteArray(span.bytes, filler));
    }));
  }
  // Every buffer is null, so a line that reads one faults instead of giving a wrong size.
  QByteArray words(program.tableWords() * 8, '\0');
  const auto table = simulator->allocate({words.size()});
  KERNELPAD_TRY(table);
  // Any bytes will do for a view.
  constexpr qint64 kTensorMapBytes = 128;
  const auto map = simulator->allocate({kTensorMapBytes});
  KERNELPAD_TRY(map);
  for (qsizetype word = program.storage.size() + 1; word < program.tableWords(); ++word)
    words.replace(word * 8, 8, bytesOf((*map)->span().address));
  KERNELPAD_TRY(simulator->upload((*table)->span().address, words));
  Attempt<Plan> plan =
      Plan::evaluate(*simulator, **harness, harness_symbol::kLaunches, (*table)->span().address,
                     {.limitSeconds = 0.2}, Plan::Loops::FirstTurn);
  KERNELPAD_TRY(plan);
  QList<Launch> shapes;
  while (!plan->atEnd()) {
    if (plan->takeStep().kind == layout::PlannedStep::Kind::Launch)
      shapes.append(plan->takeLaunch());
  }
  return shapes;
}

/// 0 for an extent that no device takes.
qint64 volumeOf(const Extent& extent) {
  const bool sound = std::min({extent.x, extent.y, extent.z}) > 0 && extent.x <= INT_MAX &&
                     std::max(extent.y, extent.z) <= USHRT_MAX;
  return sound ? extent.x * extent.y * extent.z : 0;
}

}  // namespace

Attempt<QList<layout::Shape>> previewShapes(const Program& program, const QByteArray& harnessPtx) {
  const std::unique_ptr<Device> simulator = makeSimulator(1);
  const auto harness = simulator->load(harnessPtx, program.sourceName);
  KERNELPAD_TRY(harness);
  Attempt<Plan> plan = Plan::evaluate(*simulator, **harness, harness_symbol::kShapes, 0, {});
  KERNELPAD_TRY(plan);
  QList<layout::Shape> shapes;
  for (const ProgramStorage& storage : program.storage) {
    shapes.append(plan->takeShape());
    if (storage.hasTolerance()) plan->takeAllowance();
  }
  return shapes;
}

Attempt<QList<bool>> evaluateConditions(const QByteArray& ptx, qsizetype combinations) {
  const std::unique_ptr<Device> simulator = makeSimulator(1);
  const auto module = simulator->load(ptx, {});
  KERNELPAD_TRY(module);
  const auto answers = simulator->allocate({combinations});
  KERNELPAD_TRY(answers);
  const DeviceSpan span = (*answers)->span();
  KERNELPAD_TRY(simulator->execute(
      {module->get(), harness_symbol::kConditions, {}, {}, 0, argumentsOf(span.address)}, {}));
  return simulator->download(span).map(
      [](const QByteArray& bytes) { return QList<bool>(bytes.begin(), bytes.end()); });
}

QList<LaunchInfo> LaunchPreview::launchesOf(const Program& program, const QByteArray& harnessPtx) {
  if (harnessPtx != harnessPtx_) {
    harnessPtx_ = harnessPtx;
    shapes_ = evaluate(program, harnessPtx, 0).value_or(QList<Launch>());
    // A shape that depends on a filled variable is only known in a run.
    const auto sizes = [](const Launch& launch) {
      return std::tuple(volumeOf(launch.grid), volumeOf(launch.block), launch.dynamicSharedBytes);
    };
    if (!std::ranges::all_of(program.storage, &ProgramStorage::isBuffer) &&
        !std::ranges::equal(shapes_, evaluate(program, harnessPtx, 1).value_or(QList<Launch>()), {},
                            sizes, sizes))
      shapes_.clear();
  }
  QList<LaunchInfo> launches;
  qsizetype next = 0;
  for (const ProgramVariant& variant : program.variants) {
    for (const ProgramLaunch& launch : variant.launches) {
      if (next == shapes_.size()) return {};
      const Launch& shape = shapes_[next++];
      if (launch.call) continue;
      launches.append({variant.name, launch.symbol, launch.line, volumeOf(shape.grid),
                       volumeOf(shape.block), shape.dynamicSharedBytes});
    }
  }
  return launches;
}

}  // namespace kernelpad
