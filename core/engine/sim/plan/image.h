#pragma once

#include "core/engine/device/view.h"
#include "core/engine/sim/memory/layout.h"

namespace kernelpad::sim {

/// What only a whole program can ask of a texture or a surface.
struct ImageLayout {
  u64 object = 0;
  /// From one row to the next.
  i64 pitch = 0;
  /// 0 if it has none. They follow each other in memory, as the six faces of a cube map do.
  i64 layers = 0;
  bool cube = false;
  std::array<Addressing, 3> addressing{};
};

/// A texture or a surface. Kernels reach its buffer's own memory through it.
class Image final : public View {
 public:
  explicit Image(ViewRequest request, const std::optional<ImageLayout>& layout = {})
      : request_(std::move(request)) {
    QList<qint64> dimensions = sizesOf(request_.shape.extents);
    if (readsLinearMemory(request_)) dimensions = {productOf(dimensions)};
    rank_ = static_cast<int>(dimensions.size());
    std::copy_n(dimensions.rbegin(), std::min(rank_, 3), sizes_.begin());
    const Addressing mode = request_.texture.addressing;
    layout_ = layout.value_or(ImageLayout{.object = objectOfLine(),
                                          .pitch = sizes_[0] * request_.shape.element.bytes,
                                          .addressing = {mode, mode, mode}});
  }

  QByteArray handle() const override { return bytesOf(object()); }
  const ViewRequest& request() const override { return request_; }

  u64 object() const { return layout_.object; }
  const ImageLayout& layout() const { return layout_; }
  bool isSurface() const { return request_.kind == ViewKind::Surface; }
  int rank() const { return rank_; }
  /// Its width, height and depth, in elements.
  const std::array<i64, 3>& sizes() const { return sizes_; }
  /// Where a row starts.
  u64 rowAddress(i64 y, i64 z) const {
    return request_.address + (z * sizes_[1] + y) * layout_.pitch;
  }

 private:
  /// The same in every run, and neither an address nor a small number.
  u64 objectOfLine() const {
    const TextureOptions& options = request_.texture;
    u64 bits = layout::slotOf(request_.address) + 0x7e000;
    for (const bool flag :
         {isSurface(), options.linear, options.normalized, options.scaled, options.onlyFetched})
      bits = 2 * bits + (flag ? 1 : 0);
    return 4 * bits + static_cast<u64>(options.addressing);
  }

  ViewRequest request_;
  ImageLayout layout_;
  int rank_ = 0;
  std::array<i64, 3> sizes_{1, 1, 1};
};

}  // namespace kernelpad::sim
