#include <QJsonArray>
#include <QJsonDocument>
#include <QTest>

#include "core/report/phrases.h"
#include "core/storage/course.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// What the bundled lessons say of speed. CourseTest runs them, and does their tasks.
class LessonsTest : public QObject {
  Q_OBJECT

  const Course lessons_ = readCourse(test::examplePath("lessons"));

  /// Asking for too much managed memory can hang a GPU, so that lesson is never run on one.
  static bool isTimed(const Lesson& lesson) { return !lesson.path.contains("managed_memory"); }

  static void verifyClaims(const Lesson& lesson,
                           const std::function<double(const QString&)>& timeOf) {
    const QJsonDocument stored = QJsonDocument::fromJson(
        resource("lessons/" + lesson.fileName().section('_', 1).chopped(2) + "json"));
    for (const QJsonValue claim : stored["claims"].toArray()) {
      const QString variant = claim["variant"].toString();
      const double speedUp = timeOf(claim["against"].toString()) / timeOf(variant);
      QVERIFY2(speedUp >= claim["least_speed_up"].toDouble() &&
                   speedUp <= claim["most_speed_up"].toDouble(speedUp),
               qPrintable(variant + ": " + QString::number(speedUp)));
    }
  }

  void addTimedLessons() const {
    QTest::addColumn<qsizetype>("index");
    for (qsizetype index = 0; index < lessons_.lessons.size(); ++index) {
      if (isTimed(lessons_.lessons[index]))
        QTest::newRow(qPrintable(lessons_.lessons[index].fileName())) << index;
    }
  }

 private slots:
  void coversTwelveWeeks() {
    const Course exercises = readCourse(test::examplePath("exercises"));
    QCOMPARE(lessons_.troubles + exercises.troubles, QStringList());
    QVERIFY(lessons_.lessons.size() >= 36 && exercises.lessons.size() >= 30);
    QVERIFY(lessons_.lessons.last().section.startsWith("12. "));
    qsizetype fromNothing = 0;
    for (const Lesson& exercise : exercises.lessons) {
      QVERIFY2(exercise.solution && !exercise.text.hints.isEmpty() &&
                   !exercise.text.copy.contains("Hint"),
               qPrintable(exercise.path));
      fromNothing += exercise.source.contains("// Your code here.") ? 1 : 0;
    }
    QVERIFY(2 * fromNothing >= exercises.lessons.size());
  }

  void recordedTimesBearOutTheText_data() { addTimedLessons(); }
  void recordedTimesBearOutTheText() {
    QFETCH(qsizetype, index);
    const Lesson& lesson = lessons_.lessons[index];
    QVERIFY2(lesson.recorded && lesson.recorded->codeDigest == codeDigestOf(lesson.text.copy),
             "Record its times again, with tests/data/record_lessons.py.");
    verifyClaims(lesson, [&](const QString& name) {
      const qsizetype at = lesson.recorded->variantNames().indexOf(name);
      return lesson.recorded->variants.value(at).microseconds.value().median;
    });
  }

  void claimsHoldOnAGpu_data() { addTimedLessons(); }
  void claimsHoldOnAGpu() {
    if (!gpu_.available()) QSKIP("This machine has no GPU.");
    QFETCH(qsizetype, index);
    const Lesson& lesson = lessons_.lessons[index];
    RunSettings settings;
    settings.hostCode = true;
    RunResult run = gpu_.run(lesson.text.copy, settings);
    QVERIFY2(!run.variants.isEmpty(), qPrintable(run.problem.value_or(Problem()).message));
    for (const VariantResult& variant : std::as_const(run.variants))
      QVERIFY2(variant.verdict == Verdict::Correct && !variant.hasWarnings(),
               qPrintable(test::describe(variant)));
    verifyClaims(lesson,
                 [&](const QString& name) { return run.variant(name).timing.value().median(); });
    if (!QStringList{"1_coalescing.cu", "2_transpose.cu", "1_reduction.cu"}.contains(
            lesson.fileName()))
      return;
    CeilingsJob meter;
    const double share = bytesPerSecond(run.variant(timedVariants(run.variants).first())).value() /
                         awaitCeilings(meter, gpu_.device).value().dram.value();
    qInfo("It reaches %.1f %% of the measured bandwidth.", 100 * share);
    QVERIFY(share >= 0.85);
  }

 private:
  test::Lab gpu_{"0"};
};

KERNELPAD_SUITE(LessonsTest)

}  // namespace kernelpad

#include "lessons_test.moc"
