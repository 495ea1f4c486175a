#include "core/report/sustained_text.h"

#include "core/base/units.h"
#include "core/report/reading_text.h"

namespace kernelpad::phrases {
namespace {

QString energyText(double joules) {
  if (joules >= 0.9995) return units::rate(joules, "J");
  if (joules >= 0.9995e-3) return units::significant(joules * 1e3) + " mJ";
  return units::significant(joules * 1e6) + " µJ";
}

QString throttlingText(quint32 bits) {
  const QStringList causes = throttles(bits);
  return causes.isEmpty() ? "nothing" : causes.join(" and ");
}

}  // namespace

QString sustainedTime(const VariantResult& variant) {
  if (!variant.sustained || !variant.timing) return {};
  const Sustained& sustained = *variant.sustained;
  const QString means =
      QString("Back to back, %1 in %2 averaged %3, against %4 one at a time.")
          .arg(units::counted(sustained.runs, "run"), units::seconds(sustained.seconds),
               units::duration(sustained.microseconds), units::duration(variant.timing->median()));
  return (QStringList(means) + sustained.notes).join(' ');
}

QList<Figure> sustainedFigures(const Sustained& sustained) {
  const QString unread = "- (NVML gave no reading)";
  const QString noEnergy = sustained.watts ? "- (the GPU spent too long on other work)" : unread;
  return {{"SM clock", sustained.clockHertz ? units::rate(*sustained.clockHertz, "Hz") : unread},
          {"Power", sustained.watts ? units::rate(*sustained.watts, "W") : unread},
          {"Energy for a run", sustained.joules ? energyText(*sustained.joules) : noEnergy},
          {"Throttled by", sustained.throttling ? throttlingText(*sustained.throttling) : unread}};
}

}  // namespace kernelpad::phrases
