#include "core/engine/execute/workspace.h"

#include <QElapsedTimer>

#include <cmath>

#include "core/base/units.h"
#include "core/data/data_file.h"
#include "core/engine/execute/expression_run.h"
#include "core/engine/execute/python_inputs.h"
#include "core/engine/execute/random_key.h"

namespace kernelpad {
namespace {

Attempt<qint64> elementCount(const layout::Shape& shape) {
  constexpr double kMostBytes = 0x1p60;
  auto bytes = static_cast<double>(shape.element.bytes);
  for (const qint64 size : sizesOf(shape.extents)) {
    if (size < 1) {
      return fault(Fault::Kind::Launch,
                   QString("A size is %1; it must be at least 1.").arg(units::count(size)));
    }
    bytes *= static_cast<double>(size);
  }
  if (bytes > kMostBytes) return fault(Fault::Kind::Launch, "Its size is beyond any memory.");
  return productOf(sizesOf(shape.extents));
}

Attempt<double> soundAmount(double amount, const QString& what) {
  if (std::isfinite(amount) && amount >= 0) return amount;
  return fault(Fault::Kind::Launch,
               QString("%1 is %2; it must be 0 or more.").arg(what).arg(amount));
}

Attempt<layout::Tolerance> takeTolerance(Plan& plan, layout::ToleranceForm form) {
  const layout::Allowance given = plan.takeAllowance();
  for (const double part : {given.relative, given.absolute, given.ulps})
    KERNELPAD_TRY(soundAmount(part, "The tolerance"));
  return layout::Tolerance{form, given};
}

Attempt<double> soundStack(double bytes) {
  // No GPU gives a thread more local memory.
  constexpr qint64 kMostStackBytes = 512 << 10;
  if (bytes >= 1 && bytes <= kMostStackBytes) return bytes;
  return fault(Fault::Kind::Launch,
               QString("It is %1 bytes; it must be from 1 to %2.")
                   .arg(QString::number(bytes, 'g', 15), units::count(kMostStackBytes)));
}

Attempt<double> soundSetting(double value, const ProgramSetting& setting) {
  if (setting.key == setting_key::kStack)
    return onLine(soundStack(value), setting.line, "Setting the stack");
  return soundAmount(value, "An amount on the " + setting.key.section(' ', 0, 0) + " line");
}

bool isWorthKeeping(qint64 referenceBytes, qint64 milliseconds) {
  constexpr qint64 kLeastSavedMilliseconds = 100;
  constexpr qint64 kCopiedInAMillisecond = 2 << 20;
  constexpr qint64 kMostKeptBytes = qint64{4} << 30;
  return referenceBytes <= kMostKeptBytes &&
         milliseconds >= kLeastSavedMilliseconds + referenceBytes / kCopiedInAMillisecond;
}

}  // namespace

Workspace::Workspace(Device& device, const Program& program, const Pacing& pacing, quint64 seed)
    : device_(device), program_(program), pacing_(pacing), seed_(seed) {}

Attempt<void> Workspace::prepare(Preparation preparation) {
  const bool filled = preparation.reused.filled;
  support_ = std::move(preparation.reused.support);
  references_ = std::move(preparation.reused.references);
  KERNELPAD_TRY(loadModules());
  KERNELPAD_TRY(readShapes());
  KERNELPAD_TRY(checkSwaps());
  KERNELPAD_TRY(allocateBuffers(preparation));
  // In the file's order, as each expression sees what the lines before it made. One may take a
  // view's handle, which is new each time.
  auto buffer = buffers_.begin();
  auto variable = filledVariables_.begin();
  for (const ProgramStorage& storage : program_.storage) {
    KERNELPAD_TRY(onLine(storage.isBuffer()
                             ? fillBuffer(*buffer++, filled && program_.views.isEmpty())
                             : fillVariable(*variable++),
                         storage.line, "Filling " + storage.name));
  }
  for (Buffer& expected : buffers_) {
    if (!expected.declared.expectLine || (expected.want && filled) || !preparation.checked)
      continue;
    KERNELPAD_TRY(onLine(evaluateExpectation(expected), *expected.declared.expectLine,
                         "Working out what " + expected.declared.name + " should hold"));
  }
  KERNELPAD_TRY(rememberVariables());
  takeCalls();
  return readWorkloads();
}

Attempt<void> Workspace::loadModules() {
  for (const auto& [module, image] : {std::pair{&kernels_, &program_.kernels},
                                      {&harness_, &program_.harness},
                                      {&support_, &program_.support}}) {
    if (*module) continue;
    auto loaded = device_.load(*image, program_.sourceName);
    KERNELPAD_TRY(loaded);
    *module = std::move(*loaded);
  }
  return {};
}

Attempt<void> Workspace::readShapes() {
  Attempt<Plan> plan = Plan::evaluate(device_, *harness_, harness_symbol::kShapes, 0, pacing_);
  KERNELPAD_TRY(plan);
  for (qsizetype index = 0; index < program_.storage.size(); ++index) {
    const ProgramStorage& declared = program_.storage[index];
    Buffer buffer{declared, index, plan->takeShape()};
    const auto count = onLine(elementCount(buffer.shape), declared.line, "Buffer " + declared.name);
    KERNELPAD_TRY(count);
    buffer.count = *count;
    if (declared.hasTolerance()) {
      const auto tolerance =
          onLine(takeTolerance(*plan, declared.toleranceForm),
                 declared.expectLine.value_or(declared.line), "Checking " + declared.name);
      KERNELPAD_TRY(tolerance);
      buffer.tolerance = *tolerance;
    }
    std::vector<Buffer>& list = declared.isBuffer() ? buffers_ : filledVariables_;
    list.push_back(std::move(buffer));
  }
  for (const ProgramSetting& setting : program_.amounts) {
    const Attempt<double> value = soundSetting(plan->takeAmount(), setting);
    KERNELPAD_TRY(value);
    amounts_[setting.key] = *value;
  }
  for (const ProgramRequirement& requirement : program_.requirements) {
    const Attempt<double> limit = onLine(soundAmount(plan->takeAmount(), "The limit"),
                                         requirement.line, "Requiring " + requirement.count);
    KERNELPAD_TRY(limit);
    requiredCounts_.append(*limit);
  }
  views_.readSizes(program_, *plan);
  return {};
}

Attempt<void> Workspace::checkSwaps() const {
  for (const Buffer& buffer : buffers_) {
    for (const Buffer& other : buffers_) {
      if (other.count == buffer.count || !buffer.declared.swapsWith.contains(other.index)) continue;
      return tl::unexpected(
          Fault{Fault::Kind::Launch,
                QString("%1 has %2 and %3 has %4, so they cannot be swapped.")
                    .arg(buffer.declared.name, units::counted(buffer.count, "element"),
                         other.declared.name, units::count(other.count)),
                other.declared.line});
    }
  }
  return {};
}

Launch Workspace::commonLaunch(Module& module) const {
  // An expression may recurse as deeply as a kernel.
  return {.module = &module,
          .stackBytes = static_cast<qint64>(std::ceil(amount(setting_key::kStack).value_or(0)))};
}

/// The simulator knows memory by the name that it starts with.
QStringList Workspace::allowedRaces() const {
  QStringList names = program_.namesOn(setting_key::kAllow);
  for (const ProgramStorage& storage : program_.storage) {
    if (!names.contains(storage.name)) continue;
    for (const qint64 other : storage.swapsWith) names.append(program_.storage[other].name);
  }
  return names;
}

Attempt<void> Workspace::allocateBuffers(Preparation& preparation) {
  QByteArray table(program_.tableWords() * 8, '\0');
  for (Buffer& buffer : buffers_) {
    const QString& name = buffer.declared.name;
    const auto matches = [&](const Buffer& each) {
      return each.declared.name == name && each.bytes() == buffer.bytes();
    };
    if (const auto earlier = std::ranges::find_if(preparation.reused.buffers, matches);
        earlier != preparation.reused.buffers.end()) {
      buffer.home = std::move(earlier->home);
      buffer.initial = std::move(earlier->initial);
      if (buffer.declared.expectLine) buffer.want = std::move(earlier->want);
      buffer.firstUnfit = earlier->firstUnfit;
    } else if (preparation.sharedWith != nullptr) {
      const auto other = std::ranges::find_if(preparation.sharedWith->buffers_, matches);
      if (other != preparation.sharedWith->buffers_.end()) buffer.home = other->home;
    }
    if (!buffer.home) {
      // On a GPU, a name brings guard bands.
      const bool named = preparation.checked || device_.info().simulated;
      const layout::ElementType& element = buffer.shape.element;
      const bool numeric = element.scalar != layout::Scalar::Opaque && element.components == 1;
      auto live = onLine(
          device_.allocate({buffer.bytes(), named ? name : QString(), element.bytes, numeric}),
          buffer.declared.line, "Buffer " + name);
      KERNELPAD_TRY(live);
      buffer.home = std::move(*live);
    }
    buffer.liveIn(buffer);
    table.replace(buffer.index * 8, 8, bytesOf(buffer.home->span().address));
  }
  preparation.reused.buffers.clear();
  KERNELPAD_TRY(views_.make(device_, program_, buffers_, table));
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

Attempt<void> Workspace::provideCopy(const Buffer& buffer, std::shared_ptr<Allocation>& copy) {
  if (copy) return {};
  return allocateCopy(buffer).map(
      [&](std::unique_ptr<Allocation> made) { copy = std::move(made); });
}

Attempt<void> Workspace::evaluate(const QByteArray& symbol, const Buffer& buffer,
                                  DeviceAddress out) {
  const layout::FillJob job{
      out,          addressTable_->span().address, 0,
      buffer.count, buffer.shape.extents,          randomKey(seed_, buffer.declared.name)};
  Launch launch = commonLaunch(*harness_);
  launch.symbol = symbol;
  launch.views = views_.all();
  return runExpression(device_, launch, job, pacing_);
}

Attempt<void> Workspace::load(const QString& file, const Buffer& buffer, DeviceAddress out) {
  const Result<QByteArray> bytes =
      loadDataFile(file, buffer.declared, buffer.shape, &loadingNotes_);
  if (!bytes && bytes.error().cause == Problem::Cause::Machine)
    return machineFault(bytes.error().message);
  if (!bytes)
    return fault(Fault::Kind::Other,
                 (bytes.error().message + ' ' + bytes.error().remedy).trimmed());
  return device_.upload(out, *bytes);
}

Attempt<void> Workspace::writeInitial(const Buffer& buffer, DeviceAddress out) {
  const QString& file = buffer.declared.initialFile;
  return file.isEmpty() ? evaluate(harness_symbol::fill(buffer.index), buffer, out)
                        : load(file, buffer, out);
}

Attempt<void> Workspace::fillVariable(const Buffer& variable) {
  // A kernel cannot write constant memory, so the values go by way of a buffer.
  const auto staging = allocateCopy(variable);
  KERNELPAD_TRY(staging);
  const DeviceSpan values = (*staging)->span();
  KERNELPAD_TRY(writeInitial(variable, values.address));
  for (const Attempt<DeviceSpan>& target :
       {spanOf(variable), harness_->variable(variable.declared.harnessSymbol)}) {
    KERNELPAD_TRY(target);
    KERNELPAD_TRY(
        device_.copy(target->address, {values.address, std::min(values.bytes, target->bytes)}));
  }
  return {};
}

Attempt<void> Workspace::fillBuffer(Buffer& buffer, bool filled) {
  const DeviceSpan live = buffer.live->span();
  if (!buffer.declared.initialised) return device_.poison(live, buffer.poison(false));
  if (buffer.initial && filled) return device_.copy(live.address, buffer.initial->span());
  KERNELPAD_TRY(provideCopy(buffer, buffer.initial));
  KERNELPAD_TRY(writeInitial(buffer, live.address));
  return device_.copy(buffer.initial->span().address, live);
}

Attempt<void> Workspace::evaluateExpectation(Buffer& buffer) {
  KERNELPAD_TRY(provideCopy(buffer, buffer.want));
  const DeviceAddress out = buffer.want->span().address;
  const QString& file = buffer.declared.wantedFile;
  if (!file.isEmpty() && !buffer.declared.python) return load(file, buffer, out);
  if (const auto kept = references_.constFind(buffer.index); kept != references_.constEnd()) {
    buffer.firstUnfit = kept->firstUnfit;
    return device_.upload(out, kept->bytes);
  }
  QElapsedTimer timer;
  timer.start();
  KERNELPAD_TRY(buffer.declared.python ? takePythonResult(*this, buffer, loadingNotes_)
                                       : evaluateOnDevice(buffer));
  if (!isWorthKeeping(buffer.bytes(), timer.elapsed())) return {};
  return device_.download(buffer.want->span()).map([&](const QByteArray& bytes) {
    references_[buffer.index] = {bytes, buffer.firstUnfit};
  });
}

Attempt<void> Workspace::evaluateOnDevice(Buffer& buffer) {
  KERNELPAD_TRY(evaluate(harness_symbol::want(buffer.index), buffer, buffer.want->span().address));
  const DeviceSpan word{addressTable_->span().address + program_.storage.size() * 8, 8};
  const Attempt<quint64> noted = device_.download(word).map(fromBytes<quint64>);
  KERNELPAD_TRY(noted);
  buffer.firstUnfit = *noted == 0 ? std::nullopt : std::optional(static_cast<qint64>(~*noted));
  return *noted == 0 ? Attempt<void>() : device_.upload(word.address, bytesOf(quint64{0}));
}

Attempt<void> Workspace::rememberVariables() {
  for (const QByteArray& symbol : program_.variables) {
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

void Workspace::takeCalls() {
  if (std::ranges::none_of(program_.variants, &ProgramVariant::hasCalls)) return;
  CallSetting setting{&program_, {}, pacing_.lastWords};
  for (const QByteArray& symbol : program_.called.variables)
    setting.variables << kernels_->variable(symbol).value_or(DeviceSpan()).address;
  calls_ = device_.takeCalls(setting);
}

Attempt<void> Workspace::readWorkloads() {
  Attempt<Plan> plan = Plan::evaluate(device_, *harness_, harness_symbol::kLaunches,
                                      addressTable_->span().address, pacing_);
  KERNELPAD_TRY(plan);
  Launch common = commonLaunch(*kernels_);
  common.seed = seed_;
  common.allowedRaces = allowedRaces();
  if (program_.callsPrintf) common.outputWatch = support_.get();
  for (const ProgramVariant& variant : program_.variants)
    variants_.append(PlannedVariant::take(*plan, program_, variant, views_, common, calls_.get()));
  return {};
}

Attempt<void> Workspace::takeInHand(qsizetype variant) {
  const PlannedVariant& planned = variants_[variant];
  if (planned.refusal) return tl::unexpected(*planned.refusal);
  for (Buffer& buffer : buffers_)
    buffer.liveIn(*std::ranges::find(buffers_, planned.memoryOf[buffer.index], &Buffer::index));
  return {};
}

Attempt<void> Workspace::reset(bool secondPoison) {
  for (const Buffer& buffer : buffers_) {
    const DeviceSpan home = buffer.home->span();
    KERNELPAD_TRY(buffer.initial ? device_.copy(home.address, buffer.initial->span())
                                 : device_.poison(home, buffer.poison(secondPoison)));
  }
  for (const Restore& restore : std::as_const(variableRestores_)) {
    KERNELPAD_TRY(device_.copy(restore.to, restore.from));
  }
  // A call can change constant memory too. The harness's copy still has what the line filled in.
  for (const Buffer& variable : filledVariables_) {
    if (!program_.called.variables.contains(variable.declared.symbol)) continue;
    const Attempt<DeviceSpan> to = spanOf(variable);
    KERNELPAD_TRY(to);
    KERNELPAD_TRY(
        harness_->variable(variable.declared.harnessSymbol).and_then([&](DeviceSpan from) {
          return device_.copy(to->address, {from.address, std::min(from.bytes, to->bytes)});
        }));
  }
  return {};
}

}  // namespace kernelpad
