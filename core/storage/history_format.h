#pragma once

#include <QByteArray>

#include "core/model/run_record.h"

/// The two columns of bytes in format 1 of the history. Each is a CBOR map, and a record is also
/// compressed. Reading gives nothing for bytes that are damaged.
namespace kernelpad::history_format {

QByteArray write(RunSummary summary);
QByteArray write(RunRecord record);

std::optional<RunSummary> readSummary(const QByteArray& bytes);
std::optional<RunRecord> readRecord(const QByteArray& bytes);

}  // namespace kernelpad::history_format
