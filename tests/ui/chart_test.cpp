#include "ui/kit/chart.h"

#include <QDateTime>
#include <QPaintEngine>
#include <QRandomGenerator>
#include <QSignalSpy>

#include <cmath>

#include "tests/support/lab.h"
#include "tests/support/suite.h"
#include "ui/kit/pictures.h"
#include "ui/pages/monitor/timeline.h"
#include "ui/panes/result/histogram.h"
#include "ui/views/occupancy_curves.h"

namespace kernelpad::test {

/// Notes each text that a widget paints, and where.
class TextRecorder : public QImage, private QPaintEngine {
 public:
  explicit TextRecorder(QWidget& widget)
      : QImage(widget.size(), Format_RGB32), QPaintEngine(AllFeatures) {
    QPainter painter(this);
    widget.render(&painter, {}, {}, QWidget::DrawChildren);
  }

  QStringList texts;
  QList<QRectF> boxes;

 private:
  QPaintEngine* paintEngine() const override { return const_cast<TextRecorder*>(this); }
  bool begin(QPaintDevice* /*device*/) override { return true; }
  bool end() override { return true; }
  Type type() const override { return User; }
  void updateState(const QPaintEngineState& /*state*/) override {}
  void drawPixmap(const QRectF& /*to*/, const QPixmap& /*pixmap*/,
                  const QRectF& /*from*/) override {}
  void drawPath(const QPainterPath& /*path*/) override {}
  void drawPolygon(const QPointF* /*points*/, int /*count*/, PolygonDrawMode /*mode*/) override {}
  void drawTextItem(const QPointF& place, const QTextItem& item) override {
    texts.append(item.text());
    boxes.append({place.x(), place.y() - item.ascent(), item.width(), item.ascent()});
  }
};

/// The chart with inputs that are meant to break it, and the views that are made of it.
class ChartTest : public QObject {
  Q_OBJECT

  using Kind = ui::ChartAxis::Kind;
  using Style = ui::Series::Style;
  static constexpr double kMost = std::numeric_limits<double>::max();

  static ui::Series seriesOf(Style style, const QList<double>& values) {
    ui::Series series{.style = style};
    for (const double value : values)
      series.points.append({static_cast<double>(series.points.size()), value});
    return series;
  }

  static QStringList textsOf(ui::Chart& chart) { return TextRecorder(chart).texts; }

  /// The first text that leaves the chart or covers another.
  static QString crampedText(ui::Chart& chart) {
    const TextRecorder painted(chart);
    for (qsizetype at = 0; at < painted.boxes.size(); ++at) {
      const QRectF box = painted.boxes[at].adjusted(1, 1, -1, -1);
      const auto covers = [&](const QRectF& other) { return other.intersects(box); };
      if (!QRectF(chart.rect()).contains(box) ||
          std::ranges::any_of(painted.boxes.first(at), covers))
        return painted.texts[at];
    }
    return {};
  }

  /// Whether the first series' blue is within two pixels of a point.
  static bool hasInkAt(ui::Chart& chart, QPointF point) {
    const QImage image = chart.grab().toImage();
    const QPoint centre = (chart.plot().placeOf(point) * image.devicePixelRatio()).toPoint();
    for (int at = 0; at < 25; ++at) {
      const QRgb pixel = image.pixel(centre + QPoint(at % 5 - 2, at / 5 - 2));
      if (qBlue(pixel) - qRed(pixel) > 60) return true;
    }
    return false;
  }

  static void moveTo(QWidget& chart, QPointF place, Qt::MouseButtons buttons = {}) {
    QMouseEvent move(QEvent::MouseMove, place, place, Qt::NoButton, buttons, {});
    QCoreApplication::sendEvent(&chart, &move);
  }

  static bool takesWheel(QWidget& chart, Qt::KeyboardModifiers modifiers) {
    const QPointF place = chart.rect().center();
    QWheelEvent wheel(place, place, {}, {0, 120}, {}, modifiers, Qt::NoScrollPhase, false);
    QCoreApplication::sendEvent(&chart, &wheel);
    return wheel.isAccepted();
  }

  QByteArray svgOf(ui::Chart& chart) const {
    return ui::writePicture(chart, folder_.filePath("a.svg")) ? folder_.get("a.svg") : QByteArray();
  }

  Folder folder_;
  std::unique_ptr<ui::Chart> chart_;

 private slots:
  void init() {
    ui::Theme::instance().choose(ui::Theme::Choice::Light);
    chart_ = std::make_unique<ui::Chart>("Chart");
    chart_->resize(400, 240);
  }

  void cleanup() { chart_.reset(); }

  void inventsNoNumbersForNoPoints() {
    chart_->presentLanes({}, {});
    QCOMPARE(textsOf(*chart_), QStringList());
    chart_->present({}, {"Time"}, {});
    QCOMPARE(textsOf(*chart_), QStringList({"Time", "Nothing to plot"}));
    chart_->present({.format = [](double /*tick*/) { return QString(); }}, {"Time"},
                    {seriesOf(Style::Line, {qQNaN(), qInf(), -qInf()})});
    QCOMPARE(textsOf(*chart_), QStringList({"Time", "Nothing to plot"}));
  }

  void showsEveryFiniteValueAgainstTrueTicks_data() {
    QTest::addColumn<QList<double>>("values");
    QTest::addColumn<bool>("logarithmic");
    const auto add = [](const char* name, const QList<double>& values, bool logarithmic = false) {
      QTest::newRow(name) << values << logarithmic;
    };
    add("one point", {7});
    add("zeros", {0, 0, 0});
    add("not finite", {1, qInf(), 2, -qInf(), 3, qQNaN()});
    add("all doubles", {-kMost, 0, kMost});
    add("the largest", {kMost, kMost});
    add("huge", {1e260, 2e260});
    add("tiny", {0, 1e-300});
    add("denormal", {0, 5e-324});
    add("neighbours", {1, std::nextafter(1.0, 2.0)});
    add("close", {1e9, 1e9 + 1e-3});
    add("log with zeros", {0, 1, -5, 1000}, true);
    add("log of one point", {3}, true);
    add("log within a decade", {3.1, 3.4}, true);
    add("log of all doubles", {5e-324, kMost}, true);
  }

  void showsEveryFiniteValueAgainstTrueTicks() {
    QFETCH(QList<double>, values);
    QFETCH(bool, logarithmic);
    const ui::ChartAxis y{.kind = logarithmic ? Kind::Logarithmic : Kind::Linear};
    chart_->present({}, y, {seriesOf(Style::Line, values)});
    for (const QPointF point : chart_->series().first().points) {
      if (std::isfinite(point.y()) && (!logarithmic || point.y() > 0))
        QVERIFY2(hasInkAt(*chart_, point), qPrintable(QString::number(point.y())));
    }
    const ui::ChartScale& up = chart_->plot().up;
    QSet<QString> texts;
    for (const double tick : up.ticks(6)) {
      texts.insert(y.textOf(tick));
      QVERIFY(std::abs(up.shareOf(y.textOf(tick).remove(',').toDouble()) - up.shareOf(tick)) <
              0.01);
    }
    QCOMPARE(texts.size(), up.ticks(6).size());
    QVERIFY(texts.size() >= 2);
    QCOMPARE(crampedText(*chart_), "");
  }

  void leavesAGapWhereAValueCannotBeShown() {
    for (const double missing : {qQNaN(), qInf(), 0.0, -1.0}) {
      chart_->present({}, {.kind = Kind::Logarithmic}, {seriesOf(Style::Line, {5, 5, missing, 5})});
      QVERIFY(hasInkAt(*chart_, {0.5, 5}) && hasInkAt(*chart_, {3, 5}));
      QVERIFY(!hasInkAt(*chart_, {1.5, 5}) && !hasInkAt(*chart_, {2.5, 5}));
    }
  }

  void fitsARangeThatTheAxisCannotShow() {
    chart_->present({.range = std::pair(qQNaN(), 1.0)},
                    {.kind = Kind::Logarithmic, .range = std::pair(0.0, 10.0)},
                    {seriesOf(Style::Dots, {2, 500})});
    QVERIFY(hasInkAt(*chart_, {0, 2}) && hasInkAt(*chart_, {1, 500}));
  }

  void aFewSecondsHaveTicksToo() {
    const ui::ChartScale clock({{}, ui::ChartAxis::Kind::Clock, {}, {{11'500, 15'500}}}, {});
    QCOMPARE(clock.ticks(12), QList<double>({12'000, 13'000, 14'000, 15'000}));
  }

  void countsHaveWholeTicksOnly() {
    const ui::ChartAxis counts{.kind = Kind::Count};
    QCOMPARE(ui::ChartScale(counts, {0, 0}).ticks(8), QList<double>({0}));
    QCOMPARE(ui::ChartScale(counts, {2}).ticks(8), QList<double>({0, 1, 2}));
    QCOMPARE(counts.textOf(16777216), "16,777,216");
  }

  void millionsOfPointsKeepTheirSpikeAndCostOnlyTheirPixels() {
    QList<double> values(2'000'000);
    QRandomGenerator random(1);
    for (double& value : values) value = 1 + random.generateDouble();
    values[1'234'567] = 10;
    values[77] = qQNaN();
    ui::Series series = seriesOf(Style::Line, values);
    for (const Style style : {Style::LineWithDots, Style::Bars}) {
      series.style = style;
      chart_->present({}, {.kind = Kind::FromZero}, {series});
      QVERIFY(hasInkAt(*chart_, {1'234'567, 6}) && !hasInkAt(*chart_, {1'000'000, 6}));
      // The picture holds every shape that is drawn.
      const qsizetype bytes = svgOf(*chart_).size();
      QVERIFY(bytes > 0 && bytes < qsizetype{3000} * chart_->width());
    }
  }

  void anyBitsStayWithinAnySize() {
    QRandomGenerator random(2);
    const auto any = [&] {
      const std::array choices{std::bit_cast<double>(random.generate64()),
                               random.bounded(9.0),
                               0.0,
                               qInf(),
                               qQNaN(),
                               -kMost};
      return choices[random.bounded(6)];
    };
    for (int round = 0; round < 300; ++round) {
      ui::Series series{"s", static_cast<Style>(round % 8)};
      for (int count = random.bounded(6); count > 0; --count) {
        series.points.append({any(), any()});
        series.ends.append(any());
      }
      series.width = std::abs(any());
      ui::ChartAxis x{"x", static_cast<Kind>(random.bounded(5))};
      if (round % 3 == 0) x.range = {any(), any()};
      chart_->resize(chart_->minimumSizeHint() + QSize(random.bounded(200), 20 + round % 100));
      chart_->present(x, {"y", static_cast<Kind>(random.bounded(5))}, {series});
      const QByteArray svg = svgOf(*chart_);
      QVERIFY2(svg.contains("<text") && !svg.contains("nan") && !svg.contains("inf"),
               qPrintable(QString::number(round)));
      QCOMPARE(crampedText(*chart_), "");
    }
  }

  void longTextsWithMarkupStayPlainAndInside() {
    const QString markup = "<b>a</b> &amp; %1";
    const QString endless = "<img src=x>\n" + QString(100'000, 'W');
    QList<ui::Series> series(12, seriesOf(Style::LineWithDots, {1, 2, 3}));
    for (ui::Series& each : series) each.name = endless;
    series[0].name = markup;
    const ui::ChartAxis x{endless, Kind::Whole,
                          [&endless](double /*tick*/) -> const QString& { return endless; }};
    for (const QSize size : {QSize(130, 100), QSize(300, 100), QSize(900, 400)}) {
      chart_->resize(size);
      chart_->present(x, {.format = x.format}, series);
      QCOMPARE(crampedText(*chart_), "");
    }
    QVERIFY(textsOf(*chart_).contains(markup));
    QVERIFY(svgOf(*chart_).contains(markup.toHtmlEscaped().toUtf8()));
  }

  void followsTheThemeAndIsSharpAtTwiceTheSize() {
    ui::Series bar = seriesOf(Style::Bars, {1});
    bar.width = 0.3;
    chart_->present({}, {.kind = Kind::Count}, {bar});
    for (const auto choice : {ui::Theme::Choice::Dark, ui::Theme::Choice::Light}) {
      ui::Theme::instance().choose(choice);
      QVERIFY(ui::writePicture(*chart_, folder_.filePath("a.png")));
      const QImage image(folder_.filePath("a.png"));
      QCOMPARE(image.size(), 2 * chart_->size());
      QSet<QRgb> row;
      for (int x = 0; x < image.width(); ++x) row.insert(image.pixel(x, image.height() / 2));
      QCOMPARE(row, QSet({colour(ui::Colour::Surface).rgb(), colour(ui::Colour::Accent).rgb()}));
    }
  }

  void readsOutChoosesZoomsAndPans() {
    ui::Series dots = seriesOf(Style::Dots, {1, qQNaN(), 3});
    dots.readings = {"first", "none", "<i>third</i>"};
    chart_->present({.range = std::pair(0.0, 4.0)}, {}, {dots});
    const QSignalSpy chosen(chart_.get(), &ui::Chart::pointChosen);
    const QSignalSpy wanted(chart_.get(), &ui::Chart::rangeWanted);
    chart_->grab();
    const QPointF place = chart_->plot().placeOf({2, 3});
    moveTo(*chart_, place);
    QCOMPARE(chart_->caption(), "<i>third</i>");
    QTest::mousePress(chart_.get(), Qt::LeftButton, {}, place.toPoint());
    QCOMPARE(chosen.value(0), QVariantList({0, 2}));
    moveTo(*chart_, place.toPoint() - QPointF(chart_->plot().area.width() / 4, 0), Qt::LeftButton);
    QCOMPARE(wanted.last(), QVariantList({1.0, 5.0}));
    QCOMPARE(chart_->caption(), "");
    QTest::mouseRelease(chart_.get(), Qt::LeftButton);
    QTest::keyClick(chart_.get(), Qt::Key_Plus);
    QCOMPARE(wanted.last(), QVariantList({1.0, 3.0}));
    QTest::keyClick(chart_.get(), Qt::Key_Left);
    QCOMPARE(wanted.last(), QVariantList({-1.0, 3.0}));
    QVERIFY(!takesWheel(*chart_, {}));
  }

  void theTimelineKeepsGapsAndItsKeys() {
    constexpr qint64 kStart = 1'800'000'000'000;
    History history;
    for (int second = 0; second <= 60; ++second) {
      MachineSample sample{kStart + qint64{1000} * second};
      GpuSample& gpu = sample.gpus.emplace_back();
      gpu.set(Metric::Fan, second < 60 ? 50.0 : 70.0);
      if (second == 59) gpu.run = "<b>.cu";
      if (second < 20 || second > 40) history.add(sample);
    }
    ui::Timeline timeline;
    timeline.resize(800, 500);
    timeline.present(history.gpus().first(), history.span(), true);
    QVERIFY(hasInkAt(timeline, {kStart + 10'000.0, 50}));
    QVERIFY(!hasInkAt(timeline, {kStart + 30'000.0, 50}));
    QVERIFY(textsOf(timeline).contains("70 %"));
    QCOMPARE(crampedText(timeline), "");
    QTest::keyClick(&timeline, Qt::Key_Left);
    QCOMPARE(timeline.caption(),
             QDateTime::fromMSecsSinceEpoch(kStart + 59'000).toString("yyyy-MM-dd hh:mm:ss") +
                 "  ·  <b>.cu");
    QVERIFY(textsOf(timeline).contains("50 %"));
    QTest::keyClick(&timeline, Qt::Key_Right);
    QTest::keyClick(&timeline, Qt::Key_Right);
    QCOMPARE(timeline.caption(), "");
    for (int step = 0; step < 30; ++step) {
      QTest::keyClick(&timeline, Qt::Key_Left);
      QCOMPARE(crampedText(timeline), "");
    }

    const QSignalSpy panned(&timeline, &ui::Timeline::panned);
    const QSignalSpy zoomed(&timeline, &ui::Timeline::zoomed);
    QTest::keyClick(&timeline, Qt::Key_Left, Qt::ShiftModifier);
    QTest::keyClick(&timeline, Qt::Key_Minus);
    QVERIFY(!takesWheel(timeline, {}) && takesWheel(timeline, Qt::ControlModifier));
    QCOMPARE(QList(panned), QList<QVariantList>({{-15'000}}));
    QCOMPARE(QList(zoomed), QList<QVariantList>({{1}, {-1}}));
  }

  void aStrayTimeJoinsTheHistogramsLastBar() {
    ui::Histogram histogram;
    QList<double> microseconds(40, 100);
    microseconds[7] = 1e9;
    histogram.setSamples(microseconds);
    QCOMPARE(histogram.series().first().points.last().y(), 1);
    QVERIFY(textsOf(histogram).contains("99.0 µs") &&
            textsOf(histogram).contains("101 µs or more"));
    histogram.setSamples({1, 2});
    QVERIFY(histogram.isHidden());
  }

  void anOccupancyCurveReadsOutTheKernelOrThePointer() {
    ui::OccupancyCurves curves(QBoxLayout::TopToBottom);
    curves.present(architectureFor(90), {.threads = 256, .registersPerThread = 64});
    curves.grab();
    ui::Chart& registers = *curves.findChildren<ui::Chart*>().at(1);
    QVERIFY(textsOf(registers).contains("64: 50 %"));
    moveTo(registers, registers.plot().placeOf({10, 0.5}));
    QVERIFY(textsOf(registers).contains("32: 100 %"));
    moveTo(registers, {0, 0});
    QVERIFY(textsOf(registers).contains("64: 50 %"));
  }
};

KERNELPAD_SUITE(ChartTest)

}  // namespace kernelpad::test

#include "chart_test.moc"
