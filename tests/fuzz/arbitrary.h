#pragma once

#include "core/base/cbor.h"

namespace kernelpad::fuzz {

/// Spends bytes on values that have the right form and any contents. Mutating CBOR itself would
/// hardly ever get past the check of the form.
class Arbitrary {
 public:
  explicit Arbitrary(QByteArrayView bytes) : bytes_(bytes) {}

  bool isSpent() const { return bytes_.isEmpty(); }

  template <class T>
  T make() {
    T value{};
    fill(value);
    return value;
  }

 private:
  /// 1 once they are spent, which suits most sizes.
  quint8 byte() {
    if (bytes_.isEmpty()) return 1;
    return static_cast<quint8>(std::exchange(bytes_, bytes_.sliced(1)).front());
  }

  qint64 integer() {
    const quint8 kind = byte();
    if (kind < 0x80) return kind % 5;
    if (kind < 0xC0) return kind - 0x84;
    return static_cast<qint64>((quint64{1} << kind % 64) - byte() % 2);
  }

  double real() {
    static constexpr double kOdd[] = {0,
                                      -1,
                                      1e-320,
                                      1e300,
                                      0.5,
                                      4e15,
                                      std::numeric_limits<double>::infinity(),
                                      std::numeric_limits<double>::quiet_NaN()};
    const quint8 kind = byte();
    return kind < 0xF0 ? kind : kOdd[kind % std::size(kOdd)];
  }

  template <class T>
  void fill(T& value) {
    if constexpr (cbor::Record<T>) {
      std::apply([this](auto&... field) { (this->fill(field), ...); }, value.fields());
    } else if constexpr (cbor::Optional<T>) {
      if (byte() % 2 == 0) value = make<typename T::value_type>();
    } else if constexpr (cbor::List<T>) {
      const quint8 size = byte();
      for (int left = size >= 0xF8 ? 32 : size % 4; left > 0; --left)
        value.append(isSpent() ? typename T::value_type{} : make<typename T::value_type>());
    } else if constexpr (std::is_same_v<T, bool>) {
      value = byte() % 2 == 0;
    } else if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(byte() % 10);
    } else if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(integer());
    } else if constexpr (std::is_same_v<T, double>) {
      value = real();
    } else if constexpr (std::is_same_v<T, QString>) {
      value = QStringList{"", "a", "b", "%1<b>"}.at(byte() % 4);
    } else {
      value = QByteArray(byte() % 17, '\1');
    }
  }

  QByteArrayView bytes_;
};

}  // namespace kernelpad::fuzz
