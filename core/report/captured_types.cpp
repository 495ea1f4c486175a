#include "core/report/captured_types.h"

#include <QRegularExpression>

#include <cmath>

#include "core/base/bytes.h"

namespace kernelpad::captured {
namespace {

/// Whether nearly all that are not 0 have sizes that programs compute with. Small integers and
/// random bits do not.
template <class Real>
bool looksLike(const QByteArray& bytes) {
  constexpr qsizetype kStep = sizeof(Real);
  qsizetype plausible = 0;
  qsizetype others = 0;
  for (qsizetype at = 0; at + kStep <= bytes.size(); at += kStep) {
    const Real size = std::abs(fromBytes<Real>(QByteArrayView(bytes).sliced(at)));
    if (size != 0) ++(size > 1e-37 && size < 1e12 ? plausible : others);
  }
  return bytes.size() % kStep == 0 && plausible > 10 * others;
}

}  // namespace

QString withoutQualifiers(QString type) {
  static const QRegularExpression words(
      R"(\b(?:const|volatile|static|__restrict(?:__)?|__device__|__constant__|__managed__|__grid_constant__)\b)");
  return type.remove(words).simplified();
}

QString pointeeOf(const QString& type) {
  const QString plain = withoutQualifiers(type);
  return plain.endsWith('*') ? plain.chopped(1).trimmed() : QString();
}

std::optional<layout::ElementType> elementOfType(const QString& type) {
  using enum layout::Scalar;
  static const QRegularExpression vector(
      R"(\A(u?)(char|short|int|long|longlong|float|double)([1-4])\z)");
  if (const auto match = vector.match(type); match.hasMatch()) {
    auto element = elementOfType((match.captured(1).isEmpty() ? "" : "unsigned ") +
                                 match.captured(2).replace("longlong", "long"));
    if (!element) return std::nullopt;
    element->bytes *= element->components = match.captured(3).toInt();
    return element;
  }
  static const std::tuple<const char*, layout::Scalar, qint64> kNumbers[] = {
      {"float", Float, 4},
      {"double", Float, 8},
      {"_*half|(at|c10)::Half", Float, 2},
      {"_*nv_bfloat16|(at|c10)::BFloat16", BrainFloat, 2},
      {"(signed )?char|int8_t", Signed, 1},
      {"unsigned char|uint8_t|bool", Unsigned, 1},
      {"short|int16_t", Signed, 2},
      {"unsigned short|uint16_t", Unsigned, 2},
      {"int|int32_t", Signed, 4},
      {"unsigned( int)?|uint|uint32_t", Unsigned, 4},
      {"long( long)?|int64_t", Signed, 8},
      {"unsigned long( long)?|size_t|uint64_t", Unsigned, 8}};
  for (const auto& [pattern, scalar, bytes] : kNumbers) {
    if (type.contains(QRegularExpression(QRegularExpression::anchoredPattern(pattern))))
      return layout::ElementType{scalar, bytes, 1, bytes};
  }
  return std::nullopt;
}

QString numberText(const QString& type, const QByteArray& bytes) {
  const std::optional<layout::ElementType> element = elementOfType(type);
  if (!element || element->components != 1 || element->bytes != bytes.size()) return {};
  const auto bits = fromBytes<quint64>(bytes);
  const auto unused = static_cast<int>(64 - 8 * bytes.size());
  if (type == "bool") return bits != 0 ? "true" : "false";
  if (element->scalar == layout::Scalar::Unsigned)
    return QString::number(bits) + (bits >> 63 != 0 ? "u" : "");
  if (element->scalar == layout::Scalar::Signed)
    return bits == quint64{1} << 63
               ? QString()
               : QString::number(static_cast<qint64>(bits << unused) >> unused);
  const double value = realValue(bits, element->scalar, element->bytes);
  if (!std::isfinite(value) || element->bytes < 4 || (value == 0 && std::signbit(value))) return {};
  const bool single = element->bytes == 4;
  QString text;
  for (int digits = 1; text.isEmpty() || (single ? text.toFloat() : text.toDouble()) != value;
       ++digits) {
    if (digits > 17) return {};
    text = QString::number(value, 'g', std::max(digits, 6));
  }
  if (!text.contains('.') && !text.contains('e')) text += ".0";
  return single ? text + 'f' : text;
}

bool seemsToHoldIntegers(const QByteArray& bytes, const layout::ElementType& element) {
  const qsizetype step = element.bytes / element.components;
  if (element.scalar != layout::Scalar::Float || step < 4) return false;
  qsizetype tiny = 0;
  for (qsizetype at = 0; at + step <= bytes.size(); at += step) {
    const QByteArrayView rest = QByteArrayView(bytes).sliced(at);
    const int kind = step == 4 ? std::fpclassify(fromBytes<float>(rest))
                               : std::fpclassify(fromBytes<double>(rest));
    if (kind == FP_SUBNORMAL) ++tiny;
  }
  return 10 * tiny > bytes.size() / step;
}

QString guessType(const QByteArray& bytes) {
  if (looksLike<float>(bytes)) return "float";
  if (looksLike<double>(bytes)) return "double";
  return bytes.size() % 4 == 0 ? "int" : "unsigned char";
}

}  // namespace kernelpad::captured
