#include "core/analysis/reading_history.h"
#include "core/ipc/answer_checks.h"
#include "core/report/architecture_text.h"
#include "core/report/counter_text.h"
#include "core/report/diagnoses.h"
#include "core/report/exports.h"
#include "core/report/hardware_json.h"
#include "core/report/json.h"
#include "core/report/reading_text.h"
#include "core/report/run_phrases.h"
#include "core/report/sweep_text.h"
#include "core/report/value_text.h"
#include "core/report/warp_text.h"
#include "tests/fuzz/arbitrary.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"

namespace kernelpad::fuzz {
namespace {

using protocol::Kind;

/// Each is absent if a client would refuse it.
template <class T>
std::optional<T> received(const requests::Any& request, Kind kind, const T& sent) {
  const protocol::Message message{1, kind, cbor::write(sent)};
  return protocol::isSoundAnswer(request, message) ? std::optional(cbor::read<T>(message.body))
                                                   : std::nullopt;
}

template <class Request>
std::optional<typename Request::Answer> answerTo(const typename Request::Answer& sent) {
  const auto reply =
      received(Request(), Kind::Reply, requests::Reply<typename Request::Answer>{sent});
  return reply ? reply->answer : std::nullopt;
}

qsizetype messagesIn(const QByteArray& bytes, qsizetype pieceBytes) {
  protocol::Reader reader;
  qsizetype count = 0;
  for (qsizetype at = 0; at < bytes.size(); at += pieceBytes) {
    reader.append(bytes.mid(at, pieceBytes));
    auto next = reader.next();
    for (; next && *next; next = reader.next()) {
      ++count;
      protocol::isSoundAnswer(requests::MeasureCeilings(), **next);
      requests::read((*next)->body);
      protocol::isSoundEnding((*next)->body);
    }
    if (!next) break;
  }
  return count;
}

void useRun(Arbitrary& source) {
  RunResult run{.request = {.program = {.variants = {{"a"}, {"b"}}}}};
  while (!source.isSpent()) {
    const auto update =
        received(requests::Run{run.request}, Kind::Update, source.make<RunUpdate>());
    if (update) run.apply(*update);
  }
  ensure(run.busy() && run.variants.size() <= 2, "a worker neither ends a run nor adds a variant");
  phrases::stage(run);
  const RunReport report{.run = run,
                         .assessments = assess(run, {}, Ceilings{.dram = 1e12, .fp32 = 1e13})};
  for (const VariantResult& variant : std::as_const(run.variants)) {
    phrases::details(run, variant, report.assessmentOf(variant.name), "a.cu");
    phrases::failure({0, variant});
  }
  json::run(report);
  csvOf(report);
  htmlOf(report);
}

void useCounters(Arbitrary& source) {
  auto sent = source.make<VariantReadings>();
  for (InstructionReadings& column : sent.instructions) {
    column.counter = counterKeys().value(column.counter.size());
    column.function = "k";
    column.values.resize(column.offsets.size());
    for (qint64& offset : column.offsets) offset &= 0x30;
  }
  const auto readings = received(requests::ReadCounters(), Kind::Update, sent);
  if (!readings) return;
  RunResult run;
  run.request.program.variants = {
      {"a", QList<ProgramLaunch>(readings->launches.size(), {"k", "k"})}};
  const QByteArray sass =
      "\t.section .text.k,\n.L_x_0:\n /*0000*/ LDG.E R1, [R2] ;\n /*0010*/ BAR.SYNC 0x0 ;\n"
      " /*0020*/ STS [R1], R1 ;\n /*0030*/ @P0 BRA `(.L_x_0) ;\n";
  const Diagnosis diagnosis =
      diagnosisFromCounters({.run = run}, "a", *readings, readSass(sass, "a.cu"));
  for (const Cause& cause : diagnosis.causes)
    ensure(cause.cost > 0 && cause.cost <= 1, "a cost is a share");
  phrases::diagnosis(diagnosis);
}

void useSurveys(Arbitrary& source) {
  const auto driver = answerTo<requests::SurveyDriver>(source.make<DriverSurvey>());
  if (!driver) return;
  const auto nvml = answerTo<requests::SurveyMonitor>(source.make<MonitorSurvey>());
  examineMachine(*driver, CompilerSurvey{{{{"nvrtc", 13000}, {75, 90}}}}, nvml);
  for (const Card& card : cardsOf(driver->gpus, nvml.value_or(MonitorSurvey()))) {
    card.summary();
    card.properties();
  }
  for (const DeviceInfo& gpu : driver->gpus) {
    phrases::architecture(architectureOf(gpu));
    bestBlockSize(architectureOf(gpu),
                  {.threads = 64, .registersPerThread = 32, .sharedBytes = 1024});
  }
}

void useSamples(Arbitrary& source) {
  History history;
  while (!source.isSpent()) {
    const auto sample = answerTo<requests::Sample>(source.make<MachineSample>());
    if (!sample) continue;
    history.add(*sample);
    json::sample(*sample);
  }
  for (const GpuHistory& gpu : history.gpus()) {
    gpu.buckets(history.span(), 50);
    phrases::gpuState(gpu.latest());
    for (const MetricInfo& info : metrics()) phrases::reading(gpu.latest(), info.metric);
  }
}

void useAccess(Arbitrary& source) {
  const WarpStep step{.waitingAt = QList<int>(kLanesInWarp), .access = source.make<WarpAccess>()};
  if (!answerTo<requests::Debug>(
          DebugView{.launchCount = 1, .stepCount = 1, .step = step, .frames = {{}}}))
    return;
  const auto update = received(requests::Run(), Kind::Update,
                               RunUpdate{.buffers = source.make<QList<BufferInfo>>()});
  const ArrayTypes types(update.value_or(RunUpdate()).buffers, {"a.cu", "__shared__ double a[4];"});
  phrases::narration(step);
  for (const WarpAccess::Lane& lane : step.access->lanes) {
    types.nameOf(*step.access, lane);
    types.valueOf(*step.access, lane);
  }
}

void useDebugView(Arbitrary& source) {
  auto view = source.make<DebugView>();
  view.step.waitingAt.resize(kLanesInWarp);
  for (ShownValue& value : view.values) {
    value.states.resize(value.error.isEmpty() ? kLanesInWarp : 0);
    value.texts.resize(value.states.size());
  }
  if (!answerTo<requests::Debug>(view)) return;
  phrases::index(view.place.block, view.launch.grid);
  phrases::narration(view.step);
  for (const ShownValue& value : std::as_const(view.values)) phrases::valueInAllLanes(value);
  if (view.array) subscriptsOf(view.array->texts.size() - 1, view.array->extents);
}

}  // namespace

void fuzzMessages(const QByteArray& input) {
  if (input.isEmpty()) return;
  const QByteArray rest = input.mid(1);
  Arbitrary source(rest);
  const std::array uses{useRun, useSurveys, useSamples, useAccess, useDebugView, useCounters};
  const size_t choice = static_cast<quint8>(input.front()) % (uses.size() + 1);
  if (choice < uses.size()) {
    uses[choice](source);
  } else {
    ensure(messagesIn(rest, 3) == messagesIn(rest, input.size()),
           "how a stream is cut does not matter");
  }
}

}  // namespace kernelpad::fuzz
