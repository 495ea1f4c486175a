#pragma once

#include "core/analysis/alerts.h"

/// The words for the processes on a GPU, and for alerts.
namespace kernelpad::phrases {

/// "45 s", "12 min", "3 h 05 min" or "2 d 4 h".
QString age(qint64 seconds);
/// "GPU 0", or "GPU 0 on lab7".
QString gpuNumber(const GpuSample& gpu);
/// "python (4711)", or "Process 4711" for one that cannot be seen.
QString processTitle(const GpuProcess& process);
/// Its command line, or else its name. Empty for one that cannot be seen.
QString command(const GpuProcess& process);
/// "job 812, docker 3f2a9c1b7e55", or empty.
QString jobAndContainer(const GpuProcess& process);
constexpr const char* kWhyNotVisible =
    "It is outside this container, hidden from this user, or has ended";

/// "ann 38.1 GiB, bob 2.00 GiB", with the largest first.
QString users(const GpuSample& gpu);
/// "CPU 12 %, memory 10.2 GiB / 62.5 GiB"
QString hostLoad(const HostLoad& host);

struct Notice {
  QString title;
  QString body;
};

/// One for each kind among them, so that a hundred processes that end together are one notice.
QList<Notice> notices(const QList<Alert>& alerts);

}  // namespace kernelpad::phrases
