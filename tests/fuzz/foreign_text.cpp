#include <QRegularExpression>

#include "core/assembly/symbols.h"
#include "core/data/exif.h"
#include "core/engine/nvml/proc_text.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"

namespace kernelpad::fuzz {

void fuzzProcessText(const QByteArray& input) {
  static const QRegularExpression control(R"(\p{Cc})");
  const ProcessStat stat = parseStat(input).value_or(ProcessStat());
  ensure(stat.cpuTicks >= 0 && stat.residentPages >= 0, "no figure is negative");
  ensure(numberAfter(input, "Uid").value_or(0) >= 0, "a user's id is not negative");
  for (const QString& text :
       {stat.name, commandLineIn(input), containerIn(input, input), slurmJobIn(input, input)})
    ensure(!text.contains(control), "what a process says cannot steer a terminal");
}

void fuzzSymbols(const QByteArray& input) {
  const Signature signature = demangleFunction(input);
  ensure(signature.name.size() <= (2 << 20) + input.size(), "a name has a bounded length");
}

void fuzzExif(const QByteArray& input) {
  ensure(exifOrientationOf(input) == ImageOrientation() || input.size() > 20,
         "an orientation takes a whole entry");
}

}  // namespace kernelpad::fuzz
