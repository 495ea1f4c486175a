#include "core/engine/execute/reached_buffers.h"

namespace kernelpad {
namespace {

/// What the workload is given: its arguments and views, and the filled variables.
Attempt<QList<DeviceAddress>> addressesGivenTo(const Workload& workload, Workspace& workspace) {
  QList<DeviceAddress> addresses;
  for (const Launch& launch : workload.launches()) {
    for (const Argument& argument : launch.arguments) addresses += argument.addresses();
    for (const View* view : launch.views) addresses += view->request().address;
  }
  for (const Buffer& variable : workspace.filledVariables()) {
    if (!layout::mayHoldPointers(variable.shape.element)) continue;
    const Attempt<QByteArray> bytes = workspace.spanOf(variable).and_then([&](DeviceSpan span) {
      return workspace.device().download({span.address, std::min(span.bytes, variable.bytes())});
    });
    KERNELPAD_TRY(bytes);
    addresses += Argument{Argument::Type::Struct, *bytes}.addresses();
  }
  return addresses;
}

}  // namespace

Attempt<QSet<qsizetype>> reachedBuffers(Workspace& workspace, BufferSearch& search,
                                        const Workload& workload) {
  const Attempt<QList<DeviceAddress>> given = addressesGivenTo(workload, workspace);
  KERNELPAD_TRY(given);
  const std::vector<Buffer>& buffers = workspace.buffers();
  std::vector<layout::Pointee> pointees;
  pointees.reserve(buffers.size());
  for (const Buffer& buffer : buffers)
    pointees.push_back({buffer.live->span().address, static_cast<quint64>(buffer.bytes()), 0});
  for (const DeviceAddress address : *given)
    notePointer(address, pointees.data(), std::ssize(pointees));

  // Each buffer that is reached may be a table, which leads to more.
  QSet<qsizetype> reached;
  for (size_t at = 0; at < buffers.size();) {
    const Buffer& buffer = buffers[at];
    if (pointees[at++].reached == 0 || reached.contains(buffer.index)) continue;
    reached.insert(buffer.index);
    if (!layout::mayHoldPointers(buffer.shape.element) ||
        std::ranges::all_of(pointees, &layout::Pointee::reached))
      continue;
    KERNELPAD_TRY(search.followPointers(buffer, pointees));
    at = 0;
  }
  // A name that was given to a launch counts, though a swap has since given it other memory.
  QSet<qsizetype> swappedAway;
  for (const Buffer& buffer : buffers) {
    if (reached.contains(std::ranges::find(buffers, buffer.home, &Buffer::live)->index))
      swappedAway.insert(buffer.index);
  }
  return reached + swappedAway;
}

}  // namespace kernelpad
