#include "core/engine/execute/buffer_views.h"

#include "core/engine/execute/view_check.h"

namespace kernelpad {

void BufferViews::readSizes(const Program& program, Plan& plan) {
  const auto takeSize = [&] {
    const double size = plan.takeAmount();
    return std::abs(size) < 0x1p60 ? static_cast<qint64>(size) : -1;
  };
  for (const ProgramView& view : program.views) {
    ViewRequest request{.kind = view.kind, .name = view.name, .texture = view.texture};
    while (request.box.size() < view.boxRank) request.box.append(takeSize());
    if (view.kind == ViewKind::TensorMap) request.swizzleBytes = takeSize();
    requests_.append(request);
  }
}

Attempt<QByteArray> BufferViews::wordFor(Device& device, const ViewRequest& request,
                                         std::unique_ptr<View>& view) {
  KERNELPAD_TRY(checkView(request));
  auto made = device.makeView(request);
  KERNELPAD_TRY(made);
  view = std::move(*made);
  QByteArray handle = view->handle();
  if (request.kind != ViewKind::TensorMap) return handle;
  auto memory = device.allocate({handle.size()});
  KERNELPAD_TRY(memory);
  const DeviceAddress address = maps_.emplace_back(std::move(*memory))->span().address;
  return device.upload(address, handle).map([&] { return bytesOf(address); });
}

Attempt<void> BufferViews::make(Device& device, const Program& program,
                                const std::vector<Buffer>& buffers, QByteArray& table) {
  for (qsizetype at = 0; at < requests_.size(); ++at) {
    const ProgramView& declared = program.views[at];
    for (const Buffer& buffer : buffers) {
      if (!declared.mayShow.contains(buffer.index)) continue;
      const Buffer& own = *std::ranges::find(buffers, declared.buffer, &Buffer::index);
      if (bytesOf(buffer.shape.element) != bytesOf(own.shape.element) ||
          sizesOf(buffer.shape.extents) != sizesOf(own.shape.extents)) {
        return tl::unexpected(
            Fault{Fault::Kind::Launch,
                  QString("A swap would make %1 show %2, which has another shape or type than %3.")
                      .arg(declared.name, buffer.declared.name, own.declared.name),
                  declared.line});
      }
      ViewRequest request = requests_[at];
      request.address = buffer.home->span().address;
      request.shape = buffer.shape;
      const Attempt<QByteArray> word = onLine(wordFor(device, request, made_[{at, buffer.index}]),
                                              declared.line, "Making " + declared.name);
      KERNELPAD_TRY(word);
      table.replace(((at + 1) * program.storage.size() + 1 + buffer.index) * 8, 8, *word);
    }
  }
  return {};
}

QList<const View*> BufferViews::all() const {
  QList<const View*> views;
  for (const auto& [places, view] : made_) views.append(view.get());
  return views;
}

}  // namespace kernelpad
