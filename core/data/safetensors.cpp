#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include "core/base/bytes.h"
#include "core/data/archive.h"

namespace kernelpad {
namespace {

tl::unexpected<Problem> damagedTensors() { return usageProblem("has a damaged header"); }

/// `dataStart` is where the offsets count from.
Result<StoredArray> openTensor(QIODevice& file, qint64 dataStart, const QJsonValue& described) {
  using enum layout::Scalar;
  static const QMap<QString, std::pair<layout::Scalar, qint64>> kTypes = {
      {"F64", {Float, 8}},       {"F32", {Float, 4}},         {"F16", {Float, 2}},
      {"BF16", {BrainFloat, 2}}, {"F8_E4M3", {FloatE4M3, 1}}, {"F8_E5M2", {FloatE5M2, 1}},
      {"I64", {Signed, 8}},      {"I32", {Signed, 4}},        {"I16", {Signed, 2}},
      {"I8", {Signed, 1}},       {"U64", {Unsigned, 8}},      {"U32", {Unsigned, 4}},
      {"U16", {Unsigned, 2}},    {"U8", {Unsigned, 1}},       {"BOOL", {Unsigned, 1}},
      {"C64", {Float, 4}}};
  constexpr qsizetype kMostDimensions = 64;
  const QString type = described["dtype"].toString();
  const qint64 first = described["data_offsets"][0].toInteger(-1);
  const qint64 end = described["data_offsets"][1].toInteger(-1);
  const QJsonValue shape = described["shape"];
  if (type.isEmpty() || first < 0 || end < first || !shape.isArray() ||
      shape.toArray().size() > kMostDimensions)
    return damagedTensors();
  if (!kTypes.contains(type))
    return usageProblem("holds " + type.left(20) + ", which no buffer takes");
  const Member field{{}, 0, kTypes[type].first, kTypes[type].second, type == "C64" ? 2 : 1};
  StoredArray array{{{field}}, field.scalars() * field.scalarBytes};
  for (const auto& size : shape.toArray()) {
    if (array.dimensions.emplace_back(size.toInteger(-1)) < 0) return damagedTensors();
  }
  array.read = [&file, dataStart, first, end](qint64 size) -> Result<QByteArray> {
    if (end - first != size) return damagedTensors();
    file.seek(dataStart + std::min(first, file.size() - dataStart));
    return readExactly(file, size);
  };
  return array;
}

}  // namespace

Result<Archive> openSafetensors(QIODevice& file) {
  // The format's own limit.
  constexpr qint64 kMostHeaderBytes = 100'000'000;
  const auto length = fromBytes<qint64>(file.read(8));
  if (length < 0 || length > std::min(kMostHeaderBytes, file.bytesAvailable()))
    return damagedTensors();
  const QJsonDocument header = QJsonDocument::fromJson(file.read(length));
  if (!header.isObject()) return damagedTensors();
  const QJsonObject tensors = header.object();
  Archive archive;
  for (auto tensor = tensors.begin(); tensor != tensors.end(); ++tensor) {
    archive[tensor.key()] = [&file, length, described = QJsonValue(tensor.value())] {
      return openTensor(file, 8 + length, described);
    };
  }
  archive.remove("__metadata__");
  return archive;
}

}  // namespace kernelpad
