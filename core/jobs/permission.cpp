#include "core/jobs/permission.h"

namespace kernelpad {

QString hostCodeIn(const Program& program) {
  for (const ProgramVariant& variant : program.variants) {
    for (const ProgramLaunch& step : variant.launches) {
      if (step.call)
        return QString("Line %1 calls %2").arg(QString::number(step.line), step.kernel);
    }
  }
  for (const ProgramStorage& storage : program.storage) {
    if (storage.python)
      return QString("Line %1 runs %2")
          .arg(QString::number(storage.expectLine.value_or(0)), storage.python->name());
  }
  return {};
}

Result<void> checkPermission(const Program& program, const RunSettings& settings) {
  const QString need = hostCodeIn(program);
  if (need.isEmpty() || settings.hostCode) return {};
  return tl::unexpected(Problem{Problem::Cause::Usage,
                                need + ", which is host code and can do whatever you can.",
                                "If you trust the file, add --host.", true});
}

Program withoutPython(Program program) {
  for (ProgramStorage& storage : program.storage) {
    if (!std::exchange(storage.python, std::nullopt)) continue;
    storage.expectLine.reset();
    storage.wantedFile.clear();
    storage.scratch = true;
  }
  for (Program& each : program.cases) each = withoutPython(each);
  return program;
}

}  // namespace kernelpad
