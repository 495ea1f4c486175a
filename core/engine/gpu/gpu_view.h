#pragma once

#include <map>

#include "core/engine/device/device.h"
#include "core/engine/gpu/gpu_context.h"

namespace kernelpad {

/// The CUDA array behind a buffer's textures and surfaces. It is a copy, in a layout of the GPU's.
class GpuArray {
 public:
  /// It takes ownership of `array`.
  GpuArray(GpuContext& context, CUarray array, const ViewRequest& view)
      : context_(context), array_(array), buffer_(view.span()), shape_(view.shape) {}
  ~GpuArray() { context_.api().arrayDestroy(array_); }
  Q_DISABLE_COPY_MOVE(GpuArray)

  CUarray handle() const { return array_; }
  DeviceSpan buffer() const { return buffer_; }
  /// Queues a copy from the buffer, or else to it.
  Attempt<void> enqueueCopy(bool fromBuffer, CUstream stream) const;

 private:
  GpuContext& context_;
  CUarray array_;
  DeviceSpan buffer_;
  layout::Shape shape_;
};

class GpuView final : public View {
 public:
  /// It takes ownership of the texture or surface object that `handle` holds.
  GpuView(GpuContext& context, ViewRequest request, QByteArray handle,
          std::shared_ptr<GpuArray> array)
      : context_(context),
        request_(std::move(request)),
        handle_(std::move(handle)),
        array_(std::move(array)) {}
  ~GpuView() override;
  Q_DISABLE_COPY_MOVE(GpuView)

  QByteArray handle() const override { return handle_; }
  const ViewRequest& request() const override { return request_; }
  /// Null for one that reaches the buffer itself.
  const GpuArray* array() const { return array_.get(); }

 private:
  GpuContext& context_;
  ViewRequest request_;
  QByteArray handle_;
  std::shared_ptr<GpuArray> array_;
};

/// Makes a GPU's views. Those of one buffer share an array, so that each sees what another wrote.
class GpuViewMaker {
 public:
  /// It keeps a reference to the context.
  explicit GpuViewMaker(GpuContext& context) : context_(context) {}

  Attempt<std::unique_ptr<View>> make(const ViewRequest& view);

 private:
  Attempt<std::shared_ptr<GpuArray>> arrayFor(const ViewRequest& view);
  Attempt<QByteArray> tensorMapFor(const ViewRequest& view);

  GpuContext& context_;
  /// By the buffer's address and the bytes of its shape, since a baseline may shape it otherwise.
  std::map<std::pair<DeviceAddress, QByteArray>, std::weak_ptr<GpuArray>> arrays_;
};

}  // namespace kernelpad
