#pragma once

#include <map>
#include <set>
#include <vector>

#include "resources/runtime/wire.h"

namespace kernelpad::runtime {

/// What a GPU would be sure to have finished, although the simulator does all work at once.
class StreamOrder {
 public:
  using Id = kernelpad_wire::Size;

  /// One piece of work.
  struct Ticket {
    Id stream = 0;
    Id number = 0;
  };

  Id createStream(bool blocking);
  bool exists(Id stream) const { return stream < streams_.size(); }
  bool hasSeveralStreams() const { return streams_.size() > 1; }

  Ticket enqueue(Id stream);
  void recordEvent(Id stream, Id event);
  void waitForEvent(Id stream, Id event);

  void hostWaitsForDevice();
  void hostWaitsForStream(Id stream);
  void hostWaitsForEvent(Id event);

  bool hostHasWaitedFor(Ticket work) const { return covers(host_, work); }
  /// Whether it ends before the latest work of `stream` starts.
  bool comesBefore(Ticket work, Id stream) const {
    return hostHasWaitedFor(work) || covers(streams_[stream].past, work);
  }

 private:
  /// For each stream, the last of its work that is over.
  using Past = std::map<Id, Id>;

  struct Stream {
    bool blocking = true;
    Past past;
  };

  static bool covers(const Past& past, Ticket work);
  void join(Past& into, const Past& other) const;

  std::vector<Stream> streams_{1};
  /// The blocking streams that have had work since the default stream last had any.
  std::set<Id> busy_;
  std::map<Id, Past> events_;
  Past host_;
  /// Work is numbered across all streams.
  Id lastNumber_ = 0;
  Past latest_;
};

}  // namespace kernelpad::runtime
