#include "core/model/target.h"

#include <QRegularExpression>

namespace kernelpad {

QString Target::name() const {
  return (ptxOnly ? "compute_" : "sm_") + QString::number(capability) + suffix;
}

Result<Target> parseTarget(const QString& text) {
  static const QRegularExpression pattern(R"(^(sm_|compute_)?(\d{1,2})\.?(\d)([af]?)$)");
  const QRegularExpressionMatch match = pattern.match(text);
  if (!match.hasMatch()) {
    return usageProblem(QString("\"%1\" is not a target.").arg(text),
                        "Write one like sm_90 or 9.0.");
  }
  return Target{(match.captured(2) + match.captured(3)).toInt(), match.captured(4),
                match.captured(1) == "compute_"};
}

}  // namespace kernelpad
