#include "core/jobs/load_watch.h"

#include <numeric>

namespace kernelpad {
namespace {

/// With less of the time than this, the runs cannot be taken to draw the mean power.
constexpr double kLeastShareForEnergy = 0.9;

std::optional<double> meanOfReadings(const QList<double>& values, double scale) {
  if (values.isEmpty()) return std::nullopt;
  return scale * std::accumulate(values.begin(), values.end(), 0.0) /
         static_cast<double>(values.size());
}

}  // namespace

LoadWatch::LoadWatch(MonitorClient& monitor) : monitor_(monitor) {
  timer_.setInterval(100);
  timer_.callOnTimeout([this] { ask(); });
}

void LoadWatch::follow(const QString& uuid, RunUpdate& update) {
  uuid_ = uuid;
  if (update.sustained) complete(*update.sustained);
  const bool counting = update.stage == RunStage::Sustaining && update.progress.value_or(1) < 1;
  if (!counting) {
    reset();
  } else if (!timer_.isActive()) {
    timer_.start();
    ask();
  }
}

void LoadWatch::reset() {
  ++span_;
  timer_.stop();
  megahertz_.clear();
  watts_.clear();
  throttling_.reset();
}

void LoadWatch::ask() {
  if (uuid_.isEmpty() || monitor_.busy()) return;
  monitor_.sample({.uuid = uuid_}, [this, span = span_](const MachineSample& sample) {
    if (span != span_) return;
    const GpuSample gpu = sample.gpus.value(0);
    if (const auto clock = gpu.reading(Metric::SmClock).value) megahertz_.append(*clock);
    if (const auto power = gpu.reading(Metric::Power).value) watts_.append(*power);
    if (gpu.reading(Metric::ClockReasons).value)
      throttling_ = throttling_.value_or(0) | gpu.throttling();
  });
}

void LoadWatch::complete(Sustained& sustained) const {
  sustained.clockHertz = meanOfReadings(megahertz_, 1e6);
  sustained.watts = meanOfReadings(watts_, 1);
  sustained.throttling = throttling_;
  const double secondsEach = sustained.microseconds / 1e6;
  if (sustained.watts &&
      secondsEach * static_cast<double>(sustained.runs) >= kLeastShareForEnergy * sustained.seconds)
    sustained.joules = *sustained.watts * secondsEach;
}

}  // namespace kernelpad
