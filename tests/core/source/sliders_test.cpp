#include "core/source/sliders.h"

#include <QTest>

#include "core/source/sweep_space.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

const QByteArray kComment = "//";
const QByteArray kLet = "//> let x = ";

class SlidersTest : public QObject {
  Q_OBJECT

  static QString endsOf(const QByteArray& value, bool simulated = false) {
    const SourceFile file("a.cu", "/* é */\n" + kLet + value);
    const QList<Slider> sliders = slidersOf(file, simulated);
    if (sliders.isEmpty()) return {};
    const Slider& slider = sliders.first();
    return QString("%1 in %2..%3")
        .arg(QString(file.text().mid(slider.span.offset, slider.span.length)), slider.literalAt(0),
             slider.literalAt(slider.steps()));
  }

  static Experiment experimentOf(const SourceFile& file) {
    QList<Diagnostic> ignored;
    return parseExperiment(file, ignored);
  }

 private slots:
  void keepsTheLiteralsType() {
    QCOMPARE(endsOf("0.5f"), "0.5f in 0.0f..1.0f");
    QCOMPARE(endsOf("-0.75  " + kComment + " -2 to 1"), "-0.75 in -2.0..1.0");
    QCOMPARE(endsOf("100u"), "100u in 1u..200u");
    QCOMPARE(endsOf("simulated ? 1 << 12 : 1 << 24", true), "12 in 1..16");
    QCOMPARE(endsOf("simulated ? 64 : 2048"), "2048 in 1..4096");
    QCOMPARE(endsOf("n / 2") + endsOf("0x10") + endsOf("010") + endsOf("- 5"), QString());
  }

  void offersOnlySoundSliders() {
    QCOMPARE(
        test::checkOnJoinedTexts(
            {"1", "0", ".", "e", "-", "99", "f", " << ", " to ", kComment, "simulated ? ", " : "},
            [](const QByteArray& value) {
              return std::ranges::all_of(slidersOf({"a.cu", kLet + value}, true),
                                         [](const Slider& slider) {
                                           return slider.steps() >= 1 && slider.steps() <= 1000 &&
                                                  slider.positionOf(slider.value) <= slider.steps();
                                         });
            }),
        QString());
  }

  void spansTunesAndWritesAPointBack() {
    const SourceFile file("a.cu", kLet + "4\n" + kComment + "> tune T = pair(1, 2), 3, 3\n" +
                                      kComment + "> tune U = 1, 2");
    const SweepSpace space = sweepSpaceOf(experimentOf(file), {"x=8, 16"}, {"U=2"}).value();
    QCOMPARE(space.size(), 4);
    QCOMPARE(space.assignmentsAt(2), (QStringList{"T=3", "x=8"}));
    const SourceFile sized({}, "//> let x = simulated ? 4 : 1 << 20");
    const SweepSpace sizes = sweepSpaceOf(experimentOf(sized), {"x=8"}, {}).value();
    QCOMPARE(editsToUse(sized, sizes, 0, true).value(),
             (QList<Replacement>{{1, 13, 23, "simulated ? 8 : 1 << 20"}}));
    QCOMPARE(editsToUse(sized, sizes, 0, false).value(),
             (QList<Replacement>{{1, 13, 23, "simulated ? 4 : 8"}}));
    QCOMPARE(editsToUse(file, space, 2, false).value(),
             (QList<Replacement>{{1, 13, 1, "8"}, {2, 14, 16, "3, pair(1, 2)"}}));
    VERIFY_CONTAINS(sweepSpaceOf(experimentOf(file), {"y=1"}, {}).error().message,
                    "no let or tune named");
    VERIFY_CONTAINS(sweepSpaceOf(experimentOf(file), {"x=1,,2"}, {}).error().message, "empty");
  }
};

KERNELPAD_SUITE(SlidersTest)

}  // namespace kernelpad

#include "sliders_test.moc"
