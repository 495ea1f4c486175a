#pragma once

#include <QEventLoop>

#include "core/ipc/compile_client.h"
#include "core/jobs/ceilings_job.h"
#include "core/jobs/device_client.h"

/// The clients' calls for code that has nothing else to do meanwhile. The window never waits.
namespace kernelpad {

/// `start` gets the function to call with the value, and this runs events until it has been called.
template <class T, class Start>
T await(const Start& start) {
  QEventLoop loop;
  std::optional<T> value;
  start([&](const T& answer) {
    value = answer;
    loop.quit();
  });
  if (!value) loop.exec();
  return *value;
}

inline DriverSurvey awaitSurvey(DeviceClient& client, const QString& machine = {},
                                bool withCupti = false) {
  return await<DriverSurvey>([&](const auto& done) { client.survey(machine, withCupti, done); });
}

inline Result<CompilerSurvey> awaitSurvey(CompileClient& client, const QString& machine = {}) {
  return await<Result<CompilerSurvey>>([&](const auto& done) { client.survey(done, machine); });
}

inline MonitorSurvey awaitSurvey(MonitorClient& client) {
  return await<MonitorSurvey>([&](const auto& done) { client.survey(done); });
}

inline MachineSample awaitSample(MonitorClient& client, const SampleRequest& request) {
  return await<MachineSample>([&](const auto& done) { client.sample(request, done); });
}

inline Result<DriverOccupancy> awaitOccupancy(DeviceClient& client, const DeviceInfo& gpu,
                                              const OccupancyQuestion& question) {
  return await<Result<DriverOccupancy>>(
      [&](const auto& done) { client.askOccupancy(gpu, question, done); });
}

inline Result<Ceilings> awaitCeilings(CeilingsJob& client, const DeviceInfo& gpu) {
  return await<Result<Ceilings>>([&](const auto& done) {
    client.measure(gpu, [done, &client](const Result<Ceilings>& figures) {
      if (!client.busy()) done(figures);
    });
  });
}

inline Compilation awaitCompile(CompileClient& client, const CompileRequest& request) {
  return await<Compilation>([&](const auto& done) { client.compile(request, done); });
}

}  // namespace kernelpad
