#include "core/source/directives.h"

#include "core/source/directive_fields.h"
#include "core/source/vocabulary.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// The table of //> lines serves the parser, the editor and the Launch pane alike.
class DirectivesTest : public QObject {
  Q_OBJECT

  static QString allExamples() {
    QString text;
    for (const Directive& each : directives()) text += QString("//> %1\n").arg(each.example);
    return text + R"(//> buffer float partial[4]
      //> buffer float spare[4]
      __constant__ float factor;
      __global__ void scale(float* x, int n) {
        const int at = blockIdx.x * BLOCK + threadIdx.x;
        if (at < n) x[at] *= factor;
      })";
  }

 private slots:
  void theExamplesMakeACorrectExperiment() {
    // A call would need nvcc, and leave to run.
    const RunResult run = test::Lab("sim").run(allExamples().replace("//> call ", "// "));
    VERIFY_VERDICT(run.variants.value(0), Verdict::Correct);
    QCOMPARE(run.variants[0].workBytes, 8.0 * 256);
    QCOMPARE(run.variants[0].workFlops, 256.0);
  }

  void everyLineIsDescribedAndCompleted() {
    const QList<Term>& terms = builtInTerms(TermPlace::DirectiveWord);
    for (const Directive& each : directives()) {
      const QString start = each.word + QString(each.standsAlone() ? "" : " ");
      QVERIFY2(QString(each.form).startsWith(start) && QString(each.example).startsWith(start) &&
                   QString(each.meaning).endsWith('.'),
               each.word);
      QCOMPARE(std::ranges::count(terms, QString(each.word), &Term::name), 1);
    }
  }

  void linesGiveTheirFieldsToTheLaunchPane() {
    QStringList found;
    for (const DirectiveRow& row : directiveRowsOf({"a.cu", allExamples().toUtf8()})) {
      for (const DirectiveField& field : row.fields)
        found << QStringList{row.word, row.name, field.label + ':', field.text}
                     .join(' ')
                     .simplified();
    }
    for (const char* field :
         {"let n value: simulated ? 256 : 1 << 24", "tune BLOCK value: 128", "buffer x size: n",
          "buffer partial value:", "fill factor value: 2", "variant name: plain",
          "launch grid: ceil_div(n, BLOCK)", "expect x rtol: 1e-6", "work flops value: n",
          "call function: cudaMemset", "call arguments: partial, 0, 4",
          "options flags: --use_fast_math", "where condition: BLOCK <= n", "stack bytes: 16 << 10"})
      QVERIFY2(found.contains(field), qPrintable(field + (" in\n" + found.join('\n'))));
  }
};

KERNELPAD_SUITE(DirectivesTest)

}  // namespace kernelpad

#include "directives_test.moc"
