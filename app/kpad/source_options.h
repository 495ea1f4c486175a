#pragma once

#include "core/base/protected_files.h"
#include "core/jobs/device_client.h"
#include "core/model/compilation.h"

namespace kernelpad::cli {

/// The arguments that say what to compile.
struct SourceOptions {
  QString path;
  QString target;
  QStringList includeFolders;
  QStringList definitions;
  QStringList assignments;
  CompilerChoice compiler = CompilerChoice::Auto;
};

/// Reads the file. The caller adds the device.
Result<CompileRequest> makeRequest(const SourceOptions& options);

/// It fails only if the machine cannot be reached.
Result<DriverSurvey> surveyDevices(DeviceClient& devices, const QString& machine);
/// False where --device needs no survey, which would start the driver.
bool needsSurvey(const QString& machine, const QString& wanted);
/// The device that --device names. It says so if the simulator stands in for a GPU.
Result<DeviceInfo> pickDevice(const DriverSurvey& survey, const QString& wanted);

/// Before any work is done, refuses outputs that would replace the source's inputs, one of `files`
/// or each other.
Result<void> checkOutputPaths(const CompileRequest& source, const QStringList& paths,
                              ProtectedFiles files = {});

/// Names the file in the diagnostics as the user did.
void restorePath(Compilation& compilation, const SourceOptions& options);

/// Prints its diagnostics and its problem, or its JSON with `text` under `key` unless that is
/// empty. Returns the exit code.
int printCompilation(const Compilation& compilation, bool asJson, const QString& key = {},
                     const QString& text = {});

}  // namespace kernelpad::cli
