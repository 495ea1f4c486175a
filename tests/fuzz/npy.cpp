#include "core/data/npy.h"

#include <QBuffer>

#include "core/data/archive.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"

namespace kernelpad::fuzz {
namespace {

layout::Shape shapeChosenBy(const QByteArray& choice) {
  using enum layout::Scalar;
  static constexpr layout::ElementType kElements[] = {
      {Float, 4, 1, 4},    {Float, 8, 1, 8},      {Float, 2, 2, 4},
      {Float, 4, 2, 8},    {Signed, 4, 3, 12},    {Unsigned, 1, 1, 1},
      {Unsigned, 2, 4, 8}, {BrainFloat, 2, 1, 2}, {Opaque, 0, 0, 6}};
  const auto pick = [&](int at, int count) { return static_cast<quint8>(choice[at]) % count; };
  return {kElements[pick(0, std::size(kElements))],
          {3, {1 + pick(1, 3), 1 + pick(2, 3), 1 + pick(3, 6)}}};
}

Result<QByteArray> readArray(QByteArray bytes, const layout::Shape& shape) {
  QBuffer file(&bytes);
  file.open(QIODevice::ReadOnly);
  const auto firstOf = [](const Archive& archive) {
    return archive.isEmpty() ? Result<StoredArray>(usageProblem("is empty")) : archive.first()();
  };
  const Result<StoredArray> array =
      bytes.startsWith(npy::kMagic)
          ? npy::open(file)
          : (bytes.startsWith("PK") ? openNpz(file) : openSafetensors(file)).and_then(firstOf);
  KERNELPAD_TRY(array);
  QStringList notes;
  return bytesForBuffer(*array, shape, {}, notes);
}

}  // namespace

void fuzzNpy(const QByteArray& input) {
  constexpr qsizetype kChoiceBytes = 4;
  if (input.size() < kChoiceBytes) return;
  const layout::Shape shape = shapeChosenBy(input);
  const Result<QByteArray> elements = readArray(input.mid(kChoiceBytes), shape);
  if (!elements) return;
  ensure(elements->size() == productOf(dimensionsOf(shape)) * shape.element.bytes,
         "an array fills its buffer exactly");
  // A NaN of a type that NumPy lacks may come back as another.
  ensure(shape.element.scalar == layout::Scalar::BrainFloat ||
             readArray(npy::headerFor(shape) + npy::stored(*elements, shape.element), shape)
                     .value_or(QByteArray()) == *elements,
         "a buffer that is saved reads back the same");
}

}  // namespace kernelpad::fuzz
