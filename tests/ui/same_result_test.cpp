#include <QJsonDocument>
#include <QTest>

#include "tests/app/kpad_process.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/shell/hand_offs.h"

namespace kernelpad::test {

/// The window and kpad, on the machine's first GPU or else in the simulator.
class SameResultTest : public QObject {
  Q_OBJECT

  Folder folder_;

  /// Each leaf as "path = value", but for those that come from a clock.
  static QStringList leavesOf(const QJsonValue& value, const QString& path = {}) {
    static const QRegularExpression timed("(time_us|_per_second|limit|findings|notes)$");
    if (path.contains(timed)) return {};
    if (!value.isObject() && !value.isArray()) return {path + " = " + value.toVariant().toString()};
    QStringList leaves;
    for (const QString& key : value.toObject().keys())
      leaves += leavesOf(value[key], path + '/' + key);
    for (qsizetype at = 0; at < value.toArray().size(); ++at)
      leaves += leavesOf(value[at], path + '/' + QString::number(at));
    return leaves;
  }

 private slots:
  void anExperimentGivesTheSameResult_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("verdict");
    QTest::newRow("variants") << exampleText("transpose.cu") << "correct";
    QTest::newRow("wrong") << kBuggyGrid << "wrong";
    QTest::newRow("printing") << exampleText("hello.cu") << "unchecked";
    QTest::newRow("fault") << "//> launch k<<<1, 1>>>()\n__global__ void k() { __trap(); }"
                           << "fault";
  }

  void anExperimentGivesTheSameResult() {
    QFETCH(const QString, text);
    QFETCH(const QString, verdict);
    const QString path = folder_.put(QTest::currentDataTag() + QString(".cu"), text.toUtf8());
    const QStringList fromKpad = leavesOf(kpad({"run", "--json", path}).json());
    VERIFY_CONTAINS(fromKpad.join('\n'), "/verdict = " + verdict);

    WindowDriver driver({path});
    QVERIFY(driver.runAndWait());
    const auto* handOffs =
        static_cast<ui::HandOffs*>(driver.window.findChild<QObject*>("hand-offs"));
    QVERIFY(handOffs->exportResultTo(folder_.filePath("window.json"), "json"));
    QCOMPARE(leavesOf(QJsonDocument::fromJson(folder_.get("window.json")).object()), fromKpad);
  }
};

KERNELPAD_SUITE(SameResultTest)

}  // namespace kernelpad::test

#include "same_result_test.moc"
