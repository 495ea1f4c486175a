#pragma once

#include "core/engine/debugger/searches.h"

namespace kernelpad::sim {

/// Answers the questions about one series of launches.
class DebugSession {
 public:
  /// One element of a buffer, as the user names it.
  struct Element {
    QString name;
    DeviceSpan span;
  };

  /// Both must outlive it. `optimised` is the same launches in the code that was counted, or null
  /// if there are none. It may also be `replay` itself.
  DebugSession(Replay& replay, Replay* optimised) : replay_(replay), optimised_(optimised) {}

  /// `element` is that of a move ToWriter.
  Result<DebugView> answer(DebugQuery query, const Element& element = {});

 private:
  /// All the steps of one warp.
  struct Timeline {
    DebugPlace warp{.launch = -1};
    std::vector<Stop> stops;
    /// The instant from which steps were not kept, if there are too many.
    std::optional<u64> cutAt;
    /// What ended the launch before the block had finished.
    std::optional<Fault> ending;
    bool hasExited = false;
  };

  /// Where a move has led.
  struct Arrival {
    DebugPlace place;
    QString remark;
    bool isFault = false;
    QList<RacingStep> race;
  };

  class TimelineRecorder;

  /// It has a step at least, and holds until another warp's is asked for.
  const Timeline& timelineOf(const DebugPlace& place);
  /// The thread's last step that starts by the instant; on that line of the main file, if any is.
  DebugPlace placeAt(qint64 launch, Moment moment, int thread, std::optional<int> line = {});
  QString who(const DebugPlace& place) const;
  QString where(const DebugPlace& place);

  Arrival move(const DebugQuery& query, const Element& element);
  Arrival stepWithinWarp(DebugPlace place, const DebugMove& move);
  Arrival toLine(DebugPlace place, const SourceLine& line);
  Arrival toBreakpoint(const DebugPlace& place, const DebugMove& move);
  Arrival toOrigin(const DebugQuery& query);
  Arrival toWriter(const Element& element);
  Arrival toFault(const Fault& like);
  QList<RacingStep> stepsOfRace(const Fault& race, const DebugPlace& later);
  DebugView viewAt(const DebugQuery& query);

  Replay& replay_;
  Replay* optimised_;
  Timeline timeline_;
};

}  // namespace kernelpad::sim
