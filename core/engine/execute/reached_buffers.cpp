#include "core/engine/execute/reached_buffers.h"

#include "core/base/bytes.h"

namespace kernelpad {
namespace {

bool hasPointerInto(const QByteArrayList& values, const Buffer& buffer) {
  const DeviceSpan span = buffer.live->span();
  for (const QByteArray& value : values) {
    for (qsizetype at = 0; at + 8 <= value.size(); at += 8) {
      const auto word = fromBytes<DeviceAddress>(QByteArrayView(value).sliced(at));
      if (word - span.address <= static_cast<quint64>(span.bytes)) return true;
    }
  }
  return false;
}

Attempt<QByteArrayList> valuesGivenTo(const QList<Launch>& launches, Workspace& workspace) {
  QByteArrayList values;
  for (const Launch& launch : launches) values += launch.arguments;
  for (const Buffer& variable : workspace.filledVariables()) {
    if (!layout::mayHoldPointers(variable.shape.element)) continue;
    const Attempt<QByteArray> bytes = workspace.spanOf(variable).and_then(
        [&](DeviceSpan span) { return workspace.device().download(span); });
    KERNELPAD_TRY(bytes);
    values.append(*bytes);
  }
  return values;
}

}  // namespace

Attempt<QSet<qsizetype>> reachedBuffers(Workspace& workspace, BufferSearch& search,
                                        const QList<Launch>& launches) {
  const Attempt<QByteArrayList> values = valuesGivenTo(launches, workspace);
  KERNELPAD_TRY(values);
  QSet<qsizetype> reached;
  QList<const Buffer*> tables;
  const auto reach = [&](const Buffer& buffer) {
    reached.insert(buffer.index);
    if (layout::mayHoldPointers(buffer.shape.element)) tables.append(&buffer);
  };
  for (const Buffer& buffer : workspace.buffers()) {
    if (hasPointerInto(*values, buffer)) reach(buffer);
  }
  while (!tables.isEmpty()) {
    const Buffer& table = *tables.takeLast();
    for (const Buffer& buffer : workspace.buffers()) {
      if (reached.contains(buffer.index)) continue;
      const Attempt<bool> pointed = search.pointsInto(table, buffer);
      KERNELPAD_TRY(pointed);
      if (*pointed) reach(buffer);
    }
  }
  return reached;
}

}  // namespace kernelpad
