#pragma once

#include <deque>
#include <map>

#include "core/sweep/sweep.h"
#include "core/worker/compile_client.h"
#include "core/worker/device_client.h"

namespace kernelpad {

struct SweepRequest {
  /// With the device.
  CompileRequest source;
  RunSettings settings;
  /// Each is "NAME=V,V,...".
  QStringList over;
  /// Empty for all.
  QStringList variants;
};

/// Sweeps a file in workers of its own: one that compiles for each core, and one that measures.
class SweepClient {
 public:
  /// Called at each step, and last when the sweep is no longer busy. It must not start another.
  using Listener = std::function<void(const Sweep&)>;

  void start(const SweepRequest& request, Listener listener);
  /// What was measured stays.
  void stop();
  bool busy() const { return listener_ != nullptr; }
  const Sweep& sweep() const { return sweep_; }

 private:
  struct Compiled {
    qsizetype combination;
    Compilation compilation;
  };

  Result<void> plan();
  void advance();
  void filter(CompileClient& compiler);
  void compile(CompileClient& compiler);
  void measure();
  void remeasure();
  void addFailure(qsizetype combination, const Compilation& compilation);
  void addPoints(const Compiled& compiled, const RunResult& run);
  void finish(Sweep::Stage stage, const std::optional<Problem>& problem = std::nullopt);

  SweepRequest request_;
  Listener listener_;
  Sweep sweep_;
  std::deque<CompileClient> compilers_;
  std::vector<CompileClient*> idle_;
  DeviceClient device_;
  /// The combinations from here on have not been put to the `where` lines.
  qsizetype unfiltered_ = 0;
  qsizetype filterBatch_ = 1;
  std::deque<qsizetype> admitted_;
  std::deque<Compiled> compiled_;
  /// Those of the leading points, by combination.
  std::map<qsizetype, Program> programs_;
  /// The indices of the points that are still to be measured again.
  QList<qsizetype> leaders_;
};

}  // namespace kernelpad
