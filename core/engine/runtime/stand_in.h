#pragma once

#include <QElapsedTimer>

#include "core/engine/runtime/program_device.h"
#include "core/engine/runtime/program_launches.h"
#include "core/engine/runtime/transfers.h"

namespace kernelpad::runtime {

/// Answers a program's calls of the CUDA runtime, with the simulator for its device.
class StandIn : public ProgramDevice {
 public:
  /// `lent` is as for ProgramMemory.
  explicit StandIn(const ProgramSurroundings& around, sim::GlobalMemory* lent = nullptr);

  /// For a `call` line: what the experiment has made in the memory that it lends.
  void lendVariable(sim::Region& region) { memory_.addVariable(region); }
  void lendViews(const QList<const View*>& views) { launches_.lendViews(views); }
  void tellOfLaunches(LaunchListener listener) { launches_.tellOfLaunches(std::move(listener)); }

  Result<void> prepare(ProcessOrder& order) override;
  void started() override;
  int descriptor() const override { return serving_ ? link_.descriptor() : -1; }
  void serve() override;
  bool blameLaunches() override { return budget_.blameLaunches(); }
  bool explainedEnding() const override { return explainedEnding_; }
  void reportAtExit(int exitCode) override;

 private:
  struct Reply {
    wire::Error error = wire::Error::None;
    wire::Body result{};
  };

  void answer(const wire::Request& request);
  template <class Body, class... Others>
  void dispatch(const wire::Request& request, Reply& reply);
  void explainCrash(const wire::Request& report, const QString& call);
  /// After the host has waited. Gives a kernel's fault, which from then on fails every call.
  wire::Error afterWait(bool flushes = true);
  wire::Error finish(const Transfers::Outcome& outcome);

  // One for each call. `caller_` and `staged_` are the request's.
  wire::Error handle(const wire::Describe& request, wire::DeviceFacts& facts);
  wire::Error handle(const wire::FindKernel& request, wire::KernelFacts& facts);
  wire::Error handle(const wire::FindVariable& request, wire::Span& span);
  wire::Error handle(const wire::Occupancy& request, int& blocks);
  wire::Error handle(const wire::Allocate& request, wire::Address& address);
  wire::Error handle(const wire::Free& request);
  wire::Error handle(const wire::Inspect& request, wire::Memory& kind);
  wire::Error handle(const wire::Copy& request);
  wire::Error handle(const wire::Fill& request);
  wire::Error handle(const wire::Launch& request);
  wire::Error handle(const wire::CheckedLaunch& request);
  wire::Error handle(const wire::CreateStream& request, wire::Size& stream);
  wire::Error handle(const wire::RecordEvent& request);
  wire::Error handle(const wire::WaitForEvent& request);
  wire::Error handle(const wire::Synchronise& request);
  wire::Error handle(const wire::ElapsedTime& request, float& milliseconds);
  wire::Error handle(const wire::MakeImage& request, wire::Size& object);
  wire::Error handle(const wire::DestroyImage& request);
  wire::Error handle(const wire::MakeTensorMap& request, wire::TensorMapBytes& bytes);
  wire::Error handle(const wire::Reset& request);
  wire::Error handle(const wire::Complain& request);
  wire::Error handle(const wire::Touch& request, wire::Touched& outcome);

  const ProgramRun& run_;
  ProgramLink link_;
  ProgramLog& log_;
  ProgramMemory memory_;
  ProgramKernels kernels_;
  ProgramViews views_;
  StreamOrder order_;
  UnfinishedWrites unfinished_;
  Transfers transfers_;
  TimeBudget budget_;
  ProgramLaunches launches_;

  Caller caller_;
  QByteArray staged_;
  QByteArray stagedAnswer_;
  wire::Error sticky_ = wire::Error::None;
  QElapsedTimer clock_;
  /// In nanoseconds of that clock, by event.
  std::map<wire::Size, qint64> eventTimes_;
  bool serving_ = true;
  bool toldOfTimes_ = false;
  bool explainedEnding_ = false;
};

}  // namespace kernelpad::runtime
