#include "core/engine/execute/buffer_search.h"

#include "core/engine/device/own_launch.h"

namespace kernelpad {
namespace {

/// A search of the buffer as plain words, which are quicker to read than most elements.
layout::Search searchOfWords(const Buffer& buffer) {
  layout::Search search{};
  const qint64 bytes = layout::wordBytes({layout::Scalar::Opaque, 0, 0, buffer.bytes()});
  search.element = {layout::Scalar::Unsigned, bytes, 1, bytes};
  search.got = buffer.live->span().address;
  search.count = buffer.bytes() / bytes;
  return search;
}

}  // namespace

layout::Search BufferSearch::describe(const Buffer& buffer, layout::Test test) {
  layout::Search search{};
  search.test = test;
  search.element = buffer.shape.element;
  search.got = buffer.live->span().address;
  using enum layout::Test;
  if (test == Different || test == MarkedAndDifferent || test == Wrong)
    search.want = buffer.want->span().address;
  search.count = buffer.count;
  search.poison = buffer.poison(false);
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
  if (place_ == Place::Host) return onHost().tally(search);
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

Attempt<void> BufferSearch::mark(const layout::Search& search, DeviceAddress out) {
  if (place_ == Place::Host) return onHost().mark(search, out);
  Device& device = workspace_.device();
  return device.execute(
      ownLaunch(device.info(), workspace_.support(), "kernelpad_mark", search.count, search, out),
      workspace_.pacing());
}

Attempt<layout::Survey> BufferSearch::surveyOnDevice(const layout::Search& search) {
  constexpr qint64 kSizesBytes = sizeof(layout::Sizes);
  constexpr qint64 kSummaryBytes = sizeof(layout::Summary);
  Device& device = workspace_.device();
  Launch launch =
      ownLaunch(device.info(), workspace_.support(), "kernelpad_survey", search.count, search);
  const qint64 bytes = kSizesBytes + launch.grid.x * kSummaryBytes;
  const Attempt<DeviceAddress> out = scratch(bytes);
  KERNELPAD_TRY(out);
  KERNELPAD_TRY(device.upload(*out, QByteArray(kSizesBytes, '\0')));
  launch.arguments += argumentsOf(*out, *out + kSizesBytes);
  KERNELPAD_TRY(device.execute(launch, workspace_.pacing()));
  const Attempt<QByteArray> written = device.download({*out, bytes});
  KERNELPAD_TRY(written);

  layout::Survey found{.sizes = fromBytes<layout::Sizes>(*written)};
  for (qsizetype at = kSizesBytes; at < bytes; at += kSummaryBytes)
    merge(found.summary, fromBytes<layout::Summary>(QByteArrayView(*written).sliced(at)));
  return found;
}

Attempt<layout::Survey> BufferSearch::survey(layout::Search search) {
  const auto scaledBy = [&](double scale) {
    search.scale = scale;
    return place_ == Place::Host ? onHost().survey(search) : surveyOnDevice(search);
  };
  Attempt<layout::Survey> found = scaledBy(1);
  if (found && scaleFor(found->summary) != 1) found = scaledBy(scaleFor(found->summary));
  if (found) found->rootMeanSquare = rootMeanSquareOf(found->summary, search.scale);
  return found;
}

Attempt<void> BufferSearch::perturb(const layout::Perturbation& perturbation) {
  if (place_ == Place::Host) return onHost().perturb(perturbation);
  Device& device = workspace_.device();
  return device.execute(ownLaunch(device.info(), workspace_.support(), "kernelpad_perturb",
                                  perturbation.count, perturbation),
                        workspace_.pacing());
}

Attempt<bool> BufferSearch::changed(const Buffer& buffer) {
  layout::Search search = searchOfWords(buffer);
  search.test = layout::Test::Different;
  search.want = buffer.initial->span().address;
  return tally(search).map([](const layout::Tally& found) { return found.count > 0; });
}

Attempt<void> BufferSearch::followPointers(const Buffer& table,
                                           std::vector<layout::Pointee>& pointees) {
  const layout::Search words = searchOfWords(table);
  if (place_ == Place::Host) return onHost().followPointers(words, pointees);
  Device& device = workspace_.device();
  const auto bytes = static_cast<qint64>(std::span(pointees).size_bytes());
  const Attempt<DeviceAddress> list = scratch(bytes);
  KERNELPAD_TRY(list);
  KERNELPAD_TRY(device.upload(*list, {reinterpret_cast<const char*>(pointees.data()), bytes}));
  KERNELPAD_TRY(device.execute(
      ownLaunch(device.info(), workspace_.support(), "kernelpad_follow_pointers", words.count,
                words.got, words.count, *list, static_cast<qint64>(pointees.size())),
      workspace_.pacing()));
  return device.download({*list, bytes}).map([&](const QByteArray& noted) {
    std::memcpy(pointees.data(), noted.constData(), noted.size());
  });
}

}  // namespace kernelpad
