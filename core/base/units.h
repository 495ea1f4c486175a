#pragma once

#include <QString>

/// The one formatter of figures: three significant digits and a unit.
namespace kernelpad::units {

QString significant(double value);
QString duration(double microseconds);
inline QString seconds(double count) { return duration(count * 1e6); }
/// In powers of 1024: "4.13 KiB".
QString bytes(qint64 count);
/// In powers of 1000: rate(3.78e12, "B/s") is "3.78 TB/s".
QString rate(double perSecond, const QString& unit);
QString percent(double fraction);
/// Exact, in groups: "16,777,216".
QString count(qint64 value);
/// "1 error", "2 errors".
QString counted(qint64 value, const QString& noun);

}  // namespace kernelpad::units
