#pragma once

#include <map>

#include "core/model/sample.h"

namespace kernelpad {

struct Alert {
  enum class Kind { GpuFree, ProcessEnded, ProcessIdle, MemoryFull, Throttled, Xid };

  Kind kind = Kind::GpuFree;
  GpuSample gpu;
  /// As it was last seen, for the two kinds that are about one.
  std::optional<GpuProcess> process;
  qint64 xid = 0;
};

/// Notices the changes that someone may want to be told of. Each is given once, when it happens. A
/// reading that is missing is never taken for a change.
class AlertWatch {
 public:
  /// The samples come in order of time.
  QList<Alert> take(const MachineSample& sample);
  /// For someone who starts to listen: a state of that kind that still holds is told again.
  void repeat(Alert::Kind kind);

  /// How long each state must last, in milliseconds. A script that starts one run after another
  /// leaves the GPU free for a moment, and a clock dips often.
  static constexpr qint64 kFreeAfter = 10'000;
  static constexpr qint64 kThrottledAfter = 10'000;
  static constexpr qint64 kIdleAfter = 300'000;
  /// The end of a process that was seen for less than this is no news.
  static constexpr qint64 kShortestLife = 10'000;
  static constexpr double kFullShare = 0.95;
  static constexpr qint64 kLeastHeldBytes = qint64{256} << 20;

 private:
  /// Tells once that a state has lasted, and again only after it has been over for a while.
  class Trigger {
   public:
    explicit Trigger(bool armed) : armed_(armed) {}
    bool fires(bool holds, qint64 time, qint64 after, qint64 rearmsAfter = 0);
    void arm() { armed_ = true; }

   private:
    bool armed_;
    bool holds_ = false;
    qint64 since_ = 0;
    std::optional<qint64> seenAt_;
  };

  struct WatchedProcess {
    GpuProcess latest;
    qint64 firstSeen = 0;
    qint64 lastSeen = 0;
    Trigger idle{true};
  };

  struct WatchedGpu {
    /// One that is free from the start has not become so.
    Trigger free{false};
    Trigger full{true};
    Trigger throttled{true};
    /// When each was last told of.
    std::map<qint64, qint64> xids;
    std::map<ProcessKey, WatchedProcess> processes;
  };

  static void watchReadings(const GpuSample& gpu, qint64 time, WatchedGpu& watched,
                            QList<Alert>& alerts);
  static void watchProcesses(const GpuSample& gpu, qint64 time, WatchedGpu& watched,
                             QList<Alert>& alerts);

  /// By machine and UUID, since a scheduler may hand out other GPUs under the same numbers.
  std::map<std::pair<QString, QString>, WatchedGpu> gpus_;
};

}  // namespace kernelpad
