#include "core/run/workspace.h"

#include <QCryptographicHash>

#include <cmath>

#include "core/base/units.h"
#include "core/run/own_launch.h"

namespace kernelpad {
namespace {

/// Says which //> line a fault in setting up belongs to.
template <class T>
Attempt<T> onLine(Attempt<T> attempt, int line, const QString& doing) {
  return std::move(attempt).map_error([&](Fault fault) {
    fault.message = doing + ": " + fault.message;
    fault.line = line;
    return fault;
  });
}

Attempt<qint64> elementCount(const layout::Shape& shape) {
  constexpr double kMostBytes = 0x1p60;
  auto bytes = static_cast<double>(shape.element.bytes);
  for (const qint64 size : {shape.planes, shape.rows, shape.columns}) {
    if (size < 1) {
      return fault(Fault::Kind::Launch,
                   QString("A size is %1; it must be at least 1.").arg(units::count(size)));
    }
    bytes *= static_cast<double>(size);
  }
  if (bytes > kMostBytes) return fault(Fault::Kind::Launch, "Its size is beyond any memory.");
  return shape.planes * shape.rows * shape.columns;
}

std::optional<double> defaultTolerance(const layout::ElementType& type) {
  if (type.scalar != layout::Scalar::Float && type.scalar != layout::Scalar::BrainFloat)
    return std::nullopt;
  if (type.scalarBytes == 2) return 1e-2;
  return type.scalarBytes == 4 ? 1e-5 : 1e-12;
}

Attempt<double> soundAmount(double amount, const char* what) {
  if (std::isfinite(amount) && amount >= 0) return amount;
  return fault(Fault::Kind::Launch,
               QString("%1 is %2; it must be 0 or more.").arg(what).arg(amount));
}

/// Depends on the name and not the place, so that adding a buffer changes no other.
quint64 randomKey(quint64 seed, const QString& name) {
  return fromBytes<quint64>(
      QCryptographicHash::hash(bytesOf(seed) + name.toUtf8(), QCryptographicHash::Sha256));
}

}  // namespace

bool Buffer::isPassedTo(const QList<Launch>& launches) const {
  const DeviceSpan span = live->span();
  for (const Launch& launch : launches) {
    for (const QByteArray& argument : launch.arguments) {
      for (qsizetype at = 0; at + 8 <= argument.size(); at += 8) {
        const auto word = fromBytes<DeviceAddress>(QByteArrayView(argument).sliced(at));
        if (word - span.address <= static_cast<quint64>(span.bytes)) return true;
      }
    }
  }
  return false;
}

quint16 Buffer::poison(bool second) const {
  // As doubles these seven are signalling NaNs, so arithmetic on one counts as a write. Neighbours
  // differ, so that copying poison from one to another does too.
  return static_cast<quint16>(second ? 0xFFF1 + (index + 1) % 7 : 0x7FF1 + index % 7);
}

Workspace::Workspace(Device& device, const RunRequest& request, const Pacing& pacing)
    : device_(device), request_(request), pacing_(pacing) {}

Attempt<void> Workspace::prepare() {
  KERNELPAD_TRY(loadModules());
  KERNELPAD_TRY(readShapes());
  KERNELPAD_TRY(allocateBuffers());
  // In the file's order, as each expression sees what the lines before it made.
  auto buffer = buffers_.begin();
  auto variable = filledVariables_.begin();
  for (const ProgramStorage& storage : request_.program.storage) {
    KERNELPAD_TRY(onLine(storage.isBuffer() ? fillBuffer(*buffer++) : fillVariable(*variable++),
                         storage.line, "Filling " + storage.name));
  }
  for (Buffer& expected : buffers_) {
    if (!expected.declared.expectLine) continue;
    KERNELPAD_TRY(onLine(evaluateExpectation(expected), *expected.declared.expectLine,
                         "Working out what " + expected.declared.name + " should hold"));
  }
  KERNELPAD_TRY(rememberVariables());
  return readLaunches();
}

Attempt<void> Workspace::loadModules() {
  const Program& program = request_.program;
  for (const auto& [module, image] : {std::pair{&kernels_, &program.kernels},
                                      {&harness_, &program.harness},
                                      {&support_, &program.support}}) {
    auto loaded = device_.load(*image, program.sourceName);
    KERNELPAD_TRY(loaded);
    *module = std::move(*loaded);
  }
  return {};
}

Attempt<void> Workspace::readShapes() {
  const Program& program = request_.program;
  Attempt<Plan> plan = Plan::evaluate(device_, *harness_, harness_symbol::kShapes, 0, pacing_);
  KERNELPAD_TRY(plan);
  for (qsizetype index = 0; index < program.storage.size(); ++index) {
    const ProgramStorage& declared = program.storage[index];
    Buffer buffer{declared, index, plan->takeShape()};
    const auto count = onLine(elementCount(buffer.shape), declared.line, "Buffer " + declared.name);
    KERNELPAD_TRY(count);
    buffer.count = *count;
    buffer.tolerance = defaultTolerance(buffer.shape.element);
    if (declared.hasTolerance) {
      const auto tolerance = onLine(soundAmount(plan->takeAmount(), "The tolerance"),
                                    *declared.expectLine, "Checking " + declared.name);
      KERNELPAD_TRY(tolerance);
      if (buffer.tolerance) buffer.tolerance = *tolerance;
    }
    (declared.isBuffer() ? buffers_ : filledVariables_).push_back(std::move(buffer));
  }
  for (const auto& [given, work] :
       {std::pair{program.hasWorkBytes, &workBytes_}, {program.hasWorkFlops, &workFlops_}}) {
    if (!given) continue;
    const Attempt<double> amount = soundAmount(plan->takeAmount(), "An amount on the work line");
    KERNELPAD_TRY(amount);
    *work = *amount;
  }
  return {};
}

Attempt<void> Workspace::allocateBuffers() {
  QByteArray table((request_.program.storage.size() + 1) * 8, '\0');
  for (Buffer& buffer : buffers_) {
    const QString& name = buffer.declared.name;
    auto live = onLine(device_.allocate({buffer.bytes(), name, buffer.shape.element.bytes}),
                       buffer.declared.line, "Buffer " + name);
    KERNELPAD_TRY(live);
    buffer.live = std::move(*live);
    table.replace(buffer.index * 8, 8, bytesOf(buffer.live->span().address));
  }
  auto memory = device_.allocate({table.size()});
  KERNELPAD_TRY(memory);
  addressTable_ = std::move(*memory);
  return device_.upload(addressTable_->span().address, table);
}

Attempt<std::unique_ptr<Allocation>> Workspace::allocateCopy(const Buffer& buffer) {
  return device_.allocate({buffer.bytes()}).map_error([](Fault fault) {
    fault.message +=
        " Checking a buffer takes a copy of its first contents and of the wanted ones.";
    return fault;
  });
}

Attempt<void> Workspace::evaluate(const QByteArray& symbol, const Buffer& buffer,
                                  DeviceAddress out) {
  const layout::FillJob job{out,
                            addressTable_->span().address,
                            buffer.count,
                            buffer.shape.rows,
                            buffer.shape.columns,
                            randomKey(request_.settings.seed, buffer.declared.name)};
  Launch launch = ownLaunch(device_.info(), *harness_, symbol, buffer.count, job);
  return device_.execute(launch, pacing_);
}

Attempt<void> Workspace::fillVariable(const Buffer& variable) {
  // A kernel cannot write constant memory, so the values go by way of a buffer.
  const auto staging = allocateCopy(variable);
  KERNELPAD_TRY(staging);
  const DeviceSpan values = (*staging)->span();
  KERNELPAD_TRY(evaluate(harness_symbol::fill(variable.index), variable, values.address));
  for (const Attempt<DeviceSpan>& target : {kernels_->variable(variable.declared.symbol),
                                            harness_->variable(variable.declared.harnessSymbol)}) {
    KERNELPAD_TRY(target);
    KERNELPAD_TRY(
        device_.copy(target->address, {values.address, std::min(values.bytes, target->bytes)}));
  }
  return {};
}

Attempt<void> Workspace::fillBuffer(Buffer& buffer) {
  const DeviceSpan live = buffer.live->span();
  if (!buffer.declared.initialised) return device_.poison(live, buffer.poison(false));
  auto initial = allocateCopy(buffer);
  KERNELPAD_TRY(initial);
  buffer.initial = std::move(*initial);
  KERNELPAD_TRY(evaluate(harness_symbol::fill(buffer.index), buffer, live.address));
  return device_.copy(buffer.initial->span().address, live);
}

Attempt<void> Workspace::evaluateExpectation(Buffer& buffer) {
  auto want = allocateCopy(buffer);
  KERNELPAD_TRY(want);
  buffer.want = std::move(*want);
  return evaluate(harness_symbol::want(buffer.index), buffer, buffer.want->span().address);
}

Attempt<void> Workspace::rememberVariables() {
  for (const QByteArray& symbol : request_.program.variables) {
    const Attempt<DeviceSpan> variable = kernels_->variable(symbol);
    if (!variable) continue;  // ptxas drops those that nothing uses
    auto copy = device_.allocate({variable->bytes});
    KERNELPAD_TRY(copy);
    KERNELPAD_TRY(device_.copy((*copy)->span().address, *variable));
    variableRestores_.append({variable->address, (*copy)->span()});
    variableCopies_.push_back(std::move(*copy));
  }
  return {};
}

Attempt<void> Workspace::readLaunches() {
  Attempt<Plan> plan = Plan::evaluate(device_, *harness_, harness_symbol::kLaunches,
                                      addressTable_->span().address, pacing_);
  KERNELPAD_TRY(plan);
  for (const ProgramVariant& variant : request_.program.variants) {
    QList<Launch>& launches = launches_.emplace_back();
    for (const ProgramLaunch& declared : variant.launches) {
      Launch& launch = launches.emplace_back(plan->takeLaunch());
      launch.module = kernels_.get();
      launch.symbol = declared.symbol;
      if (request_.program.callsPrintf) launch.outputWatch = support_.get();
    }
  }
  return {};
}

Attempt<void> Workspace::reset(bool secondPoison) {
  for (const Buffer& buffer : buffers_) {
    const DeviceSpan live = buffer.live->span();
    KERNELPAD_TRY(buffer.initial ? device_.copy(live.address, buffer.initial->span())
                                 : device_.poison(live, buffer.poison(secondPoison)));
  }
  for (const Restore& restore : std::as_const(variableRestores_)) {
    KERNELPAD_TRY(device_.copy(restore.to, restore.from));
  }
  return {};
}

}  // namespace kernelpad
