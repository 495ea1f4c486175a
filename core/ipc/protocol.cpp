#include "core/ipc/protocol.h"

#include <QCborArray>
#include <QCryptographicHash>
#include <QFileInfo>
#include <QtEndian>

#include "core/base/enum_names.h"
#include "core/base/version.h"

namespace kernelpad::protocol {
namespace {

constexpr qsizetype kLengthBytes = 4;

}  // namespace

QByteArray greeting() { return QByteArray(kGreetingStart) + kVersion + '\n'; }

QByteArray frame(const Message& message) {
  const QByteArray body =
      QCborArray{message.number, enumName(message.kind), message.body}.toCborValue().toCbor();
  QByteArray length(kLengthBytes, '\0');
  qToBigEndian(static_cast<quint32>(body.size()), length.data());
  return length + body + '\n';
}

QString sharedName(const QString& path) {
  // Messages about a file give its name, so that is kept.
  return QCryptographicHash::hash(path.toUtf8(), QCryptographicHash::Sha1).toHex() + '/' +
         QFileInfo(path).fileName();
}

tl::expected<std::optional<Message>, QString> Reader::next() {
  if (pending_.size() < kLengthBytes) return std::nullopt;
  const qint64 length = qFromBigEndian<quint32>(pending_.constData());
  if (length > kMaxMessageBytes) return tl::unexpected(QString("a message is too long"));
  // Every message starts as an array of three, so text is known without waiting for all of it.
  const QString malformed = "a message is malformed";
  if (pending_.size() > kLengthBytes && pending_.at(kLengthBytes) != '\x83')
    return tl::unexpected(malformed);
  if (pending_.size() <= kLengthBytes + length) return std::nullopt;

  QCborParserError error;
  const QCborArray parts =
      QCborValue::fromCbor(pending_.mid(kLengthBytes, length), &error).toArray();
  const bool ended = pending_.at(kLengthBytes + length) == '\n';
  pending_.remove(0, kLengthBytes + length + 1);
  const std::optional<Kind> kind = enumNamed<Kind>(parts.at(1).toString());
  if (!ended || error.error != QCborError::NoError || !kind) return tl::unexpected(malformed);
  return Message{parts.at(0).toInteger(), *kind, parts.at(2)};
}

}  // namespace kernelpad::protocol
