#include "core/engine/execute/view_check.h"

#include <bit>

#include "core/base/units.h"

namespace kernelpad {
namespace {

tl::unexpected<Fault> refusedView(const QString& message) {
  return fault(Fault::Kind::Launch, message);
}

Attempt<void> checkRank(const ViewRequest& view, qint64 most) {
  if (view.shape.extents.rank <= most) return {};
  return refusedView(QString("Its buffer has %1 dimensions, and may have %2 at most.")
                         .arg(view.shape.extents.rank)
                         .arg(most));
}

/// `limits` has the largest extents for one, two and three dimensions, outermost first.
Attempt<void> checkImageSize(const ViewRequest& view, const QList<QList<qint64>>& limits) {
  KERNELPAD_TRY(checkRank(view, limits.size()));
  const QList<qint64> sizes = sizesOf(view.shape.extents);
  const QList<qint64>& most = limits[sizes.size() - 1];
  for (qsizetype at = 0; at < sizes.size(); ++at) {
    if (sizes[at] <= most[at]) continue;
    return refusedView(QString("A size of its buffer is %1, and may be %2 at most.")
                           .arg(units::count(sizes[at]), units::count(most[at])));
  }
  return {};
}

Attempt<void> checkTexture(const ViewRequest& view) {
  const layout::ElementType& element = view.shape.element;
  if (!hasTexelFormat(element)) {
    return refusedView(
        "Its elements must have 1, 2 or 4 components, each a float, a half or an integer of up to "
        "32 bits.");
  }
  const bool integers = isInteger(element.scalar);
  if (view.texture.scaled && (!integers || element.scalarBytes > 2))
    return refusedView("Only integers of 8 or 16 bits can be scaled.");
  if (view.texture.linear && integers && !view.texture.scaled) {
    return refusedView(
        element.scalarBytes > 2
            ? "Integers of 32 bits cannot be filtered. Use point, or floats."
            : "Integers are filtered only as floats from 0 to 1. Add the option scaled.");
  }
  if (!readsLinearMemory(view))
    return checkImageSize(view, {{131072}, {65536, 131072}, {16384, 16384, 16384}});
  ViewRequest flat = view;
  flat.shape.extents = {1, {productOf(sizesOf(view.shape.extents))}};
  return checkImageSize(flat, {{1 << 27}});
}

Attempt<void> checkSurface(const ViewRequest& view) {
  const qint64 bytes = view.shape.element.bytes;
  if (bytes > 16 || !std::has_single_bit(static_cast<quint64>(bytes)))
    return refusedView(
        QString("Its elements have %1 bytes, and must have 1, 2, 4, 8 or 16.").arg(bytes));
  return checkImageSize(view, {{32768}, {65536, 131072}, {16384, 16384, 16384}});
}

Attempt<void> checkTensorMap(const ViewRequest& view) {
  constexpr qint64 kUnitBytes = 16;
  KERNELPAD_TRY(checkRank(view, 5));
  const QList<qint64> sizes = sizesOf(view.shape.extents);
  const qint64 bytes = view.shape.element.bytes;
  if (bytes > 8 || !std::has_single_bit(static_cast<quint64>(bytes)))
    return refusedView(
        QString("Its elements have %1 bytes, and must have 1, 2, 4 or 8.").arg(bytes));
  if (view.box.size() != sizes.size()) {
    return refusedView(QString("The box has %1, and the buffer has %2.")
                           .arg(units::counted(view.box.size(), "dimension"))
                           .arg(sizes.size()));
  }
  for (const qint64 size : view.box) {
    if (size < 1 || size > 256)
      return refusedView(QString("A size of the box is %1; it must be from 1 to 256.").arg(size));
  }
  if (sizes.size() > 1 && sizes.last() * bytes % kUnitBytes != 0) {
    return refusedView(QString("A row of the buffer has %1 bytes; TMA needs a multiple of 16.")
                           .arg(units::count(sizes.last() * bytes)));
  }
  const qint64 rowBytes = view.box.last() * bytes;
  if (rowBytes % kUnitBytes != 0)
    return refusedView(
        QString("A row of the box has %1 bytes; TMA needs a multiple of 16.").arg(rowBytes));
  if (!QList<qint64>{0, 32, 64, 128}.contains(view.swizzleBytes))
    return refusedView(QString("The swizzle is %1 bytes; it must be 32, 64 or 128, or 0 for none.")
                           .arg(view.swizzleBytes));
  if (view.swizzleBytes > 0 && rowBytes > view.swizzleBytes) {
    return refusedView(
        QString("A row of the box has %1 bytes, which is more than the swizzle's %2.")
            .arg(rowBytes)
            .arg(view.swizzleBytes));
  }
  return {};
}

}  // namespace

Attempt<void> checkView(const ViewRequest& view) {
  if (view.kind == ViewKind::Texture) return checkTexture(view);
  return view.kind == ViewKind::Surface ? checkSurface(view) : checkTensorMap(view);
}

void checkUseOfViews(const Workload& workload, VariantResult& result) {
  QSet<const ProgramLaunch*> told;
  for (const Launch& launch : workload.launches()) {
    const ProgramLaunch& declared = *launch.declared;
    for (const View* view : launch.views) {
      const ViewRequest& request = view->request();
      if (told.contains(&declared) || !pointsInto(request.span(), launch, declared.traits.writes))
        continue;
      if (request.kind == ViewKind::Surface && declared.traits.writes.images) {
        result.add({Fault::Kind::Launch,
                    QString("%1 may write one buffer both through the surface %2 and through a "
                            "pointer. On a GPU those are two copies, so use only one of them.")
                        .arg(declared.kernel, request.name),
                    declared.line});
        told.insert(&declared);
      } else if (request.kind == ViewKind::Texture && declared.traits.reads.images) {
        result.notes << QString(
                            "%1 is given the texture %2, and writes its buffer. On a GPU, a "
                            "texture need not show what the same launch has written.")
                            .arg(declared.kernel, request.name);
        told.insert(&declared);
      }
    }
  }
}

}  // namespace kernelpad
