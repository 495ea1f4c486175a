#pragma once

#include <QMap>
#include <QSet>

#include "core/source/experiment.h"
#include "core/source/library_headers.h"
#include "core/source/source_set.h"

namespace kernelpad {

/// What is left of a file and its headers for NVRTC. It has every line, and device code has its
/// columns.
struct DeviceCode {
  QByteArray text;
  /// By the names that `text` includes them under, each of which starts with kLocalHeaderPrefix.
  QMap<QByteArray, QByteArray> headers;
  /// Declares what the code uses of the headers that were left out.
  QByteArray standIns;
  /// The #include lines for CUDA's headers that nothing of the user's comes before.
  QByteArray leadingIncludes;
  /// As findLateTunes() gives them.
  QByteArrayList lateTunes;
  /// Compiler flags that the code needs, and nvcc would not.
  QStringList flags;
  /// The file's own, or 20 where it uses a part of C++20 that nvcc takes in any.
  int standard = 17;
  /// It names PyTorch's types, whether they come from the stand-in or from PyTorch.
  bool namesTorch = false;

  /// Of the file itself, in order. Empty if nothing of it is really the host's.
  QList<SourceSpan> setAside;
  /// All that was blanked of each source, by its index.
  QMap<size_t, QList<SourceSpan>> blanked;
  /// Where the file's first host function or variable starts.
  qsizetype firstHostCode = 0;
  QSet<QString> hostFunctions;
  QSet<QString> hostVariables;
  /// Notes on what was set aside and may yet matter to device code. Only nvcc can settle them.
  QList<Diagnostic> doubts;

  bool launchesFromDevice() const { return flags.contains(kRelocatable); }

  bool usesTorchStandIn() const { return standIns.contains(kTorchStandIn); }

  static constexpr const char* kLocalHeaderPrefix = "kernelpad-local/";
  static constexpr const char* kRelocatable = "--relocatable-device-code=true";
};

/// `instances` are the template kernels that will be instantiated, as C++.
DeviceCode extractDeviceCode(const SourceSet& set, const Experiment& experiment,
                             const QByteArrayList& instances = {});

}  // namespace kernelpad
