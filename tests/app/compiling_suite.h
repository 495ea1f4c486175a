#pragma once

#include "core/base/files.h"
#include "core/jobs/await.h"
#include "tests/app/kpad_process.h"
#include "tests/support/lab.h"
#include "tests/support/scratch_files.h"

namespace kernelpad::test {

/// What the suites share that have kpad compile files.
class CompilingSuite {
 protected:
  Folder folder_;

  QString caseFile(const QString& name) const {
    return folder_.put(name + ".cu", resource("data/compiling/" + name + ".cu"));
  }

  static KpadOutcome compile(const QString& path, const QStringList& flags = {},
                             const QStringList& variables = {}) {
    return kpad(QStringList{"compile", path, "--arch", "sm_90", "--json"} + flags, variables);
  }

  static KpadOutcome simulate(const QString& path, const QStringList& flags = {}) {
    return kpad(QStringList{"run", path, "--device", "sim", "--json"} + flags);
  }

  /// Without the second pass, which would compile a heavy header twice more.
  static VariantResult simulateOnce(const QString& text) {
    Lab lab("sim");
    const Compilation compiled = lab.compile(text);
    if (!compiled.program) return {.faults = {{.message = whyNoProgram(compiled).message}}};
    return awaitRun(lab.devices, lab.device, {.program = *compiled.program, .secondPass = false})
        .variants.value(0);
  }

  static QString verdictOf(const KpadOutcome& ran) {
    const QJsonValue json = ran.json();
    if (ran.exitCode != 0) return ran.out + ran.err;
    return json["variants"][0]["verdict"].toString() + " by " + json["compiler"].toString();
  }

  /// Each as "LINE:COLUMN MESSAGE".
  static QStringList errorsOf(const KpadOutcome& outcome) {
    QStringList errors;
    for (const QJsonValue each : outcome.json()["diagnostics"].toArray()) {
      if (each["severity"] != "error") continue;
      errors.append(QString("%1:%2 %3")
                        .arg(each["line"].toInt())
                        .arg(each["column"].toInt())
                        .arg(each["message"].toString()));
    }
    return errors;
  }
};

}  // namespace kernelpad::test
