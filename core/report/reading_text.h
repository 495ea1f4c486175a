#pragma once

#include "core/model/sample.h"

/// The words for a monitor's readings.
namespace kernelpad::phrases {

QString absence(Absence why);
/// With its unit.
QString metricValue(Metric metric, double value);
/// A dash if there is none.
QString reading(const GpuSample& gpu, Metric metric);
/// "12.1 GiB / 140 GiB"
QString readingOutOf(const GpuSample& gpu, Metric part, Metric whole);

/// A name for each bit of GpuSample::throttling(), such as "power limit".
QStringList throttles(quint32 bits);
/// What is worth saying of the GPU beside its readings: trouble, or throttling. Else empty.
QString gpuState(const GpuSample& gpu);
/// "Xid 79: the GPU has fallen off the bus"
QString xid(qint64 number);

}  // namespace kernelpad::phrases
