#include "core/engine/execute/host_search.h"

#include <QElapsedTimer>

namespace kernelpad {
namespace {

/// Small enough to stay in the host's cache between the copy and the search.
constexpr qint64 kSearchedPieceBytes = 128 << 10;
constexpr qint64 kMillisecondsBetweenReports = 250;

bool isSameThroughout(const layout::Search& piece) {
  const qint64 start = piece.first * piece.element.bytes;
  return std::memcmp(reinterpret_cast<const void*>(piece.got + start),
                     reinterpret_cast<const void*>(piece.want + start),
                     piece.count * piece.element.bytes - start) == 0;
}

}  // namespace

Attempt<void> HostSearch::forEachPiece(
    const layout::Search& search,
    const std::function<Attempt<void>(const layout::Search&)>& visit) {
  using layout::Search;
  const qint64 bytes = search.element.bytes;
  const qint64 stride = std::max<qint64>(1, kSearchedPieceBytes / bytes);
  QElapsedTimer sinceReport;
  sinceReport.start();
  for (qint64 first = search.first; first < search.count; first += stride) {
    Search piece = search;
    piece.first = first;
    piece.count = std::min<qint64>(search.count, first + stride);
    QByteArrayList copies;
    for (const auto& [array, itemBytes] : {std::pair{&Search::got, bytes},
                                           {&Search::want, bytes},
                                           {&Search::perturbed, bytes},
                                           {&Search::marks, 1},
                                           {&Search::excused, 1}}) {
      if (search.*array == 0) continue;
      Attempt<QByteArray> copy =
          device_.download({search.*array + first * itemBytes, (piece.count - first) * itemBytes});
      KERNELPAD_TRY(copy);
      // Elements keep their indices in the whole buffer.
      piece.*array = reinterpret_cast<quintptr>(copies.emplace_back(std::move(*copy)).data()) -
                     first * itemBytes;
    }
    KERNELPAD_TRY(visit(piece));
    if (pacing_.progress && sinceReport.hasExpired(kMillisecondsBetweenReports)) {
      pacing_.progress(static_cast<double>(piece.count) / static_cast<double>(search.count));
      sinceReport.start();
    }
  }
  return {};
}

Attempt<layout::Tally> HostSearch::tally(const layout::Search& search) {
  layout::Tally tally{0, ~0ULL};
  const bool seeksDifference =
      search.test == layout::Test::Different || search.test == layout::Test::Wrong;
  KERNELPAD_TRY(forEachPiece(search, [&](const layout::Search& piece) {
    if (seeksDifference && isSameThroughout(piece)) return Attempt<void>();
    for (qint64 index = piece.first; index < piece.count; ++index) {
      if (isFound(piece, index) && tally.count++ == 0) tally.lowestIndex = index;
    }
    return Attempt<void>();
  }));
  return tally;
}

Attempt<void> HostSearch::mark(const layout::Search& search, DeviceAddress out) {
  return forEachPiece(search, [&](const layout::Search& piece) {
    QByteArray marks(piece.count - piece.first, Qt::Uninitialized);
    char* mark = marks.data();
    for (qint64 index = piece.first; index < piece.count; ++index)
      *mark++ = static_cast<char>(markOf(piece, index));
    return device_.upload(out + piece.first, marks);
  });
}

Attempt<layout::Survey> HostSearch::survey(const layout::Search& search) {
  layout::Survey found;
  const auto count = [&found](int place) { ++found.sizes.counts[place]; };
  KERNELPAD_TRY(forEachPiece(search, [&](const layout::Search& piece) {
    layout::Summary summary{};
    for (qint64 index = piece.first; index < piece.count; ++index)
      layout::survey(piece, index, summary, count);
    merge(found.summary, summary);
    return Attempt<void>();
  }));
  return found;
}

Attempt<void> HostSearch::followPointers(const layout::Search& words,
                                         std::vector<layout::Pointee>& pointees) {
  return forEachPiece(words, [&](const layout::Search& piece) {
    for (qint64 index = piece.first; index < piece.count; ++index)
      notePointer(layout::loadBits(piece.got + 8 * index, 8), pointees.data(),
                  std::ssize(pointees));
    return Attempt<void>();
  });
}

Attempt<void> HostSearch::perturb(const layout::Perturbation& perturbation) {
  const layout::ElementType& type = perturbation.element;
  layout::Search whole{};
  whole.element = type;
  whole.got = perturbation.address;
  whole.count = perturbation.count;
  return forEachPiece(whole, [&](const layout::Search& piece) {
    layout::Perturbation here = perturbation;
    here.address = piece.got;
    for (qint64 at = piece.first * type.components; at < piece.count * type.components; ++at)
      perturbScalar(here, at);
    const qint64 start = piece.first * type.bytes;
    return device_.upload(perturbation.address + start,
                          QByteArray(reinterpret_cast<const char*>(piece.got + start),
                                     piece.count * type.bytes - start));
  });
}

}  // namespace kernelpad
