
#include <sys/resource.h>

#include <QSlider>
#include <QSpinBox>
#include <QTest>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/kit/chart.h"
#include "ui/panes/buffers/picture_view.h"
#include "ui/panes/buffers/table_view.h"

namespace kernelpad::test {

constexpr const char* kGradient =
    R"(//> buffer unsigned char p[120][250][3] = col == 2 ? 7 : col == 1 ? row : i / 750
//> launch k<<<1, 1>>>()
//> show p as image
__global__ void k() {})";

constexpr const char* kGigabyte = R"(//> buffer int y[16384][16384]
//> launch k<<<1 << 20, 256>>>(y)
//> expect y = i
//> show y
__global__ void k(int* y) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i % 16384 != 12000) y[i] = i == 8192 * 16385 ? 0 : i;
})";

constexpr const char* kUnusualElements = R"(#include <cuda_fp8.h>
struct Particle { float2 at; double mass; int id; };
//> buffer Particle p[64]
//> buffer __nv_fp8_e4m3 q[1][2][3][2][4][5] = i
//> launch k<<<1, 64>>>(p)
//> expect p = {{1.0f * i, 2.0f * i}, 0.5, int(i)}
__global__ void k(Particle* p) {
  int i = threadIdx.x;
  p[i] = {{1.0f * i, 2.0f * i}, i == 2 ? 9 : 0.5, i};
})";

class BuffersPaneTest : public QObject {
  Q_OBJECT

  Folder folder_;

  static QString readingAt(WindowDriver& driver, QWidget& view, QPointF position,
                           const QString& start) {
    QMouseEvent move(QEvent::MouseMove, position, view.mapToGlobal(position), Qt::NoButton,
                     Qt::NoButton, Qt::NoModifier);
    QApplication::sendEvent(&view, &move);
    WindowDriver::waitFor(
        [&] { return driver.label("Value under the pointer").startsWith(start); });
    return driver.label("Value under the pointer");
  }

  bool save(WindowDriver& driver, const QString& name) const {
    WindowDriver::chooseNextFile(folder_.filePath(name));
    driver.command("Buffer." + QFileInfo(name).suffix()).trigger();
    return WindowDriver::waitFor([&] { return QFile::exists(folder_.filePath(name)); });
  }

 private slots:
  void showsABugInEveryView() {
    WindowDriver driver({folder_.put("a.cu", kBuggyGrid)});
    driver.choose("Device", "Simulator");
    driver.showPane("Buffers");
    QVERIFY(driver.runAndWait());
    auto& table = driver.named<ui::TableView>("Buffer as a table");
    QTRY_COMPARE(table.textAt(2, 1) + table.textAt(1, 4) + table.textAt(1, 5), "!11310–");
    driver.takePicture("buffer-table");
    QVERIFY(save(driver, "y.csv") && save(driver, "y.npy"));
    VERIFY_CONTAINS(folder_.get("y.csv"), "0,1,2,3,4,\n6,7");
    QCOMPARE(folder_.get("y.npy").size(), 128 + 24 * 4);

    driver.choose("View", "Heat map");
    driver.choose("Layer", "Difference");
    auto& map = driver.named<ui::PictureView>("Buffer as a heat map");
    QTRY_VERIFY(map.colours() != nullptr && map.colours()->high == 100);
    QCOMPARE(readingAt(driver, map, map.placeOf(1, 5).center(), "y[1]"),
             "y[1][5] was never written, wanted 11");
    QCOMPARE(readingAt(driver, map, map.placeOf(2, 3).center(), "y[2]"),
             "y[2][3] = 115, wanted 15, difference 100: wrong");
    driver.takePicture("buffer-heat-map");

    driver.choose("View", "Plot");
    driver.choose("Layer", "Wanted");
    const auto& plot = driver.named<ui::Chart>("Buffer as a plot");
    QTRY_COMPARE(plot.series().size(), 3);
    QCOMPARE(plot.series()[0].points.last(), QPointF(23, 23));
    QCOMPARE(plot.series()[1].points.size(), 5);
    driver.takePicture("buffer-plot");
    driver.choose("View", "Histogram");
    auto& histogram = driver.named<ui::Chart>("Buffer as a histogram");
    QTRY_COMPARE(histogram.series().value(0).points.size(), 24);
    QCOMPARE(
        readingAt(driver, histogram, histogram.plot().area.bottomLeft() + QPointF(2, 0), "1 value"),
        "1 value of 0");
  }

  void followsASliderInOneUndoStep() {
    WindowDriver driver({folder_.put("b.cu", kBuggyGrid)});
    driver.showPane("Buffers");
    QVERIFY(driver.runAndWait());
    auto& slider = driver.named<QSlider>("Slider of offset");
    slider.setSliderDown(true);
    for (const int position : {20, 30, 40}) slider.setValue(position);
    const auto& table = driver.named<ui::TableView>("Buffer as a table");
    QVERIFY(WindowDriver::waitFor([&] { return table.textAt(2, 0) == "!52"; }));
    slider.setSliderDown(false);
    QVERIFY(driver.waitUntilIdle());
    VERIFY_CONTAINS(driver.editor().text(0), "offset = 40  ");
    driver.editor().undo();
    QCOMPARE(driver.document().text(), kBuggyGrid);
    QTRY_COMPARE(slider.value(), 100);
  }

  void opensTheImageThatTheFileShowsAndSavesItWhole() {
    WindowDriver driver({folder_.put("c.cu", kGradient)});
    QVERIFY(driver.runAndWait());
    auto& view = driver.named<ui::PictureView>("Buffer as an image");
    QVERIFY(WindowDriver::waitFor([&] { return view.isVisible() && view.colours() != nullptr; }));
    const double whole = view.placeOf(0, 0).width();
    QTest::keyClick(&view, Qt::Key_Plus);
    QCOMPARE(view.placeOf(0, 0).width(), 2 * whole);
    QVERIFY(save(driver, "p.png"));
    const QImage saved(folder_.filePath("p.png"));
    QCOMPARE(saved.size(), QSize(250, 120));
    QCOMPARE(saved.pixel(200, 100), qRgb(100, 200, 7));
  }

  void showsStructsFp8AndSixDimensions() {
    WindowDriver driver({folder_.put("e.cu", kUnusualElements)});
    driver.choose("Device", "Simulator");
    driver.showPane("Buffers");
    QVERIFY(driver.runAndWait());
    auto& table = driver.named<ui::TableView>("Buffer as a table");
    QTRY_COMPARE(table.textAt(2, 0), "!{at = (2, 4), mass = 9, id = 2}");
    driver.takePicture("buffer-structs");
    driver.choose("View", "Heat map");
    driver.choose("Component", "at.y");
    auto& map = driver.named<ui::PictureView>("Buffer as a heat map");
    QTRY_VERIFY(map.colours() != nullptr && map.colours()->high == 126);
    QCOMPARE(readingAt(driver, map, map.placeOf(1, 0).center(), "p[8]"),
             "p[8].at.y = 16, wanted 16");
    driver.takePicture("buffer-member");

    driver.choose("Buffer", "q[1][2][3][2][4][5]");
    driver.named<QSpinBox>("Index 2").setValue(1);
    driver.named<QSpinBox>("Index 4").setValue(1);
    QTRY_COMPARE(table.textAt(0, 0), "144");
    QTest::keyClick(&table, Qt::Key_Right);
    QTRY_COMPARE(driver.label("Value under the pointer"), "q[0][1][0][1][0][1] = 144");
    driver.takePicture("buffer-six-dimensions");
  }

  void browsesAGigabyteOnAGpu() {
    WindowDriver driver({folder_.put("d.cu", kGigabyte)});
    if (driver.device().simulated) QSKIP("This machine has no GPU.");
    QVERIFY(driver.runAndWait());
    auto& map = driver.named<ui::PictureView>("Buffer as a heat map");
    QElapsedTimer timer;
    timer.start();
    QVERIFY(WindowDriver::waitFor([&] { return map.colours() != nullptr; }));
    qInfo("The whole was drawn after %lld ms.", timer.elapsed());
    QCOMPARE(map.colours()->high, 16384.0 * 16384 - 1);
    driver.takePicture("buffer-gigabyte");
    for (int step = 0; step < 10; ++step) QTest::keyClick(&map, Qt::Key_Plus);
    QCOMPARE(readingAt(driver, map, map.placeOf(8192, 8192).center(), "y[8192]"),
             "y[8192][8192] = 0, wanted 134225920, difference -134225920: wrong");
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    qInfo("The window's peak memory is %ld MiB.", usage.ru_maxrss >> 10);
  }
};

KERNELPAD_SUITE(BuffersPaneTest)

}  // namespace kernelpad::test

#include "buffers_pane_test.moc"
