#pragma once

#include <QHash>

#include <map>
#include <unordered_map>
#include <vector>

#include "core/assembly/symbols.h"
#include "core/engine/tracing/record_stream.h"
#include "core/model/execution.h"

namespace kernelpad::tracing {

/// Joins what the host asked for with what the GPU then did. Either may be heard of first. Times
/// are the tracer's nanoseconds, and the process whose calls are reported is number 0.
class GpuTimeline {
 public:
  const Signature& signatureOf(const QByteArray& symbol);

  void addStream(int process, const records::StreamMade& made);
  /// As in a ProgramEvent.
  qint64 streamOfHandle(wire::Address handle);
  /// An allocation, a free or a wait.
  void addHostEvent(const ProgramEvent& event, wire::Size start, wire::Size end);
  /// A call that starts work. The work gets its line, and if it has a name, that and its number.
  void addCall(quint32 correlation, const ProgramEvent& event, wire::Size start);

  void addWork(int process, const records::Worked& work, const QByteArray& symbol);
  /// The tracer reports no more events.
  void stopWatching();

  /// Null if there is none, or if that is not known.
  const ProgramEvent* lastUnfinishedLaunch() const;

  bool hasChanged() const { return changed_; }
  /// With `last`, it includes the calls whose work never finished.
  TimedEvents take(bool last);

 private:
  struct Timed {
    ProgramEvent event;
    wire::Size start = 0;
  };

  struct Work {
    records::Worked work;
    int process = 0;
    /// Null unless it is a kernel.
    const Signature* kernel = nullptr;
  };

  struct Total {
    qint64 launches = 0;
    wire::Size nanoseconds = 0;
    Work longest;
  };

  /// The launches that a LaunchChoice would count.
  struct Sequence {
    int process = 0;
    std::vector<quint32> correlations;
    /// They are too many, or those of several processes.
    bool unknown = false;
  };

  /// Null if there was none.
  const ProgramEvent* call(quint32 correlation) const;
  /// The calls whose work has not been heard of, if all work has been kept.
  std::vector<const Timed*> unfinishedCalls() const;
  void count(const Work& launch);
  void keepEarliestWork();
  qint64 streamOfId(int process, quint32 id);
  Timed eventOf(const Work& done);
  KernelTotal totalOf(const Total& total) const;

  std::map<QByteArray, Signature> signatures_;
  std::map<std::pair<int, quint32>, qint64> streamsById_;
  std::map<wire::Address, qint64> streamsByHandle_;
  qint64 lastStream_ = 0;
  std::vector<Timed> hostEvents_;
  std::unordered_map<quint32, Timed> calls_;
  std::vector<Work> work_;
  qint64 leftOut_ = 0;
  /// By the kernel's name, and by its bare name.
  QHash<QString, Total> totals_;
  QHash<QString, Sequence> sequences_;
  bool unwatched_ = false;
  bool changed_ = false;
};

}  // namespace kernelpad::tracing
