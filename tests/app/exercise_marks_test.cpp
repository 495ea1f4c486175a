#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

#include "core/jobs/marking_job.h"
#include "core/report/phrases.h"
#include "core/source/kernel_scanner.h"
#include "core/source/text_file.h"
#include "core/storage/course.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {
namespace {

struct Answer {
  QString what;
  QString text;
  bool right = false;
  /// What its feedback must contain.
  QString reason;
};

QString withEmptyKernels(const QString& text) {
  const SourceFile file({}, text.toUtf8());
  Splices bodies;
  for (const ScannedKernel& kernel : scanKernels(file))
    bodies[kernel.body.offset] = {kernel.body.length, "{}"};
  return QString::fromUtf8(spliced(file.text(), bodies));
}

/// The solution, with a constant for each value that its kernels assign to their buffers, or add to
/// them atomically. So it writes all the right elements, and keeps to limits on its stores.
QString withConstantResults(const QString& solution) {
  const SourceFile file({}, solution.toUtf8());
  Splices bodies;
  for (const ScannedKernel& kernel : scanKernels(file)) {
    QStringList outputs;
    for (const ScannedParameter& parameter : kernel.parameters) {
      if (parameter.type.contains('*') && !parameter.type.startsWith("const"))
        outputs << parameter.name;
    }
    QString body = file.textOf(kernel.body);
    static const QRegularExpression alias(R"((?m)^ *\w+\* (\w+) =)");
    for (const QRegularExpressionMatch& match : alias.globalMatch(body))
      outputs << match.captured(1);
    const QString output = R"(\b(?:)" + outputs.join('|') + R"()\b)";
    const QRegularExpression store("((?:\\*" + output + '|' + output +
                                   R"(\)?(\[(?:[^][]|(?2))*\])(?:\.\w+)?) *)[-+*]?=(?!=)[^;]*;)");
    const QRegularExpression update(R"(\b(atomic\w+\(&?)" + output + R"([^,;]*),[^;]*;)");

    body.replace(store, "\\1= {};").replace(update, "\\1, 7);");
    bodies[kernel.body.offset] = {kernel.body.length, body.toUtf8()};
  }
  return QString::fromUtf8(spliced(file.text(), bodies));
}

/// Its own lines then ask for nothing that the starter does not do.
QString withEditedChecks(QString starter) {
  static const QRegularExpression checks(R"((?m)^//> (?:expect|require|cases) (?:.*\\\n)*.*\n)");
  static const QRegularExpression buffer(R"((?m)^//> buffer [^\[\n]* (\w+)\[)");
  starter.remove(checks);
  QStringList names;
  for (const QRegularExpressionMatch& match : buffer.globalMatch(starter))
    names << match.captured(1);
  return starter + QString("\n//> allow race in %1\n//> buffer int ok[1] = 1\n//> expect ok = 1\n")
                       .arg(names.join(", "));
}

/// Empty if an edit does not fit.
QString edited(QString text, const QJsonArray& edits) {
  for (const QJsonValue edit : edits) {
    if (!text.contains(edit["replace"].toString())) return {};
    text.replace(edit["replace"].toString(), edit["with"].toString());
  }
  return text;
}

}  // namespace

/// Every bundled exercise is marked as it is in the window. Marking itself refuses an exercise
/// whose solution does not pass.
class ExerciseMarksTest : public QObject {
  Q_OBJECT

  MarkingJob job_;

 private slots:
  void rightAnswersPassAndWrongOnesFail_data() {
    QTest::addColumn<QString>("path");
    const Course course = readCourse(examplePath("exercises"));
    QVERIFY(course.lessons.size() >= 30);
    for (const Lesson& exercise : course.lessons) {
      static const QRegularExpression ends(R"(^\d+_|\.cu$)");
      QTest::newRow(qPrintable(exercise.fileName().remove(ends))) << exercise.path;
    }
  }

  void rightAnswersPassAndWrongOnesFail() {
    QFETCH(QString, path);
    const QString starter = readTextFile(path).value().text;
    const QString solution = readTextFile(path.chopped(3) + ".solution.cu").value().text;
    const QJsonDocument listed = QJsonDocument::fromJson(
        resource(QString("data/exercises/%1.json").arg(QTest::currentDataTag())));
    QVERIFY(!listed["mistakes"].toArray().isEmpty());

    QList<Answer> answers{{"the starter", starter},
                          {"an empty kernel", withEmptyKernels(solution)},
                          {"a constant", withConstantResults(solution)},
                          {"edited checks", withEditedChecks(starter), false, "//> lines differ"}};
    for (const char* kind : {"mistakes", "also_right"}) {
      for (const QJsonValue each : listed[kind].toArray()) {
        answers.append({each["what"].toString(), edited(solution, each["edits"].toArray()),
                        kind == QByteArray("also_right"), each["reason"].toString()});
        QVERIFY2(!answers.last().text.isEmpty(),
                 qPrintable("An edit misses: " + answers.last().what));
      }
    }
    // One worker, which keeps what it has compiled of Kernelpad's own kernels.
    MarkingOrder order{.exercise = {path, starter}, .solution = solution, .workers = 1};
    for (const Answer& answer : std::as_const(answers))
      order.submissions.append({answer.what, {"answer.cu", answer.text}});
    const auto marking = await<Marking>([&](const auto& done) {
      job_.start(order, [done](const Marking& soFar) {
        if (!soFar.busy()) done(soFar);
      });
    });
    QCOMPARE(phrases::problem(marking.problem.value_or(Problem())), "");
    QCOMPARE(marking.warnings, QStringList());

    QStringList surprises;
    for (qsizetype at = 0; at < answers.size(); ++at) {
      using enum SubmissionMark::Outcome;
      const SubmissionMark& mark = marking.marks[at];
      const QString feedback = phrases::feedback(mark).join(' ');
      const bool ran = mark.outcome < DoesNotCompile;
      if (!ran || mark.passed() != answers[at].right ||
          !feedback.contains(answers[at].reason, Qt::CaseInsensitive))
        surprises << QString("%1 (%2): %3").arg(mark.name, answers[at].reason, feedback);
    }
    QVERIFY2(surprises.isEmpty(), qPrintable(surprises.join('\n')));
  }
};

KERNELPAD_SUITE(ExerciseMarksTest)

}  // namespace kernelpad::test

#include "exercise_marks_test.moc"
