#include "core/language/rpc_messages.h"

#include <QJsonDocument>
#include <QRegularExpression>

namespace kernelpad {

QByteArray framedRpc(QJsonObject message) {
  message["jsonrpc"] = "2.0";
  const QByteArray body = QJsonDocument(message).toJson(QJsonDocument::Compact);
  return "Content-Length: " + QByteArray::number(body.size()) + "\r\n\r\n" + body;
}

Result<std::optional<QJsonObject>> RpcReader::next() {
  constexpr qsizetype kLongestHeader = 1024;
  static const QRegularExpression lengthField(R"((?:^|\n)Content-Length: (\d{1,9})\r\n)");
  const auto malformed = machineProblem("clangd sent a malformed message.");
  const qsizetype end = bytes_.left(kLongestHeader).indexOf("\r\n\r\n");
  if (end < 0 && bytes_.size() < kLongestHeader) return std::nullopt;
  const auto field = lengthField.match(QString::fromLatin1(bytes_.left(end + 2)));
  const qsizetype length = field.captured(1).toInt();
  if (!field.hasMatch() || length > kMostBytes) return malformed;
  if (bytes_.size() < end + 4 + length) return std::nullopt;
  const QJsonDocument message = QJsonDocument::fromJson(bytes_.mid(end + 4, length));
  if (!message.isObject()) return malformed;
  bytes_.remove(0, end + 4 + length);
  return message.object();
}

}  // namespace kernelpad
