#include "core/ipc/answer_checks.h"

#include <cmath>

#include "core/base/cbor.h"
#include "core/ipc/worker_stream.h"

namespace kernelpad::protocol {
namespace {

/// Far beyond any count of elements, bytes or steps, and far from overflowing in a sum.
constexpr qint64 kMostOfAnything = qint64{1} << 52;
constexpr qint64 kMostSharedBytes = 1 << 20;

template <class T>
bool hasFormOf(const QCborValue& source, const T& like) {
  if constexpr (cbor::Record<T>) {
    const QCborMap map = source.toMap();
    [[maybe_unused]] auto name = cbor::fieldNames<T>().begin();
    return std::apply(
        [&](const auto&... field) { return (hasFormOf(map.value(*name++), field) && ...); },
        like.fields());
  } else if constexpr (cbor::Optional<T>) {
    return source.isNull() || hasFormOf(source, typename T::value_type{});
  } else if constexpr (cbor::List<T>) {
    const QCborArray items = source.toArray();
    const typename T::value_type item{};
    return source.isArray() && std::all_of(items.begin(), items.end(), [&](const QCborValue& each) {
             return hasFormOf(each, item);
           });
  } else if constexpr (std::is_enum_v<T>) {
    return enumNamed<T>(source.toString()).has_value();
  } else if constexpr (std::is_same_v<T, bool>) {
    return source.isBool();
  } else if constexpr (std::is_integral_v<T>) {
    return source.isInteger() &&
           (sizeof(T) == sizeof(qint64) || std::in_range<T>(source.toInteger()));
  } else {
    return source.type() == QCborValue(like).type();
  }
}

bool isWithin(qint64 value, qint64 least, qint64 most = kMostOfAnything) {
  return value >= least && value <= most;
}

bool areDimensions(const QList<qint64>& sizes) {
  qint64 product = 1;
  for (const qint64 size : sizes) {
    if (!isWithin(size, 1, kMostOfAnything / product)) return false;
    product *= size;
  }
  return isWithin(sizes.size(), 1, layout::kMostDimensions);
}

bool isElement(layout::Scalar scalar, qint64 scalarBytes) {
  return scalar == layout::Scalar::Opaque ||
         (isWithin(scalarBytes, 1, 16) && std::has_single_bit(static_cast<quint64>(scalarBytes)));
}

// What each kind of value promises beyond its form.
bool keepsPromises(const auto& /*value*/) { return true; }

template <class Answer>
bool keepsPromises(const requests::Reply<Answer>& reply) {
  return reply.answer.has_value() != reply.problem.has_value();
}

bool keepsPromises(const WorkerFailure& failure) {
  return failure.kind == WorkerFailure::Kind::NotStarted ||
         failure.kind == WorkerFailure::Kind::Ended;
}

bool keepsPromises(const DeviceInfo& device) {
  return !device.id.isEmpty() && !device.simulated && isWithin(device.capability, 0, 9999) &&
         std::ranges::all_of(device.attributes, [](const std::optional<qint64>& value) {
           return std::in_range<int>(value.value_or(0));
         });
}

bool keepsPromises(const DriverSurvey& survey) {
  return survey.gpus.isEmpty() || survey.driver.has_value();
}

bool keepsPromises(const Timing& timing) {
  return !timing.microseconds.isEmpty() &&
         std::ranges::all_of(timing.microseconds,
                             [](double time) { return time >= 0 && time < kMostOfAnything; });
}

bool keepsPromises(const Sustained& sustained) {
  const auto isFigure = [](double value) { return value >= 0 && value < kMostOfAnything; };
  return isWithin(sustained.runs, 1) && isFigure(sustained.seconds) &&
         isFigure(sustained.microseconds);
}

bool keepsPromises(const Counts& counts) {
  return std::ranges::all_of(counts.fields(), [](const std::optional<double>& value) {
    return !value || (*value >= 0 && *value <= kMostOfAnything);
  });
}

bool keepsPromises(const InstructionReadings& readings) {
  return counterWithKey(readings.counter) && readings.offsets.size() == readings.values.size() &&
         std::ranges::all_of(readings.values,
                             [](double value) { return value >= 0 && value <= kMostOfAnything; });
}

bool keepsPromises(const LineCounts& counts) { return counts.line >= 0; }

bool keepsPromises(const BufferCheck& check) {
  return areDimensions(check.dimensions) &&
         (!check.largestError || isWithin(check.largestError->index, 0, check.elements() - 1));
}

bool keepsPromises(const VariantResult& variant) {
  return variant.ranToItsEnd() == std::ranges::all_of(variant.faults, &Fault::warning);
}

bool keepsPromises(const Member& member) {
  constexpr qint64 kMostScalars = qint64{1} << 31;
  qint64 scalars = 1;
  for (const qint64 size : member.dimensions) {
    if (!isWithin(size, 1, kMostScalars / scalars)) return false;
    scalars *= size;
  }
  return isWithin(member.components, 1, 4) && isElement(member.scalar, member.scalarBytes);
}

bool keepsPromises(const BufferInfo& buffer) {
  return areDimensions(buffer.dimensions) && isWithin(buffer.components, 0, 4) &&
         isWithin(buffer.elementBytes, std::max<qint64>(1, buffer.components),
                  kMostOfAnything / buffer.elements());
}

bool keepsPromises(const RunUpdate& update) {
  // Only the client ends a run.
  return RunResult{.stage = update.stage}.occupiesDevice() && update.progress.value_or(0) >= 0 &&
         (!update.result || update.result->name == update.variant);
}

bool keepsPromises(const DriverOccupancy& occupancy) {
  const auto isCount = [](qint64 count) { return isWithin(count, 0, INT_MAX); };
  return std::ranges::all_of(occupancy.blocksByWarps, isCount) &&
         isCount(occupancy.suggestedThreads) && isCount(occupancy.registersPerThread) &&
         isCount(occupancy.staticSharedBytes);
}

bool keepsPromises(const MetricReading& reading) {
  // A history keeps them as floats, and a chart subtracts them.
  return std::abs(reading.value) < 1e30;
}

bool keepsPromises(const GpuProcess& process) {
  return isWithin(process.pid, 0) && isWithin(process.memoryBytes.value_or(0), 0) &&
         isWithin(process.hostMemoryBytes.value_or(0), 0) &&
         isWithin(process.ageSeconds.value_or(0), 0, INT_MAX);
}

bool keepsPromises(const MachineSample& sample) {
  return isWithin(sample.time, 0) && isWithin(sample.intervalMilliseconds, 0, INT_MAX);
}

bool keepsPromises(const WarpAccess& access) {
  const auto isLane = [&](const WarpAccess::Lane& lane) {
    return isWithin(lane.lane, 0, kLanesInWarp - 1) &&
           isWithin(lane.array, 0, access.arrays.size() - 1) && isWithin(lane.offset, 0) &&
           isWithin(lane.sharedOffset, 0, kMostSharedBytes) &&
           (lane.value.isEmpty() || lane.value.size() >= access.bytes);
  };
  return isWithin(access.bytes, 1, 256) && isWithin(access.scalarBytes, 1, access.bytes) &&
         isElement(access.scalar, access.scalarBytes) && isWithin(access.wavefronts, 0) &&
         isWithin(access.fewestWavefronts, 0) && isWithin(access.lanes.size(), 1, kLanesInWarp) &&
         std::ranges::all_of(access.lanes, isLane);
}

bool keepsPromises(const WarpStep& step) {
  return step.waitingAt.size() == kLanesInWarp && step.shared.size() == step.sharedWritten.size();
}

bool keepsPromises(const TracedLaunch& launch) {
  // A grid of the largest size has more blocks than the simulator would ever start.
  return areDimensions({launch.grid.x, launch.grid.y, launch.grid.z}) &&
         areDimensions({launch.block.x, launch.block.y, launch.block.z});
}

bool keepsPromises(const DebugPlace& place) {
  return isWithin(place.launch, 0) && isWithin(place.block, 0) && isWithin(place.step, 0) &&
         isWithin(place.warp, 0, kLanesInWarp - 1) && isWithin(place.lane, 0, kLanesInWarp - 1);
}

bool keepsPromises(const ShownValue& value) {
  return value.texts.size() == value.states.size() && isWithin(value.depth, 0, 1000) &&
         value.states.size() == (value.error.isEmpty() ? kLanesInWarp : 0);
}

bool keepsPromises(const ShownArray& array) {
  return areDimensions(array.extents) && array.texts.size() == array.states.size() &&
         isWithin(array.texts.size(), 1, ShownArray::kMostElements);
}

bool keepsPromises(const DebugView& view) {
  const auto isHeld = [&](const SharedArray& array) {
    return isWithin(array.offset, 0) &&
           isWithin(array.bytes, 1, view.step.shared.size() - array.offset);
  };
  return isWithin(view.launchCount, view.place.launch + 1) &&
         isWithin(view.stepCount, view.place.step + 1, DebugView::kMostSteps) &&
         isWithin(view.frame, 0, view.frames.size() - 1) &&
         std::ranges::all_of(view.sharedArrays, isHeld);
}

template <class T>
bool allKeepPromises(const T& value) {
  if constexpr (cbor::Record<T>) {
    return std::apply([](const auto&... field) { return (allKeepPromises(field) && ...); },
                      value.fields()) &&
           keepsPromises(value);
  } else if constexpr (cbor::Optional<T>) {
    return !value || allKeepPromises(*value);
  } else if constexpr (cbor::List<T>) {
    return std::ranges::all_of(value, allKeepPromises<typename T::value_type>);
  } else {
    return true;
  }
}

/// The form comes first: an empty item in a list would take many times its bytes once it is read.
template <class T>
std::optional<T> readSound(const QCborValue& body) {
  if (!hasFormOf(body, T{})) return std::nullopt;
  T value = cbor::read<T>(body);
  return allKeepPromises(value) ? std::optional(std::move(value)) : std::nullopt;
}

// What each kind of answer or update owes its request.
bool fits(const auto& /*request*/, const auto& /*answer*/) { return true; }

bool fits(const requests::Run& request, const RunUpdate& update) {
  const bool forAll = (update.stage == RunStage::Starting || update.stage == RunStage::Preparing) &&
                      !update.result && !update.timing && !update.comparison && !update.readings &&
                      !update.sustained;
  return forAll || request.run.program.variantNames().contains(update.variant);
}

bool fits(const requests::ReadInputs& request, const InputPiece& piece) {
  return piece.bytes.isEmpty() || isWithin(piece.buffer, 0, request.run.program.storage.size() - 1);
}

bool fits(const requests::ReadInputs& request, const QList<InputDigest>& inputs) {
  return inputs.size() == request.run.program.storage.size();
}

bool fits(const requests::ExamineBuffer& request, const BufferAnswer& answer) {
  const BufferQuery& query = request.query;
  using enum BufferQuery::Form;
  if (query.form == Npy || query.form == Csv)
    return !answer.next || *answer.next > query.region.first;
  if (query.form == Texts) {
    const qint64 points = query.region.rows * query.region.columns;
    return answer.marks.size() == points && answer.got.size() == points &&
           answer.difference.size() == answer.wanted.size() &&
           (answer.wanted.isEmpty() || answer.wanted.size() == points);
  }
  const qint64 values = std::ssize(answer.values());
  if (query.form == Histogram)
    return answer.low && answer.high && isWithin(values, 1, query.cellColumns);
  const qint64 cells = query.cellRows * query.cellColumns;
  return answer.marks.size() == cells && values > 0 &&
         values % (cells * (query.form == Means ? 1 : 2)) == 0;
}

template <class Request>
bool isSoundAnswerTo(const Request& request, const Message& answer) {
  if (answer.kind == Kind::Update) {
    const auto update = readSound<typename Request::Update>(answer.body);
    return update && fits(request, *update);
  }
  if constexpr (requires { request.source; }) {
    // Compiles never leave this machine, and a key waits for them.
    return answer.kind == Kind::Reply;
  } else {
    const auto reply = readSound<requests::Reply<typename Request::Answer>>(answer.body);
    return answer.kind == Kind::Reply && reply && (!reply->answer || fits(request, *reply->answer));
  }
}

}  // namespace

bool isSoundAnswer(const requests::Any& request, const Message& answer) {
  return std::visit([&](const auto& typed) { return isSoundAnswerTo(typed, answer); }, request);
}

bool isSoundEnding(const QCborValue& body) { return readSound<WorkerEnding>(body).has_value(); }

}  // namespace kernelpad::protocol
