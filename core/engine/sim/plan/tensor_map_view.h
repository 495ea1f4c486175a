#pragma once

#include "core/engine/device/view.h"

namespace kernelpad::sim {

/// A tensor map, which is whole in its 128 bytes.
class TensorMapView final : public View {
 public:
  explicit TensorMapView(ViewRequest request) : request_(std::move(request)) {}

  QByteArray handle() const override;
  const ViewRequest& request() const override { return request_; }

 private:
  ViewRequest request_;
};

}  // namespace kernelpad::sim
