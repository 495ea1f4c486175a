#include "core/engine/sim/plan/tensor_map_view.h"

#include "core/engine/sim/memory/tensor_map.h"

namespace kernelpad::sim {
namespace {

/// Elements of a type that tensor maps lack are moved as unsigned integers.
u32 tensorElementType(const kernelpad_layout::ElementType& element) {
  using kernelpad_layout::Scalar;
  const Scalar scalar =
      element.components == 1 && element.bytes > 1 ? element.scalar : Scalar::Opaque;
  Type type{Type::Kind::Unsigned, static_cast<u8>(8 * element.bytes)};
  if (scalar == Scalar::Float) type.kind = Type::Kind::Float;
  if (scalar == Scalar::BrainFloat) type.kind = Type::Kind::BrainFloat;
  if (scalar == Scalar::Signed && element.bytes >= 4) type.kind = Type::Kind::Signed;
  const auto& types = TensorMap::kElementTypes;
  return static_cast<u32>(std::ranges::find(types, type) - types.begin());
}

}  // namespace

QByteArray TensorMapView::handle() const {
  const QList<qint64> sizes = sizesOf(request_.shape.extents);
  TensorMap map{
      .address = request_.address,
      .lastDimension = static_cast<u32>(sizes.size() - 1),
      .elementType = tensorElementType(request_.shape.element),
      .swizzle = static_cast<u32>(std::bit_width(static_cast<u64>(request_.swizzleBytes) / 32))};
  u64 stride = request_.shape.element.bytes;
  for (u32 axis = 0; axis <= map.lastDimension && axis < TensorMap::kMostDimensions; ++axis) {
    map.sizes[axis] = static_cast<u32>(sizes[map.lastDimension - axis]);
    map.box[axis] = static_cast<u32>(request_.box.value(map.lastDimension - axis));
    if (axis > 0) map.strides[axis - 1] = stride;
    stride *= map.sizes[axis];
  }
  return bytesOf(map);
}

}  // namespace kernelpad::sim
