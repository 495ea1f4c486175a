#include "core/base/bytes.h"
#include "core/engine/execute/buffer_search.h"
#include "core/engine/execute/reached_buffers.h"
#include "core/engine/sim/sim_device.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

class SearchTest : public QObject {
  Q_OBJECT

  /// All that the searches say of the workspace's one buffer, after they have perturbed it.
  static QByteArrayList findings(Workspace& workspace, BufferSearch::Place place) {
    BufferSearch search(workspace, place);
    Device& device = workspace.device();
    const Buffer& buffer = workspace.buffers().front();
    const DeviceSpan live = buffer.live->span();
    bool done = workspace.reset(false).has_value();
    if (isReal(buffer.shape.element))
      done = done && search.perturb({buffer.shape.element, live.address, buffer.count, 3, 1});

    layout::Search wrong = BufferSearch::describe(buffer, layout::Test::Wrong);
    wrong.allowance = {0, 0, 1};
    const Matches matches = search.find(wrong, 3).value();
    const auto marks = device.allocate({buffer.count}).value();
    if (!done || !search.mark(wrong, marks->span().address)) return {QByteArray()};
    wrong.allowance = {1e-3, 0, 0};
    layout::Survey survey = search.survey(wrong).value();
    // Sums depend on their order in the last digits.
    const QByteArray sums = QByteArray::number(survey.rootMeanSquare, 'g', 9) +
                            QByteArray::number(survey.summary.lean, 'g', 9);
    survey.summary.squares = survey.summary.lean = 0;
    return {bytesOf(matches.count),
            bytesOf(matches.first.value(2)),
            sums,
            bytesOf(survey.summary),
            bytesOf(survey.sizes),
            device.download(live).value(),
            device.download(marks->span()).value(),
            bytesOf(search.changed(buffer).value())};
  }

  test::Lab lab_{"sim"};

 private slots:
  void kernelsAgreeWithTheHost_data() {
    QTest::addColumn<QString>("lines");
    const auto row = [](const char* type, const char* start, const char* wanted) {
      QTest::newRow(type)
          << QString("//> buffer %1 = %2\n//> expect a = %3\n").arg(type, start, wanted);
    };
    row("float a[33333]", "normal(0, 9)", "i % 999 == 998 ? NAN : i % 7 ? a[i] : 0");
    row("double a[777]", "1e200 * normal(0, 9)", "a[i]");
    row("half a[777]", "normal(0, 1e-4)", "a[i]");
    row("float3 a[777]", "make_float3(i, 0, -i)", "a[i]");
    row("signed char a[777]", "i", "i % 9 ? i : -i");
  }

  /// A GPU's searches, run in the simulator.
  void kernelsAgreeWithTheHost() {
    QFETCH(QString, lines);
    if (lines.contains("half")) lines += "#include <cuda_fp16.h>\n";
    const Program program =
        lab_.compile(lines + "//> launch k<<<1, 1>>>()\n__global__ void k() {}").program.value();
    const std::unique_ptr<Device> device = makeSimulator(1);
    const Pacing pacing{.limitSeconds = 600};
    Workspace workspace(*device, program, pacing, 0);
    QVERIFY(workspace.prepare({}).has_value());
    const QByteArrayList onHost = findings(workspace, BufferSearch::Place::Host);
    QVERIFY(fromBytes<qint64>(onHost.first()) > 3);
    QCOMPARE(findings(workspace, BufferSearch::Place::Device), onHost);
  }

  void aWorkloadReachesWhatItsTypedArgumentsLeadTo() {
    const Program program = lab_.compile(R"(
      //> buffer float far[4]
      //> buffer float* inner[3] = i == 2 ? const_cast<float*>(far) + 4 : nullptr
      //> buffer float apart[4]
      //> buffer size_t outer[40000] = i == 39999 ? reinterpret_cast<size_t>(inner) : i
      //> buffer float held[4]
      //> buffer float numbered[4]
      //> buffer float direct[4]
      //> launch none<<<1, 1>>>()
      //> launch k<<<1, 1>>>(outer, {1, held}, size_t(numbered), direct, 1, 2, 3)
      struct View { int n; float* data; };
      __global__ void none() {}
      __global__ void k(size_t*, View, size_t, const float* __restrict__, float, double, char) {})")
                                .program.value();
    const std::unique_ptr<Device> device = makeSimulator(1);
    const Pacing pacing{.limitSeconds = 600};
    Workspace workspace(*device, program, pacing, 0);
    QVERIFY(workspace.prepare({}).has_value());
    const QList<Launch> launches = workspace.workloadOf(0).launches();
    QVERIFY(launches.at(0).arguments.isEmpty());
    QByteArray types;
    for (const Argument& argument : launches.at(1).arguments)
      types += static_cast<char>(argument.type);
    QCOMPARE(types, "psiprri");
    for (const auto place : {BufferSearch::Place::Host, BufferSearch::Place::Device}) {
      BufferSearch search(workspace, place);
      QCOMPARE(reachedBuffers(workspace, search, workspace.workloadOf(0)).value(),
               (QSet<qsizetype>{0, 1, 3, 4, 5, 6}));
    }
  }

  void readsEveryHalf() {
    for (quint32 bits = 0; bits <= 0xFFFF; ++bits) {
      const double value = layout::valueOf(bits, {layout::Scalar::Float, 2, 1, 2});
      const float wanted = std::bit_cast<qfloat16>(static_cast<quint16>(bits));
      QVERIFY(value == wanted || (std::isnan(value) && std::isnan(wanted)));
    }
  }
};

KERNELPAD_SUITE(SearchTest)

}  // namespace kernelpad

#include "search_test.moc"
