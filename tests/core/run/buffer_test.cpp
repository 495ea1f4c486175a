#include <QTest>

#include <cmath>

#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

class BufferTest : public QObject {
  Q_OBJECT

  using Form = BufferQuery::Form;

  test::Lab lab_{"sim"};
  RunResult run_;

  BufferAnswer ask(const BufferQuery& query, const RunResult* run = nullptr) {
    const auto answer = await<Result<BufferAnswer>>([&](const auto& done) {
      lab_.devices.examine(BufferPurpose::View, run != nullptr ? *run : run_, query, done);
    });
    return answer ? *answer : BufferAnswer{.got = {answer.error().message}};
  }

  static QList<double> valuesOf(const BufferAnswer& answer) {
    return {answer.values().begin(), answer.values().end()};
  }

 private slots:
  void initTestCase() {
    run_ = lab_.run(test::kBuggyGrid);
    QCOMPARE(run_.buffers.value(0).dimensions, (QList<qint64>{4, 6}));
  }

  void givesTextsWithMarks() {
    const BufferAnswer answer = ask({.variant = "buggy", .buffer = "y", .region = {9, 6, 2, 3}});
    QCOMPARE(answer.got, (QStringList{"9", "10", "", "115", "116", ""}));
    QCOMPARE(answer.wanted, (QStringList{"9", "10", "11", "15", "16", "17"}));
    QCOMPARE(answer.difference, (QStringList{"0", "0", "", "100", "100", ""}));
    QCOMPARE(answer.marks.toHex(), "000001020201");
  }

  void reducesWithoutTheUnwritten() {
    BufferQuery query{.variant = "buggy",
                      .buffer = "y",
                      .form = Form::Means,
                      .region = {0, 6, 4, 6},
                      .cellRows = 2,
                      .cellColumns = 2};
    const BufferAnswer means = ask(query);
    QCOMPARE(valuesOf(means), (QList<double>{4, 6.5, 66, 68.5}));
    QCOMPARE(means.marks.toHex(), "00010203");
    query.form = Form::Extremes;
    query.layer = Layer::Difference;
    QCOMPARE(valuesOf(ask(query)), (QList<double>{0, 0, 0, 0, 0, 100, 0, 100}));
  }

  void binsWholeNumbersEvenly() {
    const BufferAnswer answer = ask({.variant = "good",
                                     .buffer = "y",
                                     .form = Form::Histogram,
                                     .region = {0, 24, 1, 24},
                                     .cellColumns = 5});
    QCOMPARE(valuesOf(answer), (QList<double>{5, 5, 5, 5, 4}));
    QCOMPARE(answer.low, -0.5);
    QCOMPARE(
        ask({.variant = "buggy", .buffer = "y", .form = Form::Histogram, .region = {0, 24, 1, 24}})
            .leftOut,
        4);
  }

  void runsAgainInANewWorker() {
    lab_.devices.stop();
    QCOMPARE(ask({.variant = "buggy", .buffer = "y", .form = Form::Csv, .region = {.stride = 6}})
                 .bytes.split('\n')[2],
             "112,113,114,115,116,");
    VERIFY_CONTAINS(ask({.variant = "good", .buffer = "z"}).got.first(), "no buffer named z");
    VERIFY_CONTAINS(ask({.variant = "good", .buffer = "y", .region = {-1}}).got.first(),
                    "no such part");
  }

  void readsAcrossPieces() {
    const RunResult run = lab_.run(
        "//> buffer double2 v[300][500] = {double(row), double(col)}\n//> launch k<<<1, "
        "1>>>()\n__global__ void k() {}");
    BufferQuery query{.variant = "default",
                      .buffer = "v",
                      .form = Form::Means,
                      .region = {100, 500, 300, 400},
                      .cellRows = 2};
    QCOMPARE(valuesOf(ask(query, &run)), (QList<double>{74.5, 299.5, 224.5, 299.5}));
    query.channel = 1;
    query.form = Form::Extremes;
    QCOMPARE(valuesOf(ask(query, &run)), (QList<double>{100, 499, 100, 499}));
  }

  void tellsLargeIntegersApart() {
    const RunResult run = lab_.run(
        "//> buffer unsigned long long x[1] = ~0ull\n//> launch k<<<1, 1>>>()\n//> expect x = "
        "~2ull\n__global__ void k() {}");
    QCOMPARE(ask({"default", "x"}, &run).difference, QStringList{"2"});
  }
};

KERNELPAD_SUITE(BufferTest)

}  // namespace kernelpad

#include "buffer_test.moc"
