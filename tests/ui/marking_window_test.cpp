#include <QHeaderView>
#include <QTest>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/kit/settings_writer.h"
#include "ui/state/course_progress.h"
#include "ui/state/current_lesson.h"

namespace kernelpad::test {

/// The Marks pane and the Marking page.
class MarkingWindowTest : public QObject {
  Q_OBJECT

  static constexpr const char* kExercise = "exercises/3_make_it_fast/03_four_at_once.cu";

  static bool waitForMark(const WindowDriver& driver, const QString& outcome) {
    return WindowDriver::waitFor([&] {
      return driver.label("Mark outcome") == outcome && driver.label("Mark state").startsWith("By");
    });
  }

 private slots:
  void cleanup() { ui::removeSetting("lessons"); }

  void marksACopyByTheOriginalsChecks() {
    WindowDriver driver;
    driver.window.resize(1366, 768);
    const auto inSight = [&] { return driver.state<ui::Workbench>().panesInSight(); };
    QVERIFY(!driver.command("markAnswer").isEnabled() && !inSight().contains("Marks"));
    driver.chooseLesson("One thread, one square");
    driver.press(Qt::Key_Return);
    const Lesson exercise = *driver.state<ui::CurrentLesson>().lesson();
    const QString starter = driver.document().text();
    const auto answer = [&](const QString& code) {
      return QString(starter).replace("// Your code here.", code);
    };

    static const QRegularExpression check("//> expect.*");
    driver.document().setText(
        answer("area[threadIdx.x] = 1;").replace(check, "//> expect area = 1"));
    QVERIFY(driver.runAndWait());
    QVERIFY(driver.document().result()->variants.first().verdict == Verdict::Correct);
    QVERIFY(waitForMark(driver, "Not passed: wrong values"));
    VERIFY_CONTAINS(driver.visibleText(), "Marking uses the exercise's own");
    QVERIFY(!ui::CourseProgress::isDone(exercise));
    driver.takePicture("marks-edited");
    QCOMPARE(driver.label("Verdict"), "Not passed");
    driver.command("layoutDebug").trigger();
    const auto& brief = driver.named<QToolButton>("Verdict in brief");
    QTRY_VERIFY(brief.isVisible() && brief.text() == "Not passed");
    driver.command("layoutLearn").trigger();

    driver.document().setText(answer("area[threadIdx.x + 1] = 1;"));
    QCOMPARE(driver.label("Mark state"), "The text has changed since it was marked.");
    QCOMPARE(driver.label("Verdict"), "Not passed");
    driver.command("markAnswer").trigger();
    QVERIFY(waitForMark(driver, "Not passed: fault"));
    const auto line = 1 + starter.left(starter.indexOf("// Your code here.")).count('\n');
    driver.named<QToolButton>(QString("Go to line %1").arg(line)).click();
    QCOMPARE(driver.document().caret().line, line);
    driver.takePicture("marks-fault");

    driver.document().setText(answer("float s = side[threadIdx.x];\n  area[threadIdx.x] = s * s;"));
    QVERIFY(driver.runAndWait() && waitForMark(driver, "Passed"));
    VERIFY_CONTAINS(driver.visibleText(), "Limit met: global_store_requests");
    QVERIFY(ui::CourseProgress::isDone(exercise));
    QCOMPARE(driver.label("Verdict"), "Correct");
    driver.takePicture("marks-passed");
    driver.showPane("History");
    const auto verdictInRow = [&](int row) {
      return driver.table("Runs").model()->index(row, 0).data(Qt::ToolTipRole).toString();
    };
    QTRY_COMPARE(driver.rows("Runs").size(), 2);
    VERIFY_CONTAINS(verdictInRow(0), "Correct");
    VERIFY_CONTAINS(verdictInRow(1), "Not passed");
    driver.takePicture("marks-history");
    driver.state<ui::Documents>().createNew();
    QTRY_VERIFY(!inSight().contains("Marks"));
  }

  void marksAClass() {
    const Folder folder;
    const QByteArray solution =
        exampleText(QString(kExercise).replace(".cu", ".solution.cu")).toUtf8();
    folder.put("class/Ann <b>Lee.cu", solution);
    folder.put("class/bob.cu", exampleText(kExercise).toUtf8());
    folder.put("class/cy.cu", "\n\n__global__ void k() { oops; }");
    folder.put("class/di/answer.cu", solution);
    folder.put("class/notes.pdf", "");
    WindowDriver driver;
    driver.window.resize(1366, 768);
    driver.press(Qt::Key_7, Qt::ControlModifier);
    VERIFY_CONTAINS(driver.visibleText(), "first choose the exercise");
    driver.takePicture("marking-empty");
    WindowDriver::chooseNextFile(examplePath(kExercise));
    driver.command("chooseExercise").trigger();
    WindowDriver::chooseNextFile(folder.filePath("class"));
    driver.command("chooseSubmissionFolder").trigger();
    driver.takePicture("marking-busy");
    driver.command("stopMarking").trigger();
    QVERIFY(driver.label("Summary of marking").startsWith("Stopped. "));

    driver.command("markAll").trigger();
    QVERIFY(WindowDriver::waitFor([&] { return driver.command("saveMarks").isEnabled(); }));
    QCOMPARE(driver.label("Summary of marking"), "2 of 4 submissions passed.");
    VERIFY_CONTAINS(driver.label("Warnings of marking"), "notes.pdf");
    ui::Table& table = driver.table("Submissions");
    table.selectRow(1);
    QCOMPARE(driver.label("Feedback outcome"), "Not passed: missed a limit");
    table.sortByColumn(2, Qt::AscendingOrder);
    QVERIFY(driver.rows("Submissions")[0].startsWith("cy.cu|Does not compile|0.00|0 of "));
    table.sortByColumn(2, Qt::DescendingOrder);
    QTRY_COMPARE(table.currentIndex().row(), 2);
    QCOMPARE(driver.label("Feedback state"), "bob.cu");
    driver.takePicture("marking");

    WindowDriver::chooseNextFile(folder.filePath("marks.csv"));
    driver.command("saveMarks").trigger();
    VERIFY_CONTAINS(QString(folder.get("marks.csv")), "class/di,true,1,passed,");
    driver.window.activateWindow();
    table.selectRow(3);
    driver.command("openSubmission").trigger();
    QCOMPARE(driver.document().name(), folder.filePath("class/cy.cu"));
    QCOMPARE(driver.document().caret().line, 3);
  }
};

KERNELPAD_SUITE(MarkingWindowTest)

}  // namespace kernelpad::test

#include "marking_window_test.moc"
