#include "core/storage/stored_run.h"

#include <cmath>

#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"

namespace kernelpad::fuzz {

void fuzzStoredRun(const QByteArray& input) {
  const Result<StoredRun> run = readStoredRun(fileHolding(input));
  if (!run) return;
  ensure(!run->variants.isEmpty(), "a stored run has a variant");
  double slowest = 0;
  for (const StoredRun::Variant& variant : run->variants) {
    ensure(variant.microseconds || run->source, "a variant has times, or a source to time");
    if (!variant.microseconds) continue;
    const auto [median, low, high] = *variant.microseconds;
    ensure(median >= std::exchange(slowest, median), "the fastest variant is first");
    ensure(low > 0 && low <= median && median <= high && std::isfinite(high / low),
           "times can be compared");
  }
}

}  // namespace kernelpad::fuzz
