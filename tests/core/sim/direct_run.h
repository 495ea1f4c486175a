#pragma once

#include <QCborMap>

#include "core/engine/device/device.h"

/// Runs a kernel on a Device in this process, with no //> lines, to see the very bytes it writes.
namespace kernelpad::test {

/// The kernel takes the address of the input and that of the output, which starts as zeros.
struct DirectLaunch {
  QByteArray symbol;
  Extent grid;
  Extent block;
  qint64 sharedBytes = 0;
  QByteArray input;
  qint64 outputBytes = 0;
};

struct DirectOutcome {
  QByteArray memory;
  Observation observation;

  /// Every fault's message, a line each.
  QString faults() const;
};

/// A failure to start it is among the faults.
DirectOutcome launchOn(Device& device, Module& module, const DirectLaunch& launch);

/// The machine's first GPU, or null if it has none of at least this compute capability.
Device* gpuFrom(int capability);

/// What a GPU gave, by name, as tests/data/recorded has it.
QCborMap readRecordedOutputs(const QString& file);
/// Does nothing unless KERNELPAD_RECORD_INTO names a folder.
void writeRecording(const QString& file, const QCborMap& recording);

}  // namespace kernelpad::test
