#include "core/ipc/requests.h"

#include "core/base/cbor.h"

namespace kernelpad::requests {
namespace {

template <class... Requests>
std::optional<Any> readOneOf(const QCborValue& body,
                             std::type_identity<std::variant<Requests...>> /*types*/) {
  std::optional<Any> found;
  const QString name = body[0].toString();
  ((name == Requests::kName && (found = cbor::read<Requests>(body[1]))) || ...);
  return found;
}

}  // namespace

QString nameOf(const Any& request) {
  return std::visit([]<class Request>(const Request& /*typed*/) { return Request::kName; },
                    request);
}

QCborValue write(const Any& request) {
  return QCborArray{nameOf(request),
                    std::visit([](const auto& typed) { return cbor::write(typed); }, request)};
}

std::optional<Any> read(const QCborValue& body) {
  return readOneOf(body, std::type_identity<Any>());
}

}  // namespace kernelpad::requests
