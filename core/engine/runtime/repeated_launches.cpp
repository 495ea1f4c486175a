#include "core/engine/runtime/repeated_launches.h"

namespace kernelpad::runtime {
namespace {

constexpr size_t kMostKeptBytes = size_t{1} << 30;
constexpr size_t kMostKnownLaunches = 4096;
constexpr int kMostMisses = 3;
/// Rough, and only for judging whether keeping a launch's inputs can pay.
constexpr double kSecondsToCopyAByte = 1e-9;
constexpr double kLeastSecondsForAThread = 4e-8;

/// Calls `use` with the data of each span and then its states, and with how many bytes came before.
template <class Use>
void forEachRun(const sim::GlobalMemory& memory, const std::vector<DeviceSpan>& spans,
                const Use& use) {
  size_t before = 0;
  for (const DeviceSpan& span : spans) {
    const sim::Region& region = *memory.near(span.address);
    for (const sim::ZeroedArray<quint8>* plane : {&region.data, &region.states}) {
      use(&(*plane)[span.address - region.base], static_cast<size_t>(span.bytes), before);
      before += span.bytes;
    }
  }
}

size_t keptBytesOf(const std::vector<DeviceSpan>& spans) {
  size_t bytes = 0;
  for (const DeviceSpan& span : spans) bytes += 2 * span.bytes;
  return bytes;
}

}  // namespace

RepeatedLaunches::Contents RepeatedLaunches::contentsOf(const sim::GlobalMemory& memory,
                                                        std::vector<DeviceSpan> spans) {
  std::vector<quint8> bytes;
  bytes.reserve(keptBytesOf(spans));
  forEachRun(memory, spans, [&](const quint8* run, size_t count, size_t /*before*/) {
    bytes.insert(bytes.end(), run, run + count);
  });
  return {std::move(spans), std::move(bytes)};
}

void RepeatedLaunches::dropContents(Known& known) {
  if (known.inputs) keptBytes_ -= known.inputs->bytes.size() + known.outputs.bytes.size();
  known.inputs.reset();
  known.outputs = {};
}

sim::GridOutcome RepeatedLaunches::run(const QByteArray& identity, const sim::Plan& plan,
                                       const Regions& read,
                                       const std::function<sim::GridOutcome()>& simulate) {
  if (known_.size() >= kMostKnownLaunches) {
    known_.clear();
    keptBytes_ = 0;
  }
  const sim::GlobalMemory& memory = *plan.memory;
  // A buffer that was freed and made anew may have the same address and another size.
  QByteArray key = identity;
  for (const Regions* regions : {&read, &plan.writable})
    for (const sim::Region* region : *regions)
      key += bytesOf(region->base) + bytesOf(region->bytes);
  Known& known = known_[key];
  if (known.inputs) {
    bool same = true;
    forEachRun(memory, known.inputs->spans, [&](const quint8* run, size_t count, size_t before) {
      same = same && std::memcmp(run, &known.inputs->bytes[before], count) == 0;
    });
    known.misses = same ? 0 : known.misses + 1;
    if (same) {
      forEachRun(memory, known.outputs.spans, [&](quint8* run, size_t count, size_t before) {
        std::memcpy(run, &known.outputs.bytes[before], count);
      });
      return {.complete = true, .written = known.outputs.spans};
    }
    dropContents(known);
  }

  std::vector<DeviceSpan> inputSpans;
  for (const sim::Region* region : read)
    if (region->bytes > 0) inputSpans.push_back({region->base, static_cast<qint64>(region->bytes)});
  const size_t inputBytes = keptBytesOf(inputSpans);
  const double threads = static_cast<double>(plan.blockCount()) * plan.threadCount();
  const double expected =
      threads * std::max(secondsPerThread_[plan.kernel], kLeastSecondsForAThread);
  std::optional<Contents> inputs;
  if (known.misses < kMostMisses && inputBytes < kMostKeptBytes &&
      static_cast<double>(inputBytes) * kSecondsToCopyAByte < expected / 2)
    inputs = contentsOf(memory, std::move(inputSpans));

  const auto start = sim::Pace::Clock::now();
  sim::GridOutcome outcome = simulate();
  secondsPerThread_[plan.kernel] = sim::Pace::secondsSince(start) / threads;
  const size_t bytes = inputBytes + keptBytesOf(outcome.written);
  const auto isForeseen = [&](const DeviceSpan& span) {
    return std::ranges::count(plan.writable, memory.near(span.address)) > 0;
  };
  // What it printed may rest on strings, which are not among its inputs.
  if (!inputs || !outcome.complete || !outcome.output.isEmpty() || bytes > kMostKeptBytes ||
      !std::ranges::all_of(outcome.written, isForeseen))
    return outcome;
  if (keptBytes_ + bytes > kMostKeptBytes)
    for (auto& [other, each] : known_) dropContents(each);
  known.inputs = std::move(inputs);
  known.outputs = contentsOf(memory, outcome.written);
  keptBytes_ += bytes;
  return outcome;
}

}  // namespace kernelpad::runtime
