#include "core/engine/execute/python_inputs.h"

#include <QCryptographicHash>

#include "core/base/files.h"
#include "core/data/npy.h"
#include "core/engine/execute/workspace.h"

namespace kernelpad {
namespace {

const Buffer& storageAt(Workspace& workspace, qint64 place) {
  const std::vector<Buffer>& list = workspace.program().storage[place].isBuffer()
                                        ? workspace.buffers()
                                        : workspace.filledVariables();
  return *std::ranges::find(list, place, &Buffer::index);
}

bool isPythonArgument(const Program& program, qint64 place) {
  return std::ranges::any_of(program.storage, [place](const ProgramStorage& each) {
    return each.python && each.python->arguments.contains(place);
  });
}

/// `send` gets the buffer's .npy file in pieces, unless it is null.
Attempt<QByteArray> digestOfInput(Workspace& workspace, qint64 place, const PieceListener& send) {
  constexpr qint64 kInputPieceBytes = 4 << 20;
  const Buffer& buffer = storageAt(workspace, place);
  const layout::ElementType& element = buffer.shape.element;
  const Members& members = buffer.declared.members;
  // Sizes of 1 stay, so that a function sees as many dimensions in every case. A variable's
  // leading ones are only padding.
  QList<qint64> dimensions =
      buffer.declared.isBuffer() ? sizesOf(buffer.shape.extents) : dimensionsOf(buffer.shape);
  if (element.components > 1) dimensions.append(element.components);
  const QByteArray header = npy::headerFor(element, dimensions, members);
  QCryptographicHash hash(QCryptographicHash::Blake2b_256);
  hash.addData(header + scalarName(element.scalar, element.scalarBytes).toUtf8());
  if (send) send({place, header});
  if (!isPythonArgument(workspace.program(), place)) return hash.result();

  const Attempt<DeviceSpan> span =
      buffer.initial ? buffer.initial->span() : workspace.spanOf(buffer);
  KERNELPAD_TRY(span);
  const qint64 step = std::max<qint64>(1, kInputPieceBytes / element.bytes) * element.bytes;
  for (qint64 first = 0; first < buffer.bytes(); first += step) {
    const Attempt<QByteArray> bytes = workspace.device().download(
        {span->address + first, std::min(step, buffer.bytes() - first)});
    KERNELPAD_TRY(bytes);
    const QByteArray stored =
        send || !members.isEmpty() ? npy::stored(*bytes, element, members) : QByteArray();
    // A struct's padding may hold anything.
    hash.addData(members.isEmpty() ? *bytes : stored);
    if (send) send({place, stored});
    if (first > 0 && workspace.pacing().progress)
      workspace.pacing().progress(static_cast<double>(first) / static_cast<double>(buffer.bytes()));
  }
  return hash.result();
}

Attempt<void> checkSameInputs(Workspace& workspace, const PythonCall& call) {
  for (qsizetype at = 0; at < call.arguments.size(); ++at) {
    const Attempt<QByteArray> digest = digestOfInput(workspace, call.arguments[at], nullptr);
    KERNELPAD_TRY(digest);
    if (*digest == call.digests.value(at)) continue;
    return fault(Fault::Kind::Other,
                 QString("%1 is not the same each time that it is filled, so the result of %2 "
                         "does not hold for it.")
                     .arg(workspace.program().storage[call.arguments[at]].name, call.name()));
  }
  return {};
}

}  // namespace

Attempt<QList<InputDigest>> readPythonInputs(Device& device, const RunRequest& request,
                                             bool withContents, const PieceListener& tell) {
  const Pacing pacing{[&](double /*share*/) { tell({}); }, request.settings.ownLimitSeconds()};
  Workspace workspace(device, request.program, pacing, request.settings.seed);
  KERNELPAD_TRY(workspace.prepare({.checked = false}));
  QList<InputDigest> inputs;
  for (const ProgramStorage& storage : request.program.storage) {
    const qint64 place = inputs.size();
    InputDigest& input = inputs.emplace_back();
    if (!storage.python && !isPythonArgument(request.program, place)) continue;
    const layout::ElementType& element = storageAt(workspace, place).shape.element;
    if (element.scalar != layout::Scalar::Opaque)
      input.type = scalarName(element.scalar, element.scalarBytes);
    const Attempt<QByteArray> digest =
        digestOfInput(workspace, place, withContents ? tell : nullptr);
    KERNELPAD_TRY(digest);
    input.digest = *digest;
  }
  return inputs;
}

Attempt<void> takePythonResult(Workspace& workspace, Buffer& buffer, QStringList& notes) {
  const PythonCall call = buffer.declared.python.value_or(PythonCall());
  if (!call.failure.isEmpty()) return fault(Fault::Kind::Other, call.failure);
  const QString subject = "The result of " + call.name() + ' ';
  QFile file;
  if (!openToRead(file, buffer.declared.wantedFile))
    return machineFault(subject + "is no longer in the cache. Run the file again.");
  KERNELPAD_TRY(checkSameInputs(workspace, call));
  QStringList changes;
  buffer.firstUnfit.reset();
  const Result<QByteArray> bytes = npy::open(file).and_then([&](const StoredArray& array) {
    return bytesForBuffer(array, buffer.shape, buffer.declared.members, changes,
                          &buffer.firstUnfit);
  });
  if (!bytes) return fault(Fault::Kind::Other, subject + bytes.error().message + '.');
  for (const QString& change : std::as_const(changes)) notes.append(subject + change);
  notes.removeDuplicates();
  return workspace.device().upload(buffer.want->span().address, *bytes);
}

}  // namespace kernelpad
