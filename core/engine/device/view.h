#pragma once

#include "core/engine/device/workload.h"
#include "core/model/elements.h"

namespace kernelpad {

/// A texture, a surface or a tensor map of a whole buffer. It has been checked against what the
/// kind allows of the element, the dimensions and the box.
struct ViewRequest {
  ViewKind kind = ViewKind::Texture;
  /// As the file names it, for messages.
  QString name;
  /// Where an allocation starts.
  DeviceAddress address = 0;
  layout::Shape shape{};
  TextureOptions texture;
  /// Of a tensor map: elements, in the buffer's order, outermost first.
  QList<qint64> box;
  /// 0, 32, 64 or 128.
  qint64 swizzleBytes = 0;

  DeviceSpan span() const {
    return {address, productOf(sizesOf(shape.extents)) * shape.element.bytes};
  }
};

/// Whether a texture can have such elements.
inline bool hasTexelFormat(const layout::ElementType& element) {
  const bool real = element.scalar == layout::Scalar::Float;
  return (real || isInteger(element.scalar)) && element.scalarBytes <= 4 &&
         element.components != 3 && element.bytes == element.components * element.scalarBytes;
}

/// On a GPU it reads the buffer itself, as tex1Dfetch expects. Other textures read a CUDA array.
inline bool readsLinearMemory(const ViewRequest& view) {
  return view.kind == ViewKind::Texture && view.texture.onlyFetched && !view.texture.linear &&
         !view.texture.normalized;
}

/// Whether an argument that is one of `sources` points into the span.
inline bool pointsInto(DeviceSpan span, const Launch& launch, const PointerSources& sources) {
  return std::ranges::any_of(sources.parameters, [&](qint64 position) {
    return std::ranges::any_of(launch.arguments.value(position).addresses(),
                               [&](DeviceAddress address) {
                                 return address - span.address < static_cast<quint64>(span.bytes);
                               });
  });
}

/// It lasts as long as the object, which must outlive neither its device nor its buffer. To the
/// launches of a workload it always shows what the buffer holds.
class View {
 public:
  virtual ~View() = default;
  /// What a kernel is given: the 8 bytes of a texture or surface object, or the 128 of a map.
  virtual QByteArray handle() const = 0;
  virtual const ViewRequest& request() const = 0;
};

}  // namespace kernelpad
