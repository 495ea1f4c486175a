#include <QJsonArray>
#include <QJsonDocument>
#include <QScrollBar>
#include <QSlider>
#include <QTest>
#include <QTextBrowser>

#include "core/source/sliders.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/state/breakpoints.h"
#include "ui/state/course_progress.h"
#include "ui/state/current_program.h"
#include "ui/state/shown_result.h"

namespace kernelpad::test {

/// Opens each bundled lesson in a small window, and does its tasks as its text words them.
class CourseTest : public QObject {
  Q_OBJECT

  const Course course_ = readCourse(":/kernels/lessons");
  Folder folder_;
  std::unique_ptr<WindowDriver> driver_;

  /// Puts the selection on the text's first place after the explanation.
  void selectInCode(const QString& text) const {
    const QByteArray whole = driver_->document().utf8();
    const qsizetype start = whole.indexOf(text.toUtf8(), whole.indexOf("*/"));
    QVERIFY2(start >= 0, qPrintable(text));
    driver_->editor().SendScintilla(QsciScintilla::SCI_SETSEL, start, start + text.toUtf8().size());
  }

  void slide(const QString& name, double value) const {
    driver_->showPane("Buffers");
    const QList<Slider> sliders = slidersOf(SourceFile({}, driver_->document().utf8()), true);
    const auto slider = std::ranges::find(sliders, name, &Slider::name);
    QVERIFY2(slider != sliders.end(), qPrintable(name));
    QTRY_VERIFY(
        std::ranges::any_of(driver_->window.findChildren<QSlider*>(), [&](const QSlider* each) {
          return each->isVisible() && each->accessibleName().endsWith(' ' + name);
        }));
    auto& control = driver_->named<QSlider>("Slider of " + name);
    control.setSliderDown(true);
    control.setSliderPosition(slider->positionOf(value));
    control.setSliderDown(false);
  }

  void edit(const QJsonValue& step, const Lesson& lesson) const {
    WindowDriver& driver = *driver_;
    while (step == "undo" && driver.document().text() != lesson.text.copy) {
      QVERIFY(driver.editor().isUndoAvailable());
      driver.editor().undo();
    }
    if (step["replace"].isString()) {
      selectInCode(step["replace"].toString());
      driver.editor().replaceSelectedText(step["with"].toString());
    }
    if (step["slide"].isString()) slide(step["slide"].toString(), step["to"].toDouble());
  }

  void command(const QJsonValue& step) const {
    WindowDriver& driver = *driver_;
    if (step == "run") driver.runAndWait();
    if (step == "program") {
      driver.command("runProgram").trigger();
      WindowDriver::waitFor([&] { return !driver.state<ui::CurrentProgram>().busy(); });
    }
    if (step == "sweep") {
      driver.showPane("Sweep");
      driver.command("sweep").trigger();
      WindowDriver::waitFor([&] { return !driver.state<ui::CurrentRun>().deviceBusy(); });
    }
    if (step["pane"].isString()) driver.command("show" + step["pane"].toString()).trigger();
    if (step["command"].isString()) driver.command(step["command"].toString()).trigger();
    if (step["choose"].isString()) {
      const qsizetype row =
          driver.rows("Variants")
              .indexOf(QRegularExpression(R"(\|)" + step["choose"].toString() + R"(\|.*)"));
      QVERIFY(row >= 0 && driver.table("Variants").isVisible());
      driver.table("Variants").selectRow(static_cast<int>(row));
    }
  }

  void debug(const QJsonValue& step) const {
    WindowDriver& driver = *driver_;
    if (step["break_at"].isString()) {
      selectInCode(step["break_at"].toString());
      driver.state<ui::Breakpoints>().set(driver.document(),
                                          {{driver.editor().caret().line, step["if"].toString()}});
    }
    if (step == "click_wrong") {
      ui::Table& wrong = driver.table("First wrong elements");
      QTest::mouseClick(wrong.viewport(), Qt::LeftButton, {},
                        wrong.visualRect(wrong.model()->index(0, 0)).center());
    }
    if (step["step_to"].isString()) {
      selectInCode(step["step_to"].toString());
      driver.document().setCaret(driver.editor().caret());
      QTRY_VERIFY(driver.command("runToLine").isEnabled());
      driver.command("runToLine").trigger();
      QTRY_COMPARE_WITH_TIMEOUT(driver.document().stepLine(), driver.document().caret().line,
                                15'000);
    }
  }

  void open(const Lesson& lesson) {
    WindowDriver& driver = *driver_;
    driver.state<ui::CurrentRun>().stop();
    driver.command("live").setChecked(false);
    driver.state<ui::Documents>().close(driver.document());
    driver.command("resetLayout").trigger();
    driver.chooseLesson(lesson.title());
    driver.press(Qt::Key_Return);
    QVERIFY(driver.waitUntilIdle());
    if (driver.state<ui::CurrentRun>().awaitsTrust() || lesson.text.code.contains("main(")) {
      QVERIFY(ui::Documents::save(driver.document(), folder_.filePath(lesson.fileName())));
      driver.command("trustFolder").trigger();
      QVERIFY(driver.runAndWait());
    }
    if (!lesson.text.code.contains("> expect")) return;
    QVERIFY(driver.document().resultIsCurrent());
    for (const VariantResult& variant : driver.document().result()->variants)
      QVERIFY2(variant.verdict == Verdict::Correct && !variant.hasWarnings(),
               qPrintable(describe(variant)));
    if (!lesson.text.variant.isEmpty())
      QCOMPARE(driver.state<ui::ShownResult>().variant()->name, lesson.text.variant);
  }

 private slots:
  void initTestCase() {
    driver_ = std::make_unique<WindowDriver>();
    // What a title bar and a panel leave of 1366x768.
    driver_->window.resize(1366, 704);
    driver_->choose("Device", "Simulator");
  }
  void cleanupTestCase() { driver_.reset(); }

  void tasksTickWhenDoneAsWritten_data() {
    QTest::addColumn<qsizetype>("index");
    for (qsizetype index = 0; index < course_.lessons.size(); ++index)
      QTest::newRow(qPrintable(course_.lessons[index].fileName())) << index;
  }
  void tasksTickWhenDoneAsWritten() {
    QFETCH(qsizetype, index);
    const Lesson& lesson = course_.lessons[index];
    const QString name = lesson.fileName().section('_', 1).chopped(3);
    WindowDriver& driver = *driver_;
    open(lesson);
    if (QTest::currentTestFailed()) return;
    if (!lesson.text.pane.isEmpty())
      QTRY_VERIFY(driver.state<ui::Workbench>().panesInSight().contains(lesson.text.pane));
    const auto& text = driver.named<QTextBrowser>("Text of the lesson");
    QVERIFY(text.isVisible() && text.horizontalScrollBar()->maximum() == 0);
    // A formula or a figure that cannot be drawn leaves its source or its name.
    QVERIFY(!text.toPlainText().contains(QRegularExpression(R"(\$|\.svg)")));
    QVERIFY(driver.editor().SendScintilla(QsciScintilla::SCI_LINESONSCREEN) >= 20);
    driver.takePicture("lesson-" + name);

    const QJsonArray tasks =
        QJsonDocument::fromJson(resource("lessons/" + name + ".json"))["tasks"].toArray();
    QVERIFY(tasks.size() >= 2 && tasks.size() == lesson.text.tasks.size());
    for (qsizetype task = 0; task < tasks.size(); ++task) {
      const QByteArray words = lesson.text.tasks[task].text.toUtf8();
      QTest::qWait(1);
      QVERIFY2(!ui::CourseProgress::ticked(lesson)[task], words);
      for (const QJsonValue step : tasks[task].toArray()) {
        edit(step, lesson);
        command(step);
        debug(step);
        if (QTest::currentTestFailed()) return;
        // An edit that is followed by a run need not wait for its own compile.
        if (!step["replace"].isString() && step != "undo") QVERIFY(driver.waitUntilIdle());
      }
      if (lesson.text.tasks[task].condition.isEmpty()) continue;
      QVERIFY2(WindowDriver::waitFor([&] { return ui::CourseProgress::ticked(lesson)[task]; }),
               words);
      driver.takePicture(QString("task-%1-%2").arg(name).arg(task + 1));
    }
  }
};

KERNELPAD_SUITE(CourseTest)

}  // namespace kernelpad::test

#include "course_test.moc"
