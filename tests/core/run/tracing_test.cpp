#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "core/analysis/device_shares.h"
#include "core/assembly/ptx_reach.h"
#include "core/engine/runtime/captured_pointers.h"
#include "core/engine/tracing/call_checks.h"
#include "core/engine/tracing/gpu_capture.h"
#include "core/hardware/sim_info.h"
#include "core/report/captured_experiment.h"
#include "core/report/program_text.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad::tracing {
namespace {

constexpr wire::Address kOnDevice = 0x7f0000000000;
constexpr wire::Address kOnHost = 0x500000000;
constexpr records::Target kHostTarget{kOnHost, {}, wire::Memory::Pageable, 1, 0, 8};

/// Both ends of a tracer's socket, and the worker's parts. Address N of the program is its line N.
struct TracedProgram {
  TracedProgram() {
    for (int line = 1; line < 100; ++line) {
      run.executable.lines.addresses << line;
      run.executable.lines.fileIndices << 0;
      run.executable.lines.lines << line;
    }
    run.executable.lines.lines.last() = 0;
    run.executable.lines.files << "/a.cu";
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    stream.emplace(Descriptor(ends[0]));
    tracer = Descriptor(ends[1]);
    send(records::Named(), "_Z5twicePf");
  }

  template <class Record>
  void send(const Record& record, const QByteArray& more = {}) const {
    const QByteArray bytes = bytesOf(record) + more;
    writeAll(tracer.number(),
             bytesOf(records::Header{Record::kKind, static_cast<quint32>(bytes.size())}) + bytes);
  }

  /// Its correlation is its line.
  template <class Body>
  void call(quint32 line, const char* function, const Body& body, int error = 0,
            const QList<records::Target>& targets = {}) {
    records::Called called{
        {.call = Body::kCall, .frames = {line + 1}}, error, line, 1000ULL * line, 1000ULL * line,
        static_cast<quint32>(targets.size())};
    called.kernel.mostThreads = 1024;
    qstrcpy(called.request.function.data(), function);
    std::memcpy(called.request.body.data(), &body, sizeof body);
    QByteArray more;
    for (const records::Target& target : targets) more += bytesOf(target);
    send(called, more + (error != 0 ? "the driver's words" : ""));
    checks.take(*stream->awaitNext(deadline), *stream);
  }

  void allocate(quint32 line) {
    call(line, "cudaMalloc", wire::Allocate{wire::Memory::Device, 64, kOnDevice});
  }
  void launch(quint32 line, quint32 threads, int error = 0,
              const QList<records::Target>& strays = {}) {
    call(line, "launch", wire::Launch{0, {1, 1, 1}, {threads, 1, 1}}, error, strays);
  }

  QStringList faults() const {
    QStringList all;
    for (const ProgramFault& fault : log.update.faults.value_or(QList<ProgramFault>()))
      all << QString("%1 %2: %3")
                 .arg(fault.severity == Diagnostic::Severity::Error ? "error" : "warning")
                 .arg(fault.place.value_or(CodePlace()).line)
                 .arg(fault.message);
    return all;
  }

  ProgramRun run{.device = simulatorInfo()};
  runtime::ProgramLog log{run.executable};
  QDeadlineTimer deadline{20'000};
  GpuTimeline timeline;
  CallChecks checks{run, log, timeline};
  std::optional<RecordStream> stream;
  Descriptor tracer;
};

records::Target deviceTarget() { return {kOnDevice, {kOnDevice, 64}, wire::Memory::Device}; }

records::Worked kernelWork(quint32 correlation, quint32 stream, wire::Size start, wire::Size end) {
  return {records::Worked::What::Kernel, correlation, stream, 0, start * 1000, end * 1000};
}

/// Plays the tracer for launches of `twice` on one buffer, which each doubles.
void playLaunches(const TracedProgram& program, QByteArray memory) {
  using To = records::Order::To;
  const auto obey = [&] {
    for (records::Order order{};
         read(program.tracer.number(), &order, sizeof order) == sizeof order;) {
      if (order.to == To::GoOn) return true;
      const bool inside = order.span.address - kOnDevice < 64;
      program.send(records::Answered(),
                   order.to == To::Read ? memory : bytesOf(inside ? deviceTarget() : kHostTarget));
    }
    return false;
  };
  for (;;) {
    program.send(records::Offered{{0, {1, 1, 1}, {16, 1, 1}}}, bytesOf(8) + bytesOf(kOnDevice));
    if (!obey()) return;
    memory = bytesOf(2 * fromBytes<float>(memory)).repeated(16);
    program.send(records::Launched());
    if (!obey()) return;
  }
}

void captureThirdLaunch(TracedProgram& program, const QByteArray& memory) {
  program.run.settings.capture = {"twice", 3};
  const runtime::ProgramSurroundings around{program.run, program.log, program.deadline};
  GpuCapture capture(around);
  const std::jthread tracer(playLaunches, std::cref(program), memory);
  try {
    while (const auto offer = program.stream->awaitNext(program.deadline))
      capture.take(*offer, *program.stream);
  } catch (const runtime::EndOfProgram&) {
    shutdown(program.stream->descriptor(), SHUT_WR);
  }
}

}  // namespace

/// The worker's half of watching a GPU, on records that a test writes in place of the tracer.
class TracingTest : public QObject {
  Q_OBJECT

 private slots:
  void namesMistakesInCopiesAndFrees() {
    TracedProgram program;
    program.allocate(1);
    const wire::Copy toHost{{kOnHost}, {kOnDevice}, {64, 1, 1}, wire::Direction::ToHost};
    program.call(2, "cudaMemcpy", toHost, 0, {kHostTarget, deviceTarget()});
    QCOMPARE(program.faults(), QStringList());
    wire::Copy wrong = toHost;
    wrong.direction = wire::Direction::ToDevice;
    program.call(3, "cudaMemcpy", wrong, 1, {kHostTarget, deviceTarget()});
    program.call(4, "cudaFree", wire::Free{wire::Memory::Device, kOnDevice});
    program.call(5, "cudaMemcpy", toHost, 1, {kHostTarget, {kOnDevice}});
    program.call(6, "cudaFree", wire::Free{wire::Memory::Device, kOnDevice}, 1, {{kOnDevice}});
    // A library has been given the address since.
    program.call(7, "cudaMemcpy", toHost, 0, {kHostTarget, deviceTarget()});
    program.call(8, "cudaSetDevice", wire::Complain(), 101);
    const QStringList faults = program.faults();
    QCOMPARE(faults.size(), 4);
    VERIFY_CONTAINS(faults[0], "error 3: cudaMemcpy is told cudaMemcpyHostToDevice");
    QCOMPARE(faults[1],
             "error 5: cudaMemcpy reads (memory from line 1), which was freed on line 4.");
    VERIFY_CONTAINS(faults[2], "error 6: cudaFree frees (memory from line 1) a second time");
    QCOMPARE(faults[3], "warning 8: cudaSetDevice failed: the driver's words.");
  }

  void blamesAHostPointerOnlyAfterAFault() {
    TracedProgram program;
    program.launch(1, 32, 0, {kHostTarget});
    program.call(2, "cudaDeviceSynchronize", wire::Synchronise());
    program.launch(3, 32);
    program.launch(4, 32, 0, {kHostTarget});
    QCOMPARE(program.faults(), QStringList());
    program.call(5, "cudaDeviceSynchronize", wire::Synchronise(), 700);
    program.call(6, "cudaFree", wire::Free(), 700);
    QCOMPARE(program.faults().size(), 1);
    VERIFY_CONTAINS(program.faults()[0], "error 4: The launch passes argument 1 to twice");
    VERIFY_CONTAINS(program.faults()[0], "launched on line 3, or on line 4.");
  }

  void namesEveryLaunchThatMayHaveFaulted() {
    TracedProgram program;
    for (const int line : {1, 2, 1}) program.launch(line, 32);
    program.call(3, "cudaDeviceSynchronize", wire::Synchronise(), 700);
    VERIFY_CONTAINS(
        program.faults().value(0),
        "error 3: A kernel faulted: the driver's words. It was launched on line 2, or on line 1.");
  }

  void failsALaunchThatNobodyChecks() {
    TracedProgram program;

    program.launch(1, 2048, 1);
    program.call(2, "cudaGetLastError", wire::CheckedLaunch(), 1);
    program.launch(3, 0, 1);
    program.checks.reportAtExit(0);
    VERIFY_CONTAINS(program.faults().value(0), "warning 1: The kernel twice never ran");
    VERIFY_CONTAINS(program.faults().value(1), "error 3: The kernel twice never ran");
  }

  void namesADevicePointerInACrash() {
    TracedProgram program;
    program.allocate(1);
    program.call(2, "", wire::Crash{SIGSEGV, false, kOnDevice + 12});
    QVERIFY(program.checks.explainedEnding());
    VERIFY_CONTAINS(program.faults().value(0),
                    "error 2: The host uses (memory from line 1), a pointer");
  }

  void joinsCallsWithTheirWork() {
    TracedProgram program;
    GpuTimeline& timeline = program.timeline;
    timeline.addStream(0, {0, 7});
    timeline.addStream(0, {0x100, 13});
    // The second is heard of before its call, and the third never finishes.
    timeline.addWork(0, kernelWork(3, 13, 20, 60), "_Z5twicePf");
    program.allocate(1);
    for (const int line : {2, 3, 4}) program.launch(line, 32);
    timeline.addWork(0, kernelWork(2, 7, 10, 30), "_Z5twicePf");
    timeline.addWork(0, {records::Worked::What::ToHost, 99, 7, 0, 50'000, 70'000, 8}, {});
    timeline.addWork(0, {records::Worked::What::Fill, 98, 7, 0, 100'000, 110'000, 8}, {});
    QCOMPARE(timeline.take(false).events.size(), 5);
    Execution execution;
    execution.add({.timed = timeline.take(true)});
    QStringList rows;
    for (const ProgramEvent& event : std::as_const(execution.events))
      rows << QString("%1 %2 %3 %4 %5")
                  .arg(event.place.value_or(CodePlace()).line)
                  .arg(event.number)
                  .arg(phrases::streamOf(event), phrases::startOf(event))
                  .arg(event.duration.value_or(-1));
    QCOMPARE(rows, (QStringList{"1 0 host 0.000 ms 0", "4 3 default 0.003 ms -1",
                                "2 1 default 0.009 ms 20", "3 2 1 0.019 ms 40",
                                "0 0 default 0.049 ms 20", "0 0 default 0.099 ms 10"}));
    const DeviceShares shares = sharesOf(execution.events).value();
    QVERIFY(shares.kernels == 50 && shares.copies == 20 && shares.gaps == 30);
    const KernelTotal total = execution.kernels.value(0);
    QVERIFY(total.launches == 2 && total.total == 60 && total.choice->text() == "twice:2");
  }

  void ranksMoreLaunchesThanItKeeps() {
    GpuTimeline timeline;
    for (quint32 at = 40'000; at > 0; --at)
      timeline.addWork(0, kernelWork(at, 7, 10ULL * at, 10ULL * at + (at == 35'000 ? 9 : 2)), "k");
    const TimedEvents timed = timeline.take(true);
    QVERIFY(timed.events.size() == 10'000 && timed.leftOut == 30'000);
    QCOMPARE(timed.events.last().start, 99'990.0);
    QVERIFY(timed.kernels[0].total == 80'007 && timed.kernels[0].choice->text() == "k:35000");
    // Two processes' launches come in no fixed order.
    timeline.addWork(1, kernelWork(1, 7, 1, 2), "k");
    QVERIFY(!timeline.take(true).kernels[0].choice);
  }

  void capturesALaunchWithNoSource() {
    TracedProgram program;
    captureThirdLaunch(program, bytesOf(1.5F).repeated(16));
    const CapturedLaunch launch = program.log.update.captured.value();
    QCOMPARE(launch.memory[0].before, bytesOf(6.0F).repeated(16));
    QCOMPARE(launch.memory[0].after, bytesOf(12.0F).repeated(16));
    const QString text = experimentOf(launch, {}, {}).value()[0].bytes;
    VERIFY_CONTAINS(text,
                    "//> launch twice<<<1, 16>>>(argument_1)\n//> expect argument_1 = "
                    "load(\"argument_1-wanted.npy\")\n");
    VERIFY_CONTAINS(text, "__global__ void twice(\n    float* argument_1) {\n}");

    CapturedLaunch untyped = launch;
    untyped.symbol = "triton.0";
    untyped.arguments << bytesOf(16) << bytesOf(0.5F) << bytesOf(3LL) + bytesOf(kOnDevice + 4);
    const QString guessed = experimentOf(untyped, {}, {}).value()[0].bytes;
    VERIFY_CONTAINS(guessed,
                    "(argument_1, 16, 0.5f, from_words<Argument4>(0x3, (void*)(argument_1 + 1)))");
    VERIFY_CONTAINS(guessed, "wanted.npy\") rtol 0");
    VERIFY_CONTAINS(guessed, "struct Argument4 {\n  int at_0[2];\n  float* at_8;\n};");

    // It ends where the other starts.
    untyped.memory.prepend({"before", kOnDevice - 4, false, bytesOf(7)});
    VERIFY_CONTAINS(QString(experimentOf(untyped, {}, {}).value()[0].bytes),
                    "wanted.npy\") rtol 0");
    untyped.memory.removeFirst();

    // An empty kernel would pass a check of this one.
    untyped.memory[0].after = untyped.memory[0].before;
    QVERIFY(!experimentOf(untyped, {}, {}).value()[0].bytes.contains("//> expect"));
  }

  void refusesToCaptureStoredPointers() {
    TracedProgram program;
    program.run.settings.capture = {"twice", 1};
    const runtime::ProgramSurroundings around{program.run, program.log, program.deadline};
    const std::jthread tracer(playLaunches, std::cref(program), bytesOf(kOnDevice).repeated(8));
    QVERIFY_THROWS_EXCEPTION(
        runtime::EndOfProgram,
        GpuCapture(around).take(*program.stream->awaitNext(program.deadline), *program.stream));
    shutdown(program.stream->descriptor(), SHUT_WR);
    VERIFY_CONTAINS(program.faults().value(0), "argument_1 holds pointers");
  }

  void capturesRangesAndPureOutputs() {
    // Two buffers lie end to end. The second argument is the first one's end.
    CapturedLaunch launch{.file = "/a.cu", .symbol = "k"};
    for (const wire::Address offset : {0, 8, 8, 16, 20})
      launch.arguments << bytesOf(kOnDevice + offset);
    launch.memory = {{"", kOnDevice, false, bytesOf(0.0)},
                     {"", kOnDevice + 8, false, bytesOf(0.0), bytesOf(1) + bytesOf(2)},
                     {"", kOnDevice + 16, false, bytesOf(0.0)}};
    const sim::ptx::PointerUse use{{{0, 3}}, {{2, 3}}};
    QCOMPARE(runtime::pureOutputsOf(launch, use), QList<qsizetype>{1});
    QVERIFY(runtime::pureOutputsOf(launch, {{.anywhere = true}, use.written}).isEmpty());
    launch.rangeEnds = runtime::rangeEndsOf(launch, use);
    const BuildRequest program{{{"/a.cu", ""}}};
    const QList<KernelInfo> kernels{{"k",
                                     "k",
                                     1,
                                     {{"in", "const float*"},
                                      {"in", "const float*"},
                                      {"out", "float*"},
                                      {"flag", "float*"},
                                      {"raw", "unsigned long"}}}};
    const QString text = experimentOf(launch, program, kernels).value()[0].bytes;
    VERIFY_CONTAINS(text,
                    "(in, in + 2, out, flag, (unsigned long)(void*)(flag + 1))\n//> expect out = "
                    "load(\"out-wanted.npy\") rtol 0 ");
    VERIFY_CONTAINS(text, "//> expect flag = load(\"flag.npy\") rtol 0\n");
    launch.arguments[0] = bytesOf(kOnDevice - 4);
    VERIFY_CONTAINS(experimentOf(launch, program, kernels).error().message,
                    "argument 1 points into no buffer");
    QCOMPARE(demangleFunction("_ZN8__main__5twiceB2v1E5ArrayIfE").bareName, "twice");
  }

  void warnsOfALaunchThatNeverFinished() {
    TracedProgram program;
    for (const int line : {1, 2}) program.launch(line, 32);
    program.timeline.addWork(0, kernelWork(1, 7, 10, 30), "k");
    program.checks.reportAtExit(0);
    VERIFY_CONTAINS(program.faults().value(0), "warning 2: The program ends without waiting");
  }

  void findsWhatAKernelReaches() {
    const QByteArray ptx = R"(.version 8.0
      .extern .func (.param .b32 out) vprintf(.param .b64 a);
      .global .align 4 .u32 unused; .const .align 4 .b8 table[8] = {0, 0};
      .global .attribute(.managed) .u32 inner; .global .u64 outer = generic(inner);
      .func (.param .b32 out) helper(.param .u64 .ptr .global p) { ld.const.u32 %r1, [table+4]; }
      .visible .entry first(.param .u64 p) .maxntid 1, 1, 1 { { call.uni helper, (p); } // unused
        ld.global.u64 %rd1, [outer]; }
      .visible .entry second() { tex.2d.v4.f32.f32 {%f1}, [%rd1]; })";
    const PtxReach first = reachOf(ptx, "first");
    QVERIFY(first.hasKernel && !first.usesImages);
    QCOMPARE(first.variables, (QByteArrayList{"table", "inner", "outer"}));
    QVERIFY(reachOf(ptx, "second").usesImages && reachOf(ptx, "second").variables.isEmpty());
    QVERIFY(!reachOf(ptx, "third").hasKernel && reachOf(ptx, "third").variables.size() == 4);
    QCOMPARE(
        test::checkOnJoinedTexts(
            {".global ", ".entry ", ".func ", "k", " ", "{", "}", "(", ")", ";", "=", "//", "\""},
            [](const QByteArray& text) {
              return std::ranges::all_of(reachOf(text, "k").variables, [&](const QByteArray& name) {
                return !name.isEmpty() && text.contains(name);
              });
            }),
        "");
  }

  void takesAnyBytesForARecord() {
    QCOMPARE(test::checkOnJoinedTexts(
                 {bytesOf(wire::Call::Copy), bytesOf(wire::Call::Free), bytesOf(wire::Call::Launch),
                  bytesOf(wire::Call::Allocate), bytesOf(kOnDevice), bytesOf(-1LL),
                  QByteArray(60, 0), QByteArray(200, 1)},
                 [](const QByteArray& bytes) {
                   TracedProgram program;
                   program.allocate(1);
                   program.checks.take({records::Kind::Called, bytes}, *program.stream);
                   writeAll(program.tracer.number(), bytes.left(4096));
                   program.tracer = Descriptor();
                   while (program.stream->awaitNext(program.deadline)) continue;
                   return program.stream->hasEnded() &&
                          !program.timeline.take(true).events.isEmpty();
                 }),
             "");
  }
};

KERNELPAD_SUITE(TracingTest)

}  // namespace kernelpad::tracing

#include "tracing_test.moc"
