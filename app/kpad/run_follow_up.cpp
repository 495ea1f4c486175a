#include "app/kpad/run_follow_up.h"

#include "app/kpad/terminal.h"
#include "core/base/units.h"
#include "core/jobs/await.h"
#include "core/jobs/buffer_saving.h"
#include "core/jobs/tool_job.h"
#include "core/report/exports.h"
#include "core/source/input_files.h"

namespace kernelpad::cli {

Result<void> checkRunOutputs(const RunOptions& options, const CompileRequest& source,
                             const std::optional<StoredRun>& against) {
  QStringList paths{options.csvPath, options.htmlPath, options.profilePath};
  for (const QString& save : options.saves) {
    if (!paths.emplace_back(save.section('=', 1)).endsWith(".npy", Qt::CaseInsensitive))
      return usageProblem(QString("\"%1\" is not BUFFER=OUT.npy.").arg(save),
                          "kpad saves NumPy files. The window also saves CSV and PNG.");
  }
  ProtectedFiles files;
  if (against) files.add(options.againstPath, "the run that --against names");
  // It is compiled as if it were this file, and may load other data.
  if (against && against->source)
    protectInputs(files, source.name, against->source->text, source.includeFolders);
  return checkOutputPaths(source, paths, files);
}

Result<void> checkFollowUps(const RunOptions& options, const Program& program,
                            const DeviceInfo& device) {
  QStringList buffers;
  for (const ProgramStorage& storage : program.storage) {
    if (storage.isBuffer()) buffers.append(storage.name);
  }
  for (const QString& save : options.saves) {
    const QString name = save.section('=', 0, 0);
    if (!buffers.contains(name))
      return usageProblem(QString("The file has no buffer named \"%1\".").arg(name),
                          buffers.isEmpty() ? QString() : "It has: " + buffers.join(", ") + '.');
  }
  if (!options.profilePath.isEmpty() && device.simulated)
    return machineProblem("Nsight Compute needs a GPU.");
  return {};
}

Result<void> saveBuffers(const RunOptions& options, DeviceClient& devices, const RunResult& run) {
  if (options.saves.isEmpty() || run.variants.isEmpty()) return {};
  const VariantResult& variant = run.variants.last();
  if (!variant.ranToItsEnd()) {
    printLine(
        "kpad: nothing is saved, because variant " + variant.name + " did not run to its end.",
        stderr);
    return {};
  }
  for (const QString& save : options.saves) {
    const BufferQuery query{variant.name, save.section('=', 0, 0), BufferQuery::Form::Npy};
    KERNELPAD_TRY(await<Result<double>>([&](const auto& done) {
      saveBuffer(devices, run, query, save.section('=', 1), Blocking::Allowed,
                 [done, &query](const Result<double>& share) {
                   if (share && *share < 1) {
                     showProgress("Saving " + query.buffer + ", " + units::percent(*share));
                   } else {
                     done(share);
                   }
                 });
    }));
  }
  return {};
}

Result<void> handToTools(const RunOptions& options, DeviceLease& lease, RunResult& run) {
  ToolJob tools(lease);
  if (options.sanitize && run.device.simulated)
    printLine("kpad: compute-sanitizer needs a GPU. These are the simulator's own checks.", stderr);
  QStringList names;
  for (const VariantResult& variant : std::as_const(run.variants)) names.append(variant.name);
  if (options.sanitize) {
    KERNELPAD_TRY(await<Result<void>>([&](const auto& done) {
      tools.sanitize(run, names, [&run, done](const RunResult& amended, const Result<void>& how) {
        run = amended;
        done(how);
      });
    }));
  }
  if (options.profilePath.isEmpty() || names.isEmpty()) return {};
  if (!ToolJob::canProfile(run, run.variants.last())) {
    printLine(
        "kpad: nothing is profiled, because variant " + names.last() + " did not run to its end.",
        stderr);
    return {};
  }
  return await<Result<void>>([&](const auto& done) {
    tools.profile(run, names.last(), true, options.profilePath, Blocking::Allowed, done);
  });
}

Result<void> writeReports(const RunOptions& options, const RunReport& report) {
  if (!options.csvPath.isEmpty())
    KERNELPAD_TRY(writeFile(options.csvPath, csvOf(report).toUtf8(), Blocking::Allowed));
  if (!options.htmlPath.isEmpty())
    KERNELPAD_TRY(writeFile(options.htmlPath, htmlOf(report).toUtf8(), Blocking::Allowed));
  return {};
}

}  // namespace kernelpad::cli
