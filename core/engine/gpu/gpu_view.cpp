#include "core/engine/gpu/gpu_view.h"

#include <bit>

#include "resources/device/view_descriptions.h"

namespace kernelpad {

Attempt<void> GpuArray::enqueueCopy(bool fromBuffer, CUstream stream) const {
  const CUDA_MEMCPY3D copy = layout::describeCopy(shape_, buffer_.address, array_, fromBuffer);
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
  const CUDA_ARRAY3D_DESCRIPTOR description = layout::describeArray(view.shape);
  CUarray handle = nullptr;
  KERNELPAD_TRY(context_.check(context_.api().array3DCreate(&handle, &description)));
  auto array = std::make_shared<GpuArray>(context_, handle, view);
  known = array;
  return array;
}

Attempt<QByteArray> GpuViewMaker::tensorMapFor(const ViewRequest& view) {
  if (!context_.hasClusters() || context_.api().tensorMapEncodeTiled == nullptr)
    return fault(Fault::Kind::Unsupported, "Tensor maps need compute capability 9.0 or later.");
  CUtensorMap map{};
  KERNELPAD_TRY(context_.check(layout::encodeTensorMap(
      context_.api().tensorMapEncodeTiled, map, view.shape, std::bit_cast<void*>(view.address),
      view.box.constData(), view.swizzleBytes)));
  return bytesOf(map);
}

Attempt<std::unique_ptr<View>> GpuViewMaker::make(const ViewRequest& view) {
  std::shared_ptr<GpuArray> array;
  const auto wrap = [&](const QByteArray& handle) -> std::unique_ptr<View> {
    return std::make_unique<GpuView>(context_, view, handle, array);
  };
  if (view.kind == ViewKind::TensorMap) return tensorMapFor(view).map(wrap);
  if (!readsLinearMemory(view)) {
    const auto made = arrayFor(view);
    KERNELPAD_TRY(made);
    array = *made;
  }
  const CUDA_RESOURCE_DESC resource =
      layout::describeResource(view.shape, view.address, array ? array->handle() : nullptr);
  const TextureOptions& options = view.texture;
  const CUDA_TEXTURE_DESC sampling = layout::describeReading(
      view.shape.element,
      {static_cast<int>(options.addressing), options.linear, options.normalized, options.scaled});
  unsigned long long object = 0;
  KERNELPAD_TRY(
      context_.check(view.kind == ViewKind::Surface
                         ? context_.api().surfObjectCreate(&object, &resource)
                         : context_.api().texObjectCreate(&object, &resource, &sampling, nullptr)));
  return wrap(bytesOf(object));
}

}  // namespace kernelpad
