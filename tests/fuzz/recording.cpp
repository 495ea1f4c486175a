#include "core/storage/recording.h"

#include <cmath>

#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"

namespace kernelpad::fuzz {
namespace {

void checkBuckets(const GpuHistory& gpu, TimeSpan whole) {
  qint64 end = whole.start;
  for (const Bucket& bucket : gpu.buckets(whole, 50)) {
    ensure(end <= bucket.span.start && bucket.span.length() >= 0 && bucket.span.end <= whole.end,
           "buckets follow one another within the recording");
    end = bucket.span.end;
    for (const Bucket::Range& range : bucket.ranges)
      ensure(range.low <= range.high && std::isfinite(range.mean), "a range can be drawn");
  }
}

void checkWrittenAgain(const GpuSample& gpu) {
  const QString path = fileHolding({});
  ensure(RecordingWriter::create(path).value()->add({1000, 1000, {gpu}}).has_value(),
         "a sample can be written");
  const Result<History> history = readRecording(path);
  ensure(history.has_value(), "what was written can be read");
  const GpuSample& again = history->gpus()[0].latest();
  ensure(again.index == gpu.index &&
             std::ranges::equal(again.readings, gpu.readings, {}, &MetricReading::absence,
                                &MetricReading::absence) &&
             again.xids == gpu.xids && again.machine.simplified() == gpu.machine.simplified(),
         "a sample reads back the same");
}

}  // namespace

void fuzzRecording(const QByteArray& input) {
  const Result<History> history = readRecording(fileHolding(input));
  if (!history) return;
  ensure(!history->gpus().isEmpty() && history->gpus().size() <= 64, "it has 1 to 64 GPUs");
  for (const GpuHistory& gpu : history->gpus()) checkBuckets(gpu, history->span());
  checkWrittenAgain(history->gpus().last().latest());
}

}  // namespace kernelpad::fuzz
