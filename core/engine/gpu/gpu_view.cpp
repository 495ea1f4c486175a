#include "core/engine/gpu/gpu_view.h"

#include <bit>

namespace kernelpad {
namespace {

struct TexelFormat {
  CUarray_format format = CU_AD_FORMAT_UNSIGNED_INT8;
  unsigned channels = 1;
};

/// An element that no texture takes is so many unsigned words to a surface.
TexelFormat texelFormatOf(const layout::ElementType& element) {
  const bool natural = hasTexelFormat(element);
  const qint64 bytes = natural ? element.scalarBytes : std::min<qint64>(element.bytes, 4);
  const auto channels = static_cast<unsigned>(element.bytes / bytes);
  if (natural && element.scalar == layout::Scalar::Float)
    return {bytes == 2 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT, channels};
  const size_t size = std::countr_zero(static_cast<quint64>(bytes));
  constexpr std::array kSigned{CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT16,
                               CU_AD_FORMAT_SIGNED_INT32};
  constexpr std::array kUnsigned{CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT16,
                                 CU_AD_FORMAT_UNSIGNED_INT32};
  return {(natural && element.scalar == layout::Scalar::Signed ? kSigned : kUnsigned).at(size),
          channels};
}

/// Width, height and depth, with `absent` for those that the buffer lacks.
std::array<size_t, 3> imageSizesOf(const layout::Shape& shape, size_t absent) {
  std::array sizes{absent, absent, absent};
  std::ranges::reverse_copy(sizesOf(shape.extents), sizes.begin());
  return sizes;
}

CUDA_TEXTURE_DESC samplingOf(const ViewRequest& view) {
  const TextureOptions& options = view.texture;
  // In the order of Addressing.
  constexpr std::array kModes{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_WRAP,
                              CU_TR_ADDRESS_MODE_MIRROR, CU_TR_ADDRESS_MODE_BORDER};
  CUDA_TEXTURE_DESC sampling{};
  std::ranges::fill(sampling.addressMode, kModes.at(static_cast<size_t>(options.addressing)));
  sampling.filterMode = options.linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  if (options.normalized) sampling.flags |= CU_TRSF_NORMALIZED_COORDINATES;
  if (isInteger(view.shape.element.scalar) && !options.scaled)
    sampling.flags |= CU_TRSF_READ_AS_INTEGER;
  return sampling;
}

/// Reductions go by it. Copies need only the size.
CUtensorMapDataType tensorTypeOf(const layout::ElementType& element) {
  const layout::Scalar scalar = element.components == 1 ? element.scalar : layout::Scalar::Opaque;
  const bool real = scalar == layout::Scalar::Float;
  const bool negative = scalar == layout::Scalar::Signed;
  if (element.bytes == 1) return CU_TENSOR_MAP_DATA_TYPE_UINT8;
  if (scalar == layout::Scalar::BrainFloat) return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
  if (element.bytes == 2)
    return real ? CU_TENSOR_MAP_DATA_TYPE_FLOAT16 : CU_TENSOR_MAP_DATA_TYPE_UINT16;
  if (real)
    return element.bytes == 4 ? CU_TENSOR_MAP_DATA_TYPE_FLOAT32 : CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
  if (element.bytes == 4)
    return negative ? CU_TENSOR_MAP_DATA_TYPE_INT32 : CU_TENSOR_MAP_DATA_TYPE_UINT32;
  return negative ? CU_TENSOR_MAP_DATA_TYPE_INT64 : CU_TENSOR_MAP_DATA_TYPE_UINT64;
}

}  // namespace

Attempt<void> GpuArray::enqueueCopy(bool fromBuffer, CUstream stream) const {
  const auto [width, height, depth] = imageSizesOf(shape_, 1);
  CUDA_MEMCPY3D copy{};
  copy.WidthInBytes = copy.srcPitch = copy.dstPitch = width * shape_.element.bytes;
  copy.Height = copy.srcHeight = copy.dstHeight = height;
  copy.Depth = depth;
  copy.srcMemoryType = fromBuffer ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_ARRAY;
  copy.dstMemoryType = fromBuffer ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_DEVICE;
  (fromBuffer ? copy.srcDevice : copy.dstDevice) = address_;
  (fromBuffer ? copy.dstArray : copy.srcArray) = array_;
  return context_.check(context_.api().memcpy3DAsync(&copy, stream));
}

GpuView::~GpuView() {
  if (request_.kind == ViewKind::Texture)
    context_.api().texObjectDestroy(fromBytes<CUtexObject>(handle_));
  if (request_.kind == ViewKind::Surface)
    context_.api().surfObjectDestroy(fromBytes<CUsurfObject>(handle_));
}

Attempt<std::shared_ptr<GpuArray>> GpuViewMaker::arrayFor(const ViewRequest& view) {
  std::erase_if(arrays_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<GpuArray>& known = arrays_[{view.address, bytesOf(view.shape)}];
  if (!known.expired()) return known.lock();
  const auto [width, height, depth] = imageSizesOf(view.shape, 0);
  const auto [format, channels] = texelFormatOf(view.shape.element);
  // Each use is allowed wherever the size permits, as a later view may want it.
  constexpr size_t kLongestSide = 32768;
  unsigned uses = height > 0 || width <= kLongestSide ? CUDA_ARRAY3D_SURFACE_LDST : 0;
  if (height > 0 && depth == 0 && std::max(width, height) <= kLongestSide)
    uses |= CUDA_ARRAY3D_TEXTURE_GATHER;
  const CUDA_ARRAY3D_DESCRIPTOR description{width, height, depth, format, channels, uses};
  CUarray handle = nullptr;
  KERNELPAD_TRY(context_.check(context_.api().array3DCreate(&handle, &description)));
  auto array = std::make_shared<GpuArray>(context_, handle, view);
  known = array;
  return array;
}

Attempt<QByteArray> GpuViewMaker::tensorMapFor(const ViewRequest& view) {
  if (!context_.hasClusters() || context_.api().tensorMapEncodeTiled == nullptr)
    return fault(Fault::Kind::Unsupported, "Tensor maps need compute capability 9.0 or later.");
  // CUDA has the innermost dimension first, and no stride for it.
  const QList<qint64> outermostFirst = sizesOf(view.shape.extents);
  const std::vector<cuuint64_t> sizes(outermostFirst.rbegin(), outermostFirst.rend());
  const std::vector<cuuint32_t> box(view.box.rbegin(), view.box.rend());
  const std::vector<cuuint32_t> steps(box.size(), 1);
  std::vector<cuuint64_t> strides;
  strides.reserve(sizes.size());
  for (const cuuint64_t size : sizes)
    strides.push_back(size * (strides.empty() ? view.shape.element.bytes : strides.back()));
  const auto swizzle =
      static_cast<CUtensorMapSwizzle>(std::bit_width(static_cast<quint64>(view.swizzleBytes) / 32));
  CUtensorMap map{};
  KERNELPAD_TRY(context_.check(context_.api().tensorMapEncodeTiled(
      &map, tensorTypeOf(view.shape.element), static_cast<cuuint32_t>(sizes.size()),
      std::bit_cast<void*>(view.address), sizes.data(), strides.data(), box.data(), steps.data(),
      CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)));
  return bytesOf(map);
}

Attempt<std::unique_ptr<View>> GpuViewMaker::make(const ViewRequest& view) {
  std::shared_ptr<GpuArray> array;
  const auto wrap = [&](const QByteArray& handle) -> std::unique_ptr<View> {
    return std::make_unique<GpuView>(context_, view, handle, array);
  };
  if (view.kind == ViewKind::TensorMap) return tensorMapFor(view).map(wrap);
  CUDA_RESOURCE_DESC resource{};
  if (readsLinearMemory(view)) {
    const auto [format, channels] = texelFormatOf(view.shape.element);
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear = {
        view.address, format, channels,
        static_cast<size_t>(view.shape.extents.sizes[0] * view.shape.element.bytes)};
  } else {
    const auto made = arrayFor(view);
    KERNELPAD_TRY(made);
    array = *made;
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = array->handle();
  }
  const CUDA_TEXTURE_DESC sampling = samplingOf(view);
  unsigned long long object = 0;
  KERNELPAD_TRY(
      context_.check(view.kind == ViewKind::Surface
                         ? context_.api().surfObjectCreate(&object, &resource)
                         : context_.api().texObjectCreate(&object, &resource, &sampling, nullptr)));
  return wrap(bytesOf(object));
}

}  // namespace kernelpad
