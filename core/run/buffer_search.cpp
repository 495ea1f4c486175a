#include "core/run/buffer_search.h"

#include <cmath>

#include "core/run/own_launch.h"

namespace kernelpad {

layout::Search BufferSearch::describe(const Buffer& buffer, layout::Test test) {
  layout::Search search{};
  search.test = test;
  search.element = buffer.shape.element;
  search.got = buffer.live->span().address;
  search.want = buffer.want ? buffer.want->span().address : 0;
  search.count = buffer.count;
  search.poison = buffer.poison(false);
  search.tolerance = buffer.tolerance.value_or(0);
  return search;
}

Attempt<DeviceAddress> BufferSearch::scratch(qint64 bytes) {
  if (!scratch_ || scratch_->span().bytes < bytes) {
    auto memory = workspace_.device().allocate({bytes});
    KERNELPAD_TRY(memory);
    scratch_ = std::move(*memory);
  }
  return scratch_->span().address;
}

Attempt<layout::Tally> BufferSearch::tally(const layout::Search& search) {
  Device& device = workspace_.device();
  const Attempt<DeviceAddress> out = scratch(sizeof(layout::Tally));
  KERNELPAD_TRY(out);
  KERNELPAD_TRY(device.upload(*out, bytesOf(layout::Tally{0, ~0ULL})));
  KERNELPAD_TRY(device.execute(ownLaunch(device.info(), workspace_.support(), "kernelpad_tally",
                                         search.count - search.first, search, *out),
                               workspace_.pacing()));
  return device.download({*out, sizeof(layout::Tally)}).map(fromBytes<layout::Tally>);
}

Attempt<Matches> BufferSearch::find(layout::Search search, qsizetype listed) {
  const Attempt<layout::Tally> all = tally(search);
  KERNELPAD_TRY(all);
  Matches matches{static_cast<qint64>(all->count)};
  listed = std::min<qint64>(listed, matches.count);
  if (listed > 0) matches.first.append(static_cast<qint64>(all->lowestIndex));

  // Wrong elements cluster, so the next is sought in a short stretch that grows until it has one.
  const qint64 end = search.count;
  qint64 stretch = kOwnBlockThreads;
  if (listed > 0) search.first = matches.first.last() + 1;
  while (matches.first.size() < listed && search.first < end) {
    search.count = std::min<qint64>(end, search.first + stretch);
    const Attempt<layout::Tally> next = tally(search);
    KERNELPAD_TRY(next);
    if (next->count > 0) {
      matches.first.append(static_cast<qint64>(next->lowestIndex));
      search.first = matches.first.last() + 1;
    } else {
      search.first = search.count;
      stretch *= 16;
    }
  }
  return matches;
}

Attempt<void> BufferSearch::mark(const layout::Search& search, bool again) {
  Device& device = workspace_.device();
  return device.execute(ownLaunch(device.info(), workspace_.support(), "kernelpad_mark",
                                  search.count, search, static_cast<qint64>(again)),
                        workspace_.pacing());
}

Attempt<void> BufferSearch::markWrong(const layout::Search& search, DeviceAddress out) {
  Device& device = workspace_.device();
  return device.execute(ownLaunch(device.info(), workspace_.support(), "kernelpad_mark_wrong",
                                  search.count, search, out),
                        workspace_.pacing());
}

Attempt<double> BufferSearch::meanSquare(const layout::Search& search, double scale) {
  struct Partial {
    double sum;
    double count;
  };
  Device& device = workspace_.device();
  Launch launch = ownLaunch(device.info(), workspace_.support(), "kernelpad_squares", search.count,
                            search, scale);
  const qint64 bytes = launch.grid.x * launch.block.x / 32 * qint64{sizeof(Partial)};
  const Attempt<DeviceAddress> out = scratch(bytes);
  KERNELPAD_TRY(out);
  launch.arguments.append(bytesOf(*out));
  KERNELPAD_TRY(device.execute(launch, workspace_.pacing()));
  const Attempt<QByteArray> partials = device.download({*out, bytes});
  KERNELPAD_TRY(partials);

  Partial total{};
  for (qsizetype at = 0; at < bytes; at += sizeof(Partial)) {
    const auto partial = fromBytes<Partial>(QByteArrayView(*partials).sliced(at));
    total.sum += partial.sum;
    total.count += partial.count;
  }
  return total.count > 0 ? total.sum / total.count : 0;
}

Attempt<double> BufferSearch::magnitude(const layout::Search& search) {
  Attempt<double> mean = meanSquare(search, 1);
  KERNELPAD_TRY(mean);
  // The squares of very large or very small doubles are out of range until they are scaled.
  double scale = 1;
  if (std::isinf(*mean)) scale = 0x1p-600;
  if (*mean < 0x1p-900 && search.element.scalarBytes == 8) scale = 0x1p600;
  if (scale != 1) mean = meanSquare(search, scale);
  return mean.map([&](double square) { return std::sqrt(square) / scale; });
}

Attempt<bool> BufferSearch::changed(const Buffer& buffer) {
  layout::Search search = describe(buffer, layout::Test::Different);
  search.want = buffer.initial->span().address;
  return tally(search).map([](const layout::Tally& found) { return found.count > 0; });
}

}  // namespace kernelpad
