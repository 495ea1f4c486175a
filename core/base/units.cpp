#include "core/base/units.h"

#include <QLocale>
#include <QStringList>

#include <cmath>

namespace kernelpad::units {
namespace {

QString scaled(double value, double step, const QStringList& names) {
  qsizetype index = 0;
  // From 999.5 up, three digits would round to four.
  while (std::abs(value) >= 999.5 && index + 1 < names.size()) {
    value /= step;
    ++index;
  }
  return significant(value) + ' ' + names[index];
}

}  // namespace

QString significant(double value) {
  if (value == 0 || !std::isfinite(value)) return QString::number(value);
  const double rounded = QString::number(value, 'e', 2).toDouble();
  const int magnitude = static_cast<int>(std::floor(std::log10(std::abs(rounded))));
  return QString::number(rounded, 'f', std::max(0, 2 - magnitude));
}

QString duration(double microseconds) {
  return scaled(microseconds, 1000, {QStringLiteral("µs"), "ms", "s"});
}

QString bytes(qint64 count) {
  if (count < 1024) return QString::number(count) + " B";
  return scaled(static_cast<double>(count) / 1024, 1024,
                {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
}

QString rate(double perSecond, const QString& unit) {
  return scaled(perSecond, 1000, {"", "k", "M", "G", "T", "P"}) + unit;
}

QString percent(double fraction) {
  const double value = fraction * 100;
  return QString::number(value, 'f', std::abs(value) < 9.95 ? 1 : 0) + " %";
}

QString count(qint64 value) { return QLocale(QLocale::English).toString(value); }

QString counted(qint64 value, const QString& noun) {
  return count(value) + ' ' + noun + (value == 1 ? "" : "s");
}

}  // namespace kernelpad::units
