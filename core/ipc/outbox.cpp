#include "core/ipc/outbox.h"

#include "core/base/cbor.h"

namespace kernelpad {
namespace {

constexpr qint64 kFilePieceBytes = 256 << 10;

}  // namespace

void Outbox::addFile(const QString& path) {
  const FileStamp stamp = FileStamp::of(path);
  if (sent_.value(path) == stamp) return;
  sent_[path] = stamp;
  items_.push_back({.path = path});
}

protocol::FilePiece Outbox::nextPiece() {
  const QString& path = items_.front().path;
  protocol::FilePiece piece{protocol::sharedName(path), !file_.isOpen()};
  if (piece.first && !openToRead(file_, path)) return piece;
  piece.bytes = file_.read(kFilePieceBytes);
  if (piece.bytes->size() < kFilePieceBytes) file_.close();
  return piece;
}

void Outbox::drainInto(QIODevice& device) {
  while (!items_.empty() && device.isWritable() && device.bytesToWrite() < 4 * kFilePieceBytes) {
    const Item& item = items_.front();
    device.write(item.path.isEmpty()
                     ? item.frame
                     : protocol::frame({0, protocol::Kind::File, cbor::write(nextPiece())}));
    if (!file_.isOpen()) items_.pop_front();
  }
}

}  // namespace kernelpad
