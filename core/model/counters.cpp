#include "core/model/counters.h"

#include <algorithm>

namespace kernelpad {

static_assert(std::ranges::all_of(kCounters,
                                  [](const CounterInfo& info) {
                                    return &infoOf(info.id) == &info;
                                  }),
              "Each row of kCounters must stand in its id's place.");

std::optional<Counter> counterWithKey(const QString& key) {
  for (const CounterInfo& info : kCounters) {
    if (key == info.key) return info.id;
  }
  return std::nullopt;
}

QStringList counterKeys() {
  QStringList keys;
  for (const CounterInfo& info : kCounters) keys.append(info.key);
  return keys;
}

}  // namespace kernelpad
