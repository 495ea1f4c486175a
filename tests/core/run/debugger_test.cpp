#include <QRegularExpression>
#include <QTest>

#include "core/base/files.h"
#include "core/jobs/debug_client.h"
#include "core/jobs/simulated_rerun.h"
#include "core/report/value_text.h"
#include "core/report/warp_text.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// Each line that a test goes to ends in a comment that names it.
constexpr const char* kDebuggedKernels = R"(//> buffer int x[2][48] = -i
//> buffer int y[2][48]
//> buffer float4 v[64] = make_float4(i, 0, 0, 1)
//> variant reversal
//> launch reverse<<<1, 48>>>(x, y)
//> launch reverse<<<2, 48>>>(x, y)
//> launch again<<<2, 48>>>(y)
//> variant calls
//> launch calls<<<1, 32>>>(y)
//> variant unset
//> launch unset<<<1, 40>>>(x, y)
//> variant grid
//> launch grid<<<dim3(2, 2), dim3(8, 8)>>>(v)
//> variant merged
//> launch merged<<<1, 32>>>(v, y)
//> variant overrun
//> launch faulty<0><<<2, 64>>>(x)
//> variant race
//> launch faulty<1><<<2, 64>>>(x)
//> variant deadlock
//> launch faulty<2><<<2, 64>>>(x)
//> variant unwritten
//> launch faulty<3><<<2, 64>>>(x)
//> variant globalRace
//> launch faulty<4><<<2, 64>>>(x)
//> variant localOverrun
//> launch faulty<5><<<2, 64>>>(x)
#include "twice.cuh"
__global__ void reverse(const int* x, int* y) {
  __shared__ int s[48];
  int t = threadIdx.x, i = blockIdx.x * 48 + t;  // first
  int value = x[i];  // load
  s[t] = value;  // share
  __syncthreads();  // barrier
  int last = s[47];  // broadcast
  y[i] = last;  // store
}
__global__ void again(int* y) {
  int i = blockIdx.x * 48 + threadIdx.x;
  if (i == 5) y[i] += 1;  // again
}
__device__ __forceinline__ int plusOne(int v) {
  int w = twice(v);  // inner
  return w + 1;  // leave
}
__global__ void calls(int* y) {
  int t = threadIdx.x;  // start
  int dead = t * 3;  // dead
  int r = plusOne(t) + 1;  // call
  for (int k = 0; k < 2; ++k) r += k;  // loop
  y[t] = r;  // end
}
enum Mode { Off, On };
__global__ void unset(const int* x, int* y) {
  int t = threadIdx.x, some, pair[2];
  if (t == 33) return;
  if (t % 2) some = t;
  int derived = some * 2;
  pair[1] = t;
  const int* p = x + 2 * t;
  int* q = &pair[1];
  Mode mode = On;
  for (int k = 0; k < 2; ++k) {
    int fresh;
    int t = k;
    fresh = t;  // fresh
  }
  if (t > 35) {
    int own = t;
    y[t] = own;  // branch
  }
}
__global__ void grid(float4* v) {
  __shared__ float tile[8][8];
  int row = blockIdx.y * 8 + threadIdx.y, col = blockIdx.x * 8 + threadIdx.x;
  tile[threadIdx.y][threadIdx.x] = row * 100 + col;  // tile
  __syncthreads();
  float across = tile[threadIdx.x][threadIdx.y];  // across
  if (across < 0) v[0].x = across;  // used
}
__global__ void merged(const float4* __restrict__ v, int* __restrict__ y) {
  __shared__ int odd[3], wide[32][32];
  int t = threadIdx.x;
  odd[t % 3] = 1;
  float sum = v[t].x + v[t].y + v[t].z + v[t].w;  // merged
  wide[t][0] = sum;  // conflict
  __syncthreads();
  y[t] = wide[t / 2][0] + odd[0];
  y[t + 32] = v[t].x;  // kept
}
template <int kind>
__global__ void faulty(int* x) {
  __shared__ int s[65];
  int i = blockIdx.x * 64 + threadIdx.x, local[2] = {};
  s[threadIdx.x] = i;  // racer
  if (kind == 0) x[i] = 1;  // overrun
  if (kind == 1 && i == 100) x[0] = s[3];  // race
  if (kind == 2) { if (i == 70) __syncwarp(3 << 6); else __syncthreads(); }  // deadlock
  int got = kind == 3 && i == 101 ? s[64] : 0;  // unwritten
  if (kind == 3 && i > 95) x[i - 96] = got;
  if (kind == 4 && i % 70 == 1) x[7] = i;  // globalRace
  if (kind == 5) local[i / 40] = 1;  // localOverrun
}
)";

class DebuggerTest : public QObject {
  Q_OBJECT

  using Kind = DebugMove::Kind;

  test::Lab lab_{"sim"};
  test::Folder folder_;
  DebugClient client_;
  /// By the files' paths.
  QHash<QString, RunResult> runs_;
  QString path_;
  DebugQuery query_;
  DebugView view_;

  Result<RunResult> rerun(const QString& name, const QString& text,
                          const RunSettings& settings = {}) {
    CompileRequest source{name, text};
    source.goal = CompileGoal::Program;
    return await<Result<RunResult>>([&](const auto& done) {
      rerunInSimulator(lab_.compiler, lab_.devices, source, settings, [] { return true; }, done);
    });
  }

  /// Gives why it could not, or nothing.
  QString open(const QString& variant, const QString& name = "a.cu",
               const QByteArray& text = kDebuggedKernels, const RunSettings& settings = {}) {
    folder_.put("twice.cuh",
                "__device__ inline int twice(int n) {\n  __shared__ int own[32];\n  return own[n] "
                "= 2 * n;\n}\n");
    path_ = folder_.put(name, text);
    if (!runs_.contains(path_)) {
      const Result<RunResult> run = rerun(path_, text, settings);
      if (!run) return run.error().message;
      runs_[path_] = *run;
    }
    const auto opened =
        await<Result<void>>([&](const auto& done) { client_.open(runs_[path_], variant, done); });
    if (!opened) return opened.error().message;
    query_ = {};
    const QString why = client_.whyNoVariables();
    return why + go({});
  }

  /// Gives why it led nowhere, or nothing.
  QString go(const DebugMove& move) {
    query_.move = move;
    const auto answer =
        await<Result<DebugView>>([&](const auto& done) { client_.ask(query_, done); });
    if (!answer) return answer.error().message;
    view_ = *answer;
    query_.place = view_.place;
    return {};
  }

  static int lineOf(const QString& mark) {
    return static_cast<int>(
               QString(kDebuggedKernels).section("// " + mark + '\n', 0, 0).count('\n')) +
           1;
  }
  QString goTo(const QString& mark) {
    return go({.kind = Kind::ToLine, .line = {path_, lineOf(mark)}});
  }
  QString findOrigin(const QString& expression) {
    const QString why = go({.kind = Kind::ToOrigin, .expression = expression});
    return why + view_.remark;
  }

  ShownValue shown(const QString& expression, bool watched = false) const {
    for (const ShownValue& value : view_.values)
      if (value.expression == expression && (value.kind == ShownValue::Kind::Watch) == watched)
        return value;
    return {.error = "not listed"};
  }

  QString valueOf(const QString& expression, int lane, bool watched = false) const {
    const ShownValue value = shown(expression, watched);
    return value.error.isEmpty() ? phrases::value(value.states[lane], value.texts[lane])
                                 : value.error;
  }

  QList<int> linesOf(Kind kind, bool backward = false) {
    QList<int> lines;
    while (go({kind, backward}).isEmpty()) lines << view_.step.line;
    return lines;
  }

  static QByteArray dataFile(const QString& name) {
    return readFile(":/data/debugger/" + name, 1 << 20).value();
  }

  /// By block and thread: each line that it comes to, with an expression and its value there.
  using Sightings = QMap<std::pair<qint64, qint64>, QList<std::tuple<int, QString, QString>>>;

  void noteSightings(const QStringList& expressions, Sightings& all) const {
    for (int lane = 0; lane < kLanesInWarp; ++lane) {
      for (const QString& expression :
           (view_.step.active >> lane & 1U) != 0 ? expressions : QStringList()) {
        // A plain variable must be among those that are listed unasked.
        const bool isName = !expression.contains(QRegularExpression(R"(\W)")) &&
                            expression != "side" && !view_.frames[0].function.contains("Counted");
        const bool isCapture = isName && shown("this->" + expression).error.isEmpty();
        all[{view_.place.block, view_.place.warp * kLanesInWarp + lane}].append(
            {view_.step.line, expression,
             valueOf(isCapture ? "this->" + expression : expression, lane, !isName)});
      }
    }
  }

  void compareWithPrintf(const QString& file, const QString& variant) {
    const QByteArray text = dataFile(file);
    QCOMPARE(open(variant, file, text), "");
    const VariantResult result = runs_[path_].variant(variant);
    QVERIFY2(result.ranToItsEnd() && !result.output.isEmpty(), qPrintable(test::describe(result)));
    Sightings printed;
    QMap<int, QStringList> expressions;
    for (const QString& line : result.output.split('\n', Qt::SkipEmptyParts)) {
      const QStringList fields = line.split('|');
      printed[{fields[0].toLongLong(), fields[1].toLongLong()}].append(
          {fields[2].toInt(), fields[3], fields[4]});
      if (!expressions[fields[2].toInt()].contains(fields[3]))
        expressions[fields[2].toInt()] << fields[3];
    }
    DebugMove next{Kind::ToBreakpoint};
    for (const auto& [line, own] : expressions.asKeyValueRange()) {
      next.breakpoints.append(Breakpoint{{path_, line}});
      query_.watches += own;
    }
    query_.watches.removeDuplicates();
    Sightings seen;
    while (go(next).isEmpty()) noteSightings(expressions[view_.step.line], seen);
    QCOMPARE(seen.keys(), printed.keys());
    for (const auto& [thread, wanted] : printed.asKeyValueRange()) {
      for (qsizetype at = 0; at < std::max(wanted.size(), seen[thread].size()); ++at) {
        const auto [line, expression, value] = wanted.value(at);
        auto [ownLine, ownExpression, own] = seen[thread].value(at);
        bool isNumber = false;
        const double number = own.replace("true", "1").replace("false", "0").toDouble(&isNumber);
        // A float is shown with the fewest digits that tell it from other floats.
        const bool equal = isNumber && (number == value.toDouble() ||
                                        static_cast<float>(number) == value.toDouble());
        QVERIFY2(
            line == ownLine && expression == ownExpression && equal,
            qPrintable(
                QString("Thread %1 printed %2 = %3 on line %4, but %5 = %6 was shown on line %7.")
                    .arg(thread.second)
                    .arg(expression, value)
                    .arg(line)
                    .arg(ownExpression, own)
                    .arg(ownLine)));
      }
    }
  }

 private slots:
  void runsAGpusFileAgainAtTheSimulatorsSize() {
    const QString lines = "//> buffer int y[simulated ? 4 : 64] = 0\n//> launch k<<<1, 1>>>(y)\n";
    const RunResult run = rerun("a.cu", lines + "__global__ void k(int* y) { *y = 1; }").value();
    QVERIFY(run.device.simulated && !run.request.secondPass);
    QCOMPARE(run.buffers.value(0).dimensions, QList<qint64>{4});
    VERIFY_CONTAINS(rerun("a.cu", lines + "nonsense").error().message,
                    "It does not compile for the simulator.");
  }

  void showsWhatPrintfPrints_data() {
    QTest::addColumn<QString>("file");
    for (const QString file : {"plain.cu", "awkward.cu", "libraries.cu"}) {
      for (const auto& match :
           QRegularExpression(R"(//> variant (\w+))").globalMatch(dataFile(file)))
        QTest::newRow(qPrintable(match.captured(1))) << file;
    }
  }

  void showsWhatPrintfPrints() {
    QFETCH(QString, file);
    compareWithPrintf(file, QTest::currentDataTag());
  }

  void stepsInTheSourcesOrderBothWays() {
    QCOMPARE(open("calls"), "");
    const int call = lineOf("call");
    QCOMPARE(view_.step.line, lineOf("start"));
    QCOMPARE(linesOf(Kind::Over),
             (QList{call - 1, call, call + 1, call + 1, call + 1, call + 2, call + 3}));
    QCOMPARE(valueOf("dead", 5), "15");
    QCOMPARE(linesOf(Kind::Over, true),
             (QList{call + 2, call + 1, call + 1, call + 1, call, call - 1, call - 2}));
    const int inner = lineOf("inner");
    QList<int> all = linesOf(Kind::Into);
    QCOMPARE(all.first(7), (QList{call - 1, call, inner, 3, inner, inner + 1, call}));
    all.prepend(call - 2);
    all.removeLast();
    std::ranges::reverse(all);
    QCOMPARE(linesOf(Kind::Into, true), all);
  }

  void goesBackToALineThatIsPast() {
    QCOMPARE(open("calls"), "");
    QCOMPARE(goTo("inner"), "");
    QCOMPARE(goTo("call"), "");
    QCOMPARE(go({.kind = Kind::Over}), "");
    QCOMPARE(goTo("call"), "");
    QCOMPARE(view_.frames[0].at.line, lineOf("call"));
    VERIFY_CONTAINS(view_.remark, "first visit");
  }

  void showsEachCallOfTheStack() {
    QCOMPARE(open("calls"), "");
    QCOMPARE(go({.kind = Kind::ToLine, .line = {folder_.filePath("twice.cuh"), 3}}), "");
    QStringList calls;
    for (const CallFrame& frame : view_.frames)
      calls << frame.function + ':' + QString::number(frame.at.line);
    QCOMPARE(calls.join(' '),
             QString("twice:3 plusOne:%1 calls:%2").arg(lineOf("inner")).arg(lineOf("call")));
    QCOMPARE(valueOf("n", 4) + shown("own").type + valueOf("t", 4), "4int[32]not listed");
    query_.frame = 2;
    QCOMPARE(go({}), "");
    QCOMPARE(valueOf("t", 4) + valueOf("n", 4), "4not listed");
    QCOMPARE(go({Kind::Out}), "");
    QVERIFY(view_.step.line == lineOf("inner") && view_.step.resumed && view_.frame == 0);
    QCOMPARE(go({Kind::Out, true}), "");
    QVERIFY(view_.step.line == lineOf("call") && !view_.step.resumed);
    VERIFY_CONTAINS(go({Kind::Out}), "no call to step out of");
  }

  void saysWhereThereIsNoValue() {
    QCOMPARE(open("unset"), "");
    query_.place.warp = 1;
    query_.watches = {"pair[2]", "p[100]",
                      "1 / (t@" + QString::number(lineOf("fresh") - 11) + " - 32)", "nothing"};
    query_.expanded = {"pair"};
    QCOMPARE(goTo("fresh") + goTo("fresh"), "");
    QCOMPARE(valueOf("k", 0) + valueOf("t", 0), "11");
    QCOMPARE(valueOf("fresh", 0), "not set");
    QCOMPARE(valueOf("t@" + QString::number(lineOf("fresh") - 11), 3), "35");
    QCOMPARE(valueOf("some", 2) + '|' + valueOf("some", 3), "not set|35");
    QCOMPARE(valueOf("derived", 2) + '|' + valueOf("derived", 3), "undefined|70");
    QCOMPARE(valueOf("some", 1) + '|' + valueOf("some", 8), "exited|no thread");
    QCOMPARE(valueOf("pair", 3) + valueOf("pair[0]", 3), "{?, 35}not set");
    QCOMPARE(valueOf("p", 3) + '|' + valueOf("q", 3) + '|' + valueOf("mode", 3),
             "x + 70|pair + 1|On");
    QStringList watched;
    for (const QString& watch : std::as_const(query_.watches)) watched << valueOf(watch, 0, true);
    QCOMPARE(watched.join('|'),
             "out of bounds|out of bounds|undefined|There is no variable nothing here.");
    QCOMPARE(goTo("branch"), "");
    QCOMPARE(valueOf("own", 4) + '|' + valueOf("own", 2) + '|' + valueOf("t", 2), "36|not here|34");
    QCOMPARE(phrases::valueInAllLanes(shown("own")),
             "own (int)\nLanes 0 to 1: not here, exited\nLanes 2 to 3: not here\nLanes 4 to 7: 36, "
             "37, … 39\nLanes 8 to 31: no thread");
  }

  void findsABreakpointInAnyBlock_data() {
    QTest::addColumn<quint64>("seed");
    QTest::newRow("in order") << quint64{0};
    QTest::newRow("shuffled") << quint64{5};
  }

  void findsABreakpointInAnyBlock() {
    QFETCH(quint64, seed);
    QCOMPARE(open("grid", seed == 0 ? "a.cu" : "b.cu", kDebuggedKernels, {.seed = seed}), "");
    const auto search = [&](const QString& condition, bool backward = false) {
      const QString nowhere = go({.kind = Kind::ToBreakpoint,
                                  .backward = backward,
                                  .breakpoints = {{{path_, lineOf("across")}, condition}}});
      return nowhere.isEmpty() ? view_.remark.section("holds for ", 1) : nowhere;
    };
    QCOMPARE(search("row == 13 && col % 8 == 2"), "thread (2, 5) of block (0, 1).");
    QCOMPARE(search("row == 13 && col % 8 == 2"), "thread (2, 5) of block (1, 1).");
    QVERIFY(view_.array && view_.array->shared && view_.array->extents == (QList<qint64>{8, 8}));
    QCOMPARE(view_.array->texts[8 * 7 + 1], "1509");
    QVERIFY(view_.array->touched.size() == 32 && view_.array->touched.contains(8 * 2 + 5));
    VERIFY_CONTAINS(search("row == 13 && col % 8 == 2"), "No thread stops at a breakpoint after");
    QCOMPARE(search("tile[0][0] < 800 && threadIdx.y == 0", true),
             "thread (0, 0) of block (1, 0), and for 7 more lanes of its warp.");
    QCOMPARE(search("rwo == 1"),
             QString("The condition on line %1 cannot be tested. There is no variable rwo here.")
                 .arg(lineOf("across")));
  }

  void findsWhereValuesWereSet() {
    QCOMPARE(open("reversal"), "");
    QCOMPARE(
        go({.kind = Kind::ToBreakpoint, .breakpoints = {{{path_, lineOf("store")}, "i == 50"}}}),
        "");
    const DebugPlace store = view_.place;
    QVERIFY(store.launch == 1 && store.block == 1 && store.lane == 2);
    const auto set = [](const char* what, const char* who, const char* mark) {
      return QString("%1 by thread %2, on line %3.").arg(what, who).arg(lineOf(mark));
    };
    QCOMPARE(findOrigin("last"), set("last was set to -95", "2 of block 1", "broadcast"));
    QCOMPARE(findOrigin("s[47]"), set("s[47] was set to -95", "47 of block 1", "share"));
    QCOMPARE(findOrigin("value"), set("value was set to -95", "47 of block 1", "load"));
    view_.remark.clear();
    VERIFY_CONTAINS(findOrigin("x[i]"), "from the host");
    VERIFY_CONTAINS(findOrigin("y"), "an argument of the launch");
    VERIFY_CONTAINS(findOrigin("y[i]"), "Nothing has set y[i] yet.");
    query_.place = {2, 0, 0, 1, 5};
    QCOMPARE(findOrigin("y[i]"), set("y[i] was set to -47", "5 of block 0", "store"));
    QCOMPARE(view_.place.launch, 1);
  }

  void findsTheLastWriter() {
    QCOMPARE(open("reversal"), "");
    QCOMPARE(go({.kind = Kind::ToWriter, .buffer = "y", .element = 48 + 40}), "");
    QCOMPARE(view_.remark, QString("y[1][40] was last written by thread 40 of block 1, on line %1.")
                               .arg(lineOf("store")));
    QVERIFY(view_.place.launch == 1 && view_.place.warp == 1 && view_.place.lane == 8);
    QCOMPARE(go({.kind = Kind::ToWriter, .buffer = "y", .element = 5}), "");
    QCOMPARE(view_.launch.kernel, "again");
    QCOMPARE(go({.kind = Kind::ToWriter, .buffer = "x"}), "No thread wrote x[0][0].");
  }

  void followsAWarpThroughSharedMemoryAndABarrier() {
    QCOMPARE(open("reversal"), "");
    const ArrayTypes types(runs_[path_].buffers, {"a.cu", kDebuggedKernels});
    query_.place = {1, 1, 1};
    QCOMPARE(goTo("share"), "");
    const WarpAccess store = view_.step.access.value();
    QCOMPARE(view_.step.active, 0xFFFFU);
    QCOMPARE(types.nameOf(store, store.lanes[2]) + '=' + types.valueOf(store, store.lanes[2]),
             "s[34]=-82");
    QCOMPARE(view_.step.sharedWritten.count('\1'), 48 * 4);
    query_.place = {1, 1, 0};
    QCOMPARE(go({Kind::ToBarrier}), "");
    QCOMPARE(phrases::narration(view_.step), "The warp waits at the barrier for 1 more warp.");
    QCOMPARE(go({Kind::ToBarrier}), "This warp comes to no further barrier.");
    QCOMPARE(goTo("broadcast"), "");
    QCOMPARE(
        phrases::cost(view_.step.access.value()),
        "Loads shared s: 1 wavefront, with no bank conflict. One word is broadcast to 32 lanes.");
  }

  void drawsTheAccessesThatWereCounted() {
    QCOMPARE(open("merged"), "");
    QCOMPARE(goTo("merged"), "");
    const QList<LineCounts> counted = runs_[path_].variant("merged").profile.value().lines;
    const Counts counts = std::ranges::find(counted, lineOf("merged"), &LineCounts::line)->counts;
    QCOMPARE(view_.accesses.size(), counts.count(Counter::GlobalLoadRequests));
    QCOMPARE(sectorsOf(view_.accesses[0]).size(), counts.count(Counter::GlobalLoadSectors));
    QVERIFY(view_.accesses[0].bytes == 16 && view_.accesses[0].lanes[3].value.size() == 16);
    QCOMPARE(goTo("conflict"), "");
    // The three words of `odd` come first, with no padding.
    QCOMPARE(banksOf(view_.step.access.value())[3].size(), 32);
    QCOMPARE(goTo("kept"), "");
    QVERIFY(view_.accesses.size() == 2 && view_.accesses[0].build == WarpAccess::Build::DebugOnly);
    QCOMPARE(view_.step.access->kind, WarpAccess::Kind::Store);
  }

  void opensEachKindOfFaultAtItsLine_data() {
    QTest::addColumn<QString>("index");
    QTest::addColumn<QString>("otherIndex");
    QTest::newRow("overrun") << "96" << "";
    QTest::newRow("race") << "100" << "67";
    QTest::newRow("deadlock") << "" << "";
    QTest::newRow("unwritten") << "101" << "";
    QTest::newRow("globalRace") << "71" << "1";
    QTest::newRow("localOverrun") << "80" << "";
  }

  void opensEachKindOfFaultAtItsLine() {
    QFETCH(QString, index);
    QFETCH(QString, otherIndex);
    const QString variant = QTest::currentDataTag();
    QCOMPARE(open(variant), "");
    // The optimiser removes the local array, so only a second pass would have this fault.
    const Fault fault = runs_[path_].variant(variant).faults.value(
        0, {.kind = Fault::Kind::OutOfBounds, .line = lineOf(variant)});
    QCOMPARE(go({.kind = Kind::ToFault, .fault = fault}), "");
    QVERIFY(view_.isFault && view_.place.block == 1);
    if (fault.instant) QCOMPARE(view_.remark, fault.message);
    QCOMPARE(view_.step.line, lineOf(variant));
    if (!index.isEmpty()) QCOMPARE(valueOf("i", view_.place.lane), index);
    QCOMPARE(view_.race.size(), otherIndex.isEmpty() ? 0 : 2);
    if (otherIndex.isEmpty()) return;
    query_.place = view_.race[0].place;
    QCOMPARE(go({}), "");
    QCOMPARE(valueOf("i", query_.place.lane), otherIndex);
    QCOMPARE(view_.step.line, lineOf(variant == "race" ? "racer" : variant));
  }

  /// Each side is a block, the value of `who`, and the comment on its line.
  void showsBothSidesOfARaceInAClusterOrWithACopy_data() {
    QTest::addColumn<QString>("earlier");
    QTest::addColumn<QString>("later");
    QTest::addColumn<QString>("shown");
    QTest::newRow("cluster") << "2 2005 sends" << "3 3005 receives" << "receives";
    QTest::newRow("unwaited") << "0 1 fills" << "0 41 peeks" << "peeks";
    QTest::newRow("early") << "0 331 peeks" << "0 1 fills" << "peeks";
    QTest::newRow("drained") << "0 1 drains" << "0 41 spoils" << "spoils";
    QTest::newRow("unfenced") << "0 41 stages" << "0 1 drains" << "drains";
    QTest::newRow("product") << "0 1301 changes" << "0 1 multiplies" << "multiplies";
    QTest::newRow("library") << "0 71 gathers" << "0 402 grabs" << "grabs";
  }

  void showsBothSidesOfARaceInAClusterOrWithACopy() {
    const QByteArray text = dataFile("async_races.cu");
    QCOMPARE(open(QTest::currentDataTag(), "async_races.cu", text), "");
    const Fault fault = runs_[path_].variant(QTest::currentDataTag()).faults.value(0);
    QCOMPARE(go({.kind = Kind::ToFault, .fault = fault}), "");
    const auto mark = [&] {
      return QString(text.split('\n')[view_.step.line - 1]).section("// ", 1);
    };
    QTEST(mark(), "shown");
    const QList<RacingStep> race = view_.race;
    QVERIFY2(race.size() == 2, qPrintable(view_.remark));
    for (const auto& [side, name] : {std::pair(race[0], "earlier"), std::pair(race[1], "later")}) {
      query_.place = side.place;
      QCOMPARE(go({}), "");
      QTEST(QString("%1 %2 %3").arg(side.place.block).arg(valueOf("who", side.place.lane), mark()),
            name);
    }
  }

  void knowsMacrosAndTemplateParameters() {
    QCOMPARE(open("default", "macros.cu", dataFile("macros.cu")), "");
    const int first = view_.step.line;
    QCOMPARE(linesOf(Kind::Over), (QList{first + 1, first + 2, first + 3, first + 4}));
    QCOMPARE(valueOf("BLOCK", 0) + '|' + valueOf("ODD", 0), "32|true");
    const QList<std::pair<QString, QString>> wanted = {
        {"TILE", "8"},
        {"AREA / 2", "32"},
        {"GIVEN + SHIFT", "2"},
        {"TX", "3"},
        {"SCALE", "0.5"},
        {"INT_MAX", "2147483647"},
        {"n", "5"},
        {"WIDTH + DEPTH", "22"},
        {"LATE", "The debugger cannot tell what LATE stands for here. Write its value."},
        {"ROWS", "The debugger cannot tell what ROWS stands for here. Write its value."},
        {"SUM",
         "The macro SUM stands for 4 + 4, with no brackets around it. Write that in its place."},
        {"STEP", "The debugger cannot tell what STEP stands for here. Write its value."},
        {"STEPS", "The debugger cannot tell what STEPS stands for here. Write its value."},
        {"SYNC", "The macro SYNC stands for nothing that the debugger can work out here."},
        {"ITSELF", "The macro ITSELF stands for nothing that the debugger can work out here."},
        {"UNUSED", "There is no variable UNUSED here."}};
    for (const auto& [watch, value] : wanted) query_.watches << watch;
    QCOMPARE(go({}), "");
    for (const auto& [watch, value] : wanted) QCOMPARE(valueOf(watch, 3, true), value);
    QCOMPARE(go({.kind = Kind::ToBreakpoint,
                 .backward = true,
                 .breakpoints = {{{path_, first + 1}, "TX == BLOCK - TILE"}}}),
             "");
    QCOMPARE(view_.place.lane, 24);
  }

  void markersTakeNoStepAndHideNone() {
    QCOMPARE(open("default", "markers.cu", R"(//> buffer int y[32]
//> launch k<<<1, 32>>>(y)
#define unused __attribute__((unused))
template <int N> __device__ int times(int v) { return v * N; }
#ifdef UNROLLED
template <int U>
#endif
__device__ void idle() {}
__global__ void k(int* y) {
  __shared__ int alone[32];
  __shared__ int s[32]; s[threadIdx.x] = 1;
  y[threadIdx.x] = alone[threadIdx.x] = times<3>(s[threadIdx.x]);
})"),
             "");
    QCOMPARE(view_.step.line, 11);
    QCOMPARE(linesOf(Kind::Into), (QList{12, 4, 12, 13}));
    QCOMPARE(go({.kind = Kind::ToLine, .line = {path_, 4}}), "");
    QCOMPARE(valueOf("N", 0), "3");
  }

  void followsTheOptimisedCodeWhereNoOtherCompiles() {
    const QString why = open("default", "c.cu",
                             "//> buffer int y[32]\n//> launch k<<<1, 32>>>(y)\n#ifdef "
                             "__CUDACC_DEBUG__\n#error no\n#endif\n"
                             "__global__ void k(int* y) {\n  y[threadIdx.x] = 1;\n}");
    VERIFY_CONTAINS(why, "which has no variables");
    QCOMPARE(view_.step.line, 7);
    QCOMPARE(phrases::narration(view_.step),
             "Stores to y: 4 sectors, 128 of 128 bytes used (100 %).");
  }

  void followsTheLaunchesOfAProgram() {
    path_ = folder_.filePath("program.cu");
    const QString text = R"(#include <cstdio>
__constant__ int factor;
__global__ void scale(int* data, int round) {
  __shared__ int copy[2][16];
  int i = blockIdx.x * 32 + threadIdx.x;
  copy[threadIdx.x / 16][i % 16] = data[i];
  data[i] = copy[threadIdx.x / 16][i % 16] * factor;
}
#define ROUNDS 3
int main() {
  int host[64], *data, first = 0;
  for (int i = 0; i < 64; ++i) host[i] = i;
  if (scanf("%d", &first) != 1) return 1;
  cudaMalloc(&data, sizeof host);
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  for (int round = 0; round < ROUNDS; ++round, ++first) {
    cudaMemcpyToSymbol(factor, &first, sizeof first);
    scale<<<2, 32>>>(data, round);
    cudaMemcpy(data + 41, host + 1, sizeof(int), cudaMemcpyHostToDevice);
  }
  cudaFree(data);
})";
    const auto opened = await<Result<void>>([&](const auto& done) {
      client_.open(ProgramOrder{{.files = {{path_, text}}, .device = lab_.device}}, "5\n", done);
    });
    if (!opened && opened.error().message.contains("which was not found"))
      QSKIP("This machine has no nvcc.");
    QVERIFY2(opened, opened ? "" : qPrintable(opened.error().message));
    query_ = {};
    QCOMPARE(go({.kind = Kind::ToBreakpoint,
                 .breakpoints = {{{path_, 7}, "round == ROUNDS - 1 && i == 40"}}}),
             "");
    QVERIFY(view_.place.launch == 2 && view_.launchCount == 3);
    QCOMPARE(valueOf("factor", 8) + '|' + valueOf("data", 8) + '|' + view_.array.value().texts[8],
             "7|data + 0|1200");
    VERIFY_CONTAINS(phrases::narration(view_.step), "in the debug build");
    view_.remark.clear();
    VERIFY_CONTAINS(findOrigin("data[41]"), "from the host");
    QCOMPARE(findOrigin("data[i]"), "data[i] was set to 1200 by thread 8 of block 1, on line 7.");
    QCOMPARE(valueOf("round", 8) + valueOf("factor", 8), "16");
  }
};

KERNELPAD_SUITE(DebuggerTest)

}  // namespace kernelpad

#include "debugger_test.moc"
