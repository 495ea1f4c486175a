#include "core/jobs/permission.h"

namespace kernelpad {
namespace {

constexpr const char* kPermissionRemedy = "If you trust the file, add --host.";

}  // namespace

QString hostCodeIn(const Program& program) {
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
  return usageProblem(need + ", which is host code and can do whatever you can.",
                      kPermissionRemedy);
}

bool lacksPermission(const Problem& problem) { return problem.remedy == kPermissionRemedy; }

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
