#pragma once

#include "core/jobs/timing_watch.h"
#include "core/model/result.h"
#include "core/model/survey.h"

namespace kernelpad {

class PythonReferences;
class SecondPassClient;

/// A question about a buffer replaces only an earlier one that was asked for the same purpose.
enum class BufferPurpose { View, Probe, Save };

/// Runs programs in a worker, and replaces the worker when a fault, the time limit or Stop has
/// ended it. The variants that a lost worker left are run in the next.
///
/// The worker is on the device's machine. What the user asks for wakes an idle link, and what is
/// only done ahead of time does not.
class DeviceClient {
 public:
  /// Called at each step, and last with a result that is no longer busy.
  using Listener = std::function<void(const RunResult&)>;

  DeviceClient();
  ~DeviceClient();
  Q_DISABLE_COPY_MOVE(DeviceClient)

  /// Looking for CUPTI loads it, which takes time, so only a report on the machine does.
  void survey(const QString& machine, bool withCupti,
              std::function<void(const DriverSurvey&)> done);
  /// Gets a worker ready, for a run that is near.
  void open(const DeviceInfo& device);
  /// The same for one that is due. `done` hears whether the device could be opened.
  void open(const DeviceInfo& device, std::function<void(const Result<void>&)> done);
  /// Replaces a run in progress, whose listener hears no more. It sets the request's device and id.
  void run(const DeviceInfo& device, RunRequest request, Listener listener);
  /// Asks about the buffers of a finished run.
  void examine(BufferPurpose purpose, const RunResult& run, const BufferQuery& query,
               const std::function<void(const Result<BufferAnswer>&)>& done);
  /// Reads a GPU's counters for a timed variant of a finished run. A new run ends that, and `done`
  /// then hears nothing.
  void readCounters(const RunResult& run, const VariantResult& variant,
                    const std::function<void(const VariantReadings&)>& onReadings,
                    const std::function<void(const Result<void>&)>& done);
  void stopReadingCounters() { worker_.withdraw<requests::ReadCounters>(); }
  /// Each waits for a run in progress on the same GPU.
  void askOccupancy(const DeviceInfo& gpu, const OccupancyQuestion& question,
                    std::function<void(const Result<DriverOccupancy>&)> done);
  /// `listener` gets the figures so far, and last the whole with its date, or a problem.
  void measure(const DeviceInfo& gpu, const QByteArray& image,
               const std::function<void(const Result<Ceilings>&)>& listener);
  /// After measuring: whether NVML shows another process at work on the GPU.
  void askWhetherShared(std::function<void(bool)> done);
  /// Ends the worker, and with it the run.
  void stop();

  bool running() const { return listener_ != nullptr; }
  /// A run is in progress, and questions about buffers would have to wait for it.
  bool occupied() const { return running() && result_.occupiesDevice(); }
  qint64 processId() const { return worker_.processId(); }

 private:
  void useDevice(const DeviceInfo& device);
  template <class Request>
  void ask(const Request& request, const CallOptions& options,
           std::function<void(const Result<typename Request::Answer>&)> done,
           std::function<void(const typename Request::Update&)> onUpdate = {});
  /// Readies the worker for a question about `run`, which is then fit to be sent.
  CallOptions prepareQuestion(const DeviceInfo& device, RunRequest& run);
  void findReferences();
  void send();
  void tell();
  void onUpdate(RunUpdate update);
  void onAnswer(const Outcome<requests::Nothing>& outcome);
  void blame(const WorkerFailure& failure);
  void finish(RunStage stage);
  void finishWithConditions();
  void finishWithSecondPass();
  std::chrono::milliseconds limitFor(RunStage stage) const;

  WorkerProcess worker_{{"device"}};
  /// Ends a worker that only holds GPU memory.
  QTimer idle_;
  /// Of the device that the worker has open.
  QString deviceKey_;

  TimingWatch watch_;
  /// Null until the simulator needs it.
  std::unique_ptr<SecondPassClient> secondPass_;
  /// Null until a file has a python(...).
  std::unique_ptr<PythonReferences> references_;
  /// On where those came from.
  QStringList referenceNotes_;
  /// Of the worker that has the run, if host code is ending it.
  std::optional<Fault> lastWords_;
  RunRequest request_;
  RunResult result_;
  Listener listener_;
};

}  // namespace kernelpad
