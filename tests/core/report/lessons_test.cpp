#include <QTest>

#include "core/base/csv.h"
#include "core/report/phrases.h"
#include "core/storage/course.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

constexpr const char* kSlashes = "//";
constexpr const char* kSlashedLesson =
    "// # Nine\n// ## Hint\n// Secret.\n// ## More\n// Text.\n//> let n = 1\n";

class LessonsTest : public QObject {
  Q_OBJECT

  test::Lab simulator_{"sim"};
  test::Lab gpu_{"0"};
  const Course lessons_ = readCourse(test::examplePath("lessons"));
  const Course exercises_ = readCourse(test::examplePath("exercises"));

  static void verifyCorrect(const RunResult& run) {
    QVERIFY2(!run.variants.isEmpty(), qPrintable(run.problem.value_or(Problem()).message));
    for (const VariantResult& variant : run.variants)
      QVERIFY2(variant.verdict == Verdict::Correct && !variant.hasWarnings(),
               qPrintable(test::describe(variant)));
  }

  static void verifyClaims(const Lesson& lesson,
                           const std::function<double(const QString&)>& timeOf) {
    for (const auto& claim : csv::resourceTable("data/lesson_claims.csv")) {
      if (claim["lesson"] + ".cu" != lesson.fileName) continue;
      const double speedUp = timeOf(claim["against"]) / timeOf(claim["variant"]);
      QVERIFY2(
          speedUp >= claim["least_speed_up"].toDouble() &&
              (claim["most_speed_up"].isEmpty() || speedUp <= claim["most_speed_up"].toDouble()),
          qPrintable(claim["variant"] + ": " + QString::number(speedUp)));
    }
  }

  static void addRows(const Course& course) {
    QTest::addColumn<qsizetype>("index");
    for (qsizetype index = 0; index < course.lessons.size(); ++index)
      QTest::newRow(qPrintable(course.lessons[index].fileName)) << index;
  }

 private slots:
  void initTestCase() {
    QVERIFY(lessons_.lessons.size() >= 19 && exercises_.lessons.size() >= 8);
    QCOMPARE(lessons_.troubles + exercises_.troubles, QStringList());
  }

  void lessonIsCorrectAndRecorded_data() { addRows(lessons_); }
  void lessonIsCorrectAndRecorded() {
    QFETCH(qsizetype, index);
    const Lesson& lesson = lessons_.lessons[index];
    VERIFY_CONTAINS(lesson.text.explanation, "## Try this");
    verifyCorrect(simulator_.run(lesson.text.copy));
    QVERIFY2(lesson.recorded && lesson.recorded->codeDigest == codeDigestOf(lesson.text.copy),
             "Record its times again, with tests/data/record_lessons.py.");
    verifyClaims(lesson, [&](const QString& name) {
      return std::ranges::find(lesson.recorded->variants, name, &StoredRun::Variant::name)
          ->microseconds->median;
    });
  }

  void starterFailsAsIntendedAndSolutionPasses_data() { addRows(exercises_); }
  void starterFailsAsIntendedAndSolutionPasses() {
    QFETCH(qsizetype, index);
    const Lesson& exercise = exercises_.lessons[index];
    const QStringList intended = {
        "never written",     "but ",    "global_load_sectors is", "no barrier between",
        "bank_conflicts is", "barrier", "divergent_branches is",  "global_load_sectors is"};
    const QList<std::optional<Fault::Kind>> kinds = {
        {}, Fault::Kind::OutOfBounds, {}, Fault::Kind::Race, {}, Fault::Kind::Barrier, {}, {}};
    const VariantResult starter = simulator_.runOne(exercise.text.copy);
    VERIFY_VERDICT(starter, kinds[index] ? Verdict::Fault : Verdict::Wrong);
    if (kinds[index]) QCOMPARE(starter.faults.first().kind, kinds[index]);
    VERIFY_CONTAINS(test::describe(starter) + starter.unmet.value(0).message, intended[index]);
    QVERIFY(exercise.text.hint.startsWith("## Hint") && !exercise.text.copy.contains("Hint"));
    verifyCorrect(simulator_.run(exercise.solution.value().copy));
    if (gpu_.available()) verifyCorrect(gpu_.run(exercise.solution->copy));
  }

  void claimsHoldOnAGpu() {
    if (!gpu_.available()) QSKIP("This machine has no GPU.");
    CeilingsJob meter;
    const double bandwidth = awaitCeilings(meter, gpu_.device).value().dram.value();
    for (const Lesson& lesson : lessons_.lessons) {
      RunResult run = gpu_.run(lesson.text.copy);
      verifyCorrect(run);
      verifyClaims(lesson,
                   [&](const QString& name) { return run.variant(name).timing.value().median(); });
      if (!QStringList{"05_coalescing.cu", "08_transpose.cu", "09_reduction.cu"}.contains(
              lesson.fileName))
        continue;
      const double share =
          bytesPerSecond(run.variant(timedVariants(run.variants).first())).value() / bandwidth;
      qInfo("%s reaches %.1f %% of the measured bandwidth.", qPrintable(lesson.fileName),
            100 * share);
      QVERIFY(share >= 0.85);
    }
  }

  void readsExplanationsAsPeopleWriteThem() {
    const test::Folder folder;
    folder.put("10.cu",
               "\xEF\xBB\xBF/**\r\n * # Ten\r\n * Text.\r\n *\r\n * ## Hint\r\n * Secret.\r\n "
               "*/\r\nint x;\r\n");
    folder.put("9.cu", kSlashedLesson);
    folder.put("9.solution.cu", "int y;");
    folder.put("bare.cu", "int z;");
    const QList<Lesson> lessons = readCourse(folder.path()).lessons;
    QCOMPARE(lessons.size(), 3);
    QVERIFY(lessons[0].solution && lessons[0].title() == "Nine" && lessons[2].title() == "bare.cu");
    QCOMPARE(lessons[0].text.explanation, "# Nine\n## More\nText.");
    QCOMPARE(lessons[1].text.explanation + '|' + lessons[1].text.hint + '|' + lessons[1].text.code,
             "# Ten\nText.|## Hint\nSecret.|int x;\n");
    for (const Lesson& lesson : lessons)
      QVERIFY(!lesson.text.copy.contains("Secret") &&
              codeDigestOf(lesson.text.copy) == codeDigestOf(lesson.text.code));
  }

  void takesNoCodeAwayWithAHint() {
    QCOMPARE(test::checkOnJoinedTexts({"/*", "*/", "\n", kSlashes, "## Hint\n", "# A", "int x;"},
                                      [](const QByteArray& text) {
                                        return codeDigestOf(splitLesson(text).copy) ==
                                               codeDigestOf(text);
                                      }),
             QString());
    QVERIFY(codeDigestOf(kSlashes + QString("> let n = 1")) !=
            codeDigestOf(kSlashes + QString("> let n = 2")));
  }
};

KERNELPAD_SUITE(LessonsTest)

}  // namespace kernelpad

#include "lessons_test.moc"
