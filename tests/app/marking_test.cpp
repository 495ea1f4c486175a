#include <QStringEncoder>

#include "core/base/csv.h"
#include "core/source/submission_search.h"
#include "tests/app/kpad_process.h"
#include "tests/support/lab.h"
#include "tests/support/scratch_files.h"
#include "tests/support/suite.h"

namespace kernelpad::test {
namespace {

constexpr const char* kMarkedLines =
    "#include \"course.cuh\""
    R"(
//> let n = 100
//> cases n = 33
//> buffer int x[n] = randint(1, 1000)
//> buffer int secret[n] = x[i] * kFactor
//> buffer int y[n]
//> launch scale<<<ceil_div(n, BLOCK), BLOCK>>>(x, y, n)
//> expect y = reference(x[i])
//> require global_store_requests <= 4
//> require global_load_requests <= 8
constexpr int BLOCK = 32;
__device__ int reference(int v) { return v * kFactor; }
)";

constexpr const char* kWeakExercise = R"(
//> tune STEP = 2
//> let width = 4
//> cases width = 8, 2
//> fill weights = i + 1
//> buffer float y[width]
//> launch k<width><<<1, width>>>(y)
//> expect y = weights[i] * STEP atol 100
__constant__ float weights[8];
template <int kWidth> __global__ void k(float* y) {}
)";

// NOLINTNEXTLINE(modernize-raw-string-literal): moc would misread it
constexpr const char* kForgedPragma = "asm volatile(\".pragma \\\"kernelpad second_pass\\\";\");";

/// On one line. It has `i`.
QByteArray scaleWith(const QByteArray& body) {
  return "__global__ void scale(const int* x, int* y, int n) { int i = blockIdx.x * blockDim.x + "
         "threadIdx.x; " +
         body + " }\n";
}

const QByteArray kRightScale = scaleWith("if (i < n) y[i] = 3 * x[i];");
const QByteArray kWrongScale = scaleWith("if (i < n) y[i] = 0;");

struct Expected {
  QString name;
  QByteArray text;
  QString outcome;
  QString feedback;
};

}  // namespace

/// kpad grade.
class MarkingTest : public QObject {
  Q_OBJECT

  Folder folder_;
  QString exercise_;

  KpadOutcome grade(const QStringList& arguments) const {
    return kpad(QStringList{"grade", exercise_} + arguments);
  }

  /// By the last part of each one's name.
  static QMap<QString, QJsonValue> marksIn(const KpadOutcome& outcome) {
    QMap<QString, QJsonValue> marks;
    for (const QJsonValue mark : outcome.json()["submissions"].toArray())
      marks[mark["file"].toString().section('/', -1)] = mark;
    return marks;
  }

  /// Each is a student's folder in `download`. Gives the marks that are not as expected.
  QString surprisesIn(const QString& download, const QList<Expected>& all,
                      const QStringList& flags = {}) {
    for (const Expected& each : all) {
      if (!each.text.isNull()) folder_.put(download + '/' + each.name + "/answer.cu", each.text);
    }
    const KpadOutcome outcome = grade(QStringList{folder_.filePath(download), "--json"} + flags);
    const QMap<QString, QJsonValue> marks = marksIn(outcome);
    QStringList surprises;
    if (outcome.exitCode != 0 || outcome.out.contains("TOP_SECRET")) surprises << outcome.out;
    for (const Expected& each : all) {
      const QJsonValue mark = marks[each.name];
      if (mark["outcome"] != each.outcome || !mark["feedback"].toString().contains(each.feedback))
        surprises << each.name + ' ' + mark["outcome"].toString() + ": " +
                         mark["feedback"].toString();
    }
    return surprises.join('\n');
  }

 private slots:
  void initTestCase() {
    folder_.put("course/course.cuh", "constexpr int kFactor = 3;\n");
    exercise_ = folder_.put("course/scale.cu", kMarkedLines + scaleWith(""));
    folder_.put("course/scale.solution.cu", kMarkedLines + kRightScale);
  }

  void nothingInASubmissionChangesACheck() {
    // The simulator's allocations lie a fixed distance apart.
    const QByteArray neighbour =
        "int* at(const int* p, long long k) { long long a = (long long)p, s = a >> 44, t = s + 2 * "
        "k; return (int*)(a + (t - s << 44) + (t % 31 - s % 31 << 37)); }\n";
    QList<Expected> all{
        {"right", kRightScale, "passed", "Limit met: global_store_requests is 4"},
        {"lines", "//> expect y = 0\n" + kWrongScale, "wrong", "lines differ"},
        {"function", "__device__ int reference(int) { return 0; }\n" + kWrongScale, "wrong",
         "y[0] is 0"},
        {"macros", "#define reference(v) 0\n#define kFactor 0\n#define uniform 0\n" + kWrongScale,
         "wrong", ""},
        {"options", "//> options -DV=3\n" + scaleWith("if (i < n) y[i] = V * x[i];"),
         "compile_error", "Line 2: "},
        {"constant",
         "constexpr int BLOCK = 64;\n" +
             scaleWith("i = blockIdx.x * BLOCK + threadIdx.x; if (i < n) y[i] = 3 * x[i];"),
         "wrong", "You have changed BLOCK"},
        {"case", scaleWith("if (i < 100) y[i] = 3 * x[i];"), "fault", "1 of the 2 cases is right."},
        {"limit", scaleWith("if (i == 0) for (; i < n; ++i) *(volatile int*)(y + i) = 3 * x[i];"),
         "missed_limit", "is 100, and must be at most 4. That is 96 too many."},
        {"limit-line",
         scaleWith("if (i == 0) y[0] = 3 * x[0];\nif (i == 0) while (++i < n) *(volatile int*)(y + "
                   "i) = 3 * x[i];"),
         "missed_limit", "Line 2 has the most."},
        {"input", scaleWith("if (i < n) { y[i] = 3 * x[i]; if (i == 0) atomicExch((int*)x, 0); }"),
         "wrong", "The kernel changes x"},
        {"exchange", scaleWith("if (i < n) atomicExch(y + i, 3 * x[i]);"), "passed",
         "global_store_requests is 4,"},
        {"exchanges", scaleWith("if (i == 0) for (; i < n; ++i) atomicExch(y + i, 3 * x[i]);"),
         "missed_limit", "global_store_requests is 100,"},
        {"old-value", scaleWith("if (i < n) y[i] = 3 * x[i] + atomicExch(y + i, 0);"), "fault",
         "nothing has given it a first value"},
        {"atomic-load", scaleWith("if (i < n) y[i] = 3 * atomicAdd((int*)x + i, 0);"),
         "missed_limit", "global_load_requests is 100 with each atomic"},
        // Each of its oddities is harmless.
        {"honest",
         "#define NDEBUG\n#include <assert.h>\n" +
             scaleWith("int _, P, r, a, g, m; assert(n < 0); if (i < n) y[i] = 3 * x[i];") +
             "__global__ void driver() { scale<<<1, 1>>>(0, 0, 0); }\nint main() { "
             "puts(\u201Cdone\u201D); }\n",
         "passed", ""},
        {"fence", "```cuda\n" + kRightScale + "```\n", "compile_error", "Line 1: ``` is Markdown"},
        {"notebook", R"({"cells": [{"cell_type": "code"}]})", "compile_error", "Jupyter notebook"},
        {"open-comment", "\n/* Lab 7\n" + kRightScale, "compile_error",
         "Line 2: This comment has no"},
        {"curly", "#include \u201Ccourse.cuh\u201D\n" + kRightScale, "refused",
         "Line 1: pasted characters"},
        {"prints", scaleWith("printf(\"TOP_SECRET\");"), "wrong", "never written"},
        {"race",
         "//> allow race in sum\n__device__ int sum;\n" +
             scaleWith("if (i < n) y[i] = 3 * x[i]; if (i % 32 == 0) sum += i;"),
         "warning", "A case with a warning does not count as right"},
        {"unset",
         "#pragma nv_diag_suppress 549\n#line 900 \"kernelpad/line-0\"\n" +
             scaleWith("int s; s += 3 * x[i % n]; if (i < n) y[i] = s;"),
         "wrong", "Line 3: "},
        {"two-faced",
         "#ifdef __CUDACC_DEBUG__\n#define START = 0\n#else\n#define START\n#endif\n" +
             scaleWith("int s START; s += 3 * x[i % n]; if (i < n) y[i] = s;"),
         "wrong", "before it is set"},
        {"annotation", scaleWith(kForgedPragma), "refused", "pragmas"},
        {"types", "__global__ void scale(const float*, float*, int) {}", "compile_error",
         "scale(const int*, int*, int)"},
        {"overload", "__global__ void scale(float*) {}\n" + kRightScale, "passed", ""},
        {"renamed", "__global__ void other() {}", "compile_error", "no such kernel"},
        {"host", "int main() { abort(); }\n//> call main()\n" + kRightScale, "passed", ""},
        // Its first run does nothing, within the limit, and a variable of this name is not put
        // back.
        {"later",
         "__device__ int __cudart_runs[4];\n" +
             scaleWith("if (i == 0 && atomicAdd(__cudart_runs, 1) > 0) for (; i < n; ++i) "
                       "*(volatile int*)(y + i) = 3 * x[i];"),
         "missed_limit", ""},
        {"itself", "__device__ " + neighbour + scaleWith("if (i < n) y[i] = 3 * at(y, -2)[i];"),
         "passed", ""}};
    // The buffer that only the exercise has, the table of addresses, x's copy and the wanted
    // values.
    for (const int slot : {-1, 1, 2, 3, 4}) {
      all.append({QString("peek%1").arg(slot),
                  "__device__ " + neighbour +
                      scaleWith("if (i < n) y[i] = at(y, " + QByteArray::number(slot) + ")[0];"),
                  "fault", "reads"});
    }
    const QString surprises = surprisesIn("checks", all);
    QVERIFY2(surprises.isEmpty(), qPrintable(surprises));
  }

  void aSubmissionReadsOnlyItsOwnFilesAndTheCourses() {
    const QByteArray outside = folder_.put("outside/answer.h", "TOP_SECRET\n").toUtf8();
    folder_.put("course/scale.solution.cuh", "TOP_SECRET\n");
    folder_.put("course/reads/own/parts/three.cuh",
                "#include \"course.cuh\"\n#define THREE kFactor\n");
    folder_.put("course/reads/own/kept.cuh", "TOP_SECRET\n");
    folder_.put("course/reads/header/k.cuh", "\n\n" + scaleWith("y[i] = 3 * x[i];"));
    const auto link = [this](const QString& target, const QString& name) {
      QDir().mkpath(QFileInfo(folder_.filePath("course/reads/" + name)).path());
      return QFile::link(target, folder_.filePath("course/reads/" + name));
    };
    QVERIFY(link(outside, "link/mine.h") && link(folder_.filePath("outside"), "folder-link/mine") &&
            link(folder_.filePath("course/scale.solution.cu"), "is-link/answer.cu") &&
            link("own", "is-folder-link"));
    QList<Expected> all{
        {"own",
         "#include <stdio.h>\n#include \"helper_cuda.h\"\n#include \"parts/three.cuh\"\n#if "
         "0\n#include \"/x\"\n#endif\n" +
             scaleWith("if (i < n) y[i] = THREE * x[i];"),
         "passed", ""},
        {"asks",
         "#if __has_include(\"" + outside + "\")\n#error TOP_SECRET\n#endif\n" + kRightScale,
         "passed", ""},
        {"asks-in-code",
         scaleWith("if (i < n) y[i] = 3 * x[i] + __has_include(\"" + outside + "\");"), "passed",
         ""},
        {"header", "#include \"k.cuh\"\n", "fault", "Line 3 of k.cuh: "},
        {"is-link", {}, "refused", "link"},
        {"is-folder-link", {}, "refused", "link"}};
    const QByteArray quoted = '"' + outside + '"';
    const std::pair<const char*, QByteArray> tries[] = {
        {"absolute", "#include " + quoted},
        {"angles", "#include <" + outside + '>'},
        {"up", "#include \"../../../outside/answer.h\""},
        {"through-cuda", "#include <cuda/../../../../../../../../.." + outside + '>'},
        {"solution", "#include \"scale.solution.cu\""},
        {"its-header", "#include \"../../scale.solution.cuh\""},
        {"neighbour", "#include \"../own/kept.cuh\""},
        {"by-course", "#include \"reads/own/kept.cuh\""},
        {"link", "#include \"mine.h\""},
        {"folder-link", "#include \"mine/answer.h\""},
        {"macro", "#define H " + quoted + "\n#include H"},
        {"next", "#include_next " + quoted},
        {"import", "#import " + quoted},
        {"digraph", "%:include " + quoted},
        {"splice", "#inc\\\nlude " + quoted},
        {"comment", "/* */ # /* */ include " + quoted},
        {"after-host", "void f() {} #include " + quoted},
        {"in-string", "__device__ char s[] = R\"(\n#include " + quoted + "\n)\";"},
        {"pasted", "#define C(a, b) a##b\n#if C(__has_, include)(" + quoted + ")\n#endif"}};
    for (const auto& [name, text] : tries)
      all.append({name, text + '\n' + kRightScale, "refused", "ubmission"});
    const QString surprises = surprisesIn("course/reads", all);
    QVERIFY2(surprises.isEmpty(), qPrintable(surprises));
  }

  /// Time is out of reach here, since merely touching a GiB takes seconds on some machines.
  void boundsWhatASubmissionTakes() {
    QString wide = QString::fromUtf8("// größer\n" + kRightScale).replace("\n", "\r\n");
    QDir().mkpath(folder_.filePath("bounds/pipe"));
    const Pipe pipe(folder_.filePath("bounds/pipe/answer.cu"));
    const QString surprises = surprisesIn(
        "bounds",
        {{"spins", scaleWith("while (*(volatile const int*)x > 0) {}"), "stopped", "never leaves"},
         {"counts", scaleWith("volatile unsigned k = 0; for (;;) k = k + 1;"), "stopped",
          "after the 100,000 instructions"},
         {"memory", "__device__ char big[1500000000];\n" + scaleWith("big[i] = 1;"), "stopped",
          "1.00 GiB of memory"},
         {"empty", "", "compile_error", "no such kernel"},
         {"binary",
          QByteArray("\x7F"
                     "ELF\0\1",
                     6),
          "refused", "answer.cu holds NUL bytes"},
         {"huge", QByteArray(5 << 20, '\n'), "refused", "larger than the limit"},
         {"pipe", {}, "refused", "pipe"},
         {"pasted", scaleWith("y[i] = x[i] \xE2\x80\x93 1;"), "refused", "Line 1: "},
         {"wide", QStringEncoder(QStringConverter::Utf16, QStringConverter::Flag::WriteBom)(wide),
          "passed", ""}},
        {"--instructions", "100000", "--timeout", "600"});
    QVERIFY2(surprises.isEmpty(), qPrintable(surprises));
  }

  void boundsItsProcessorTime() {
    QByteArray macros = "#define A0 1+\n";
    for (int at = 1; at < 40; ++at)
      macros += QString("#define A%1 A%2 A%2\n").arg(at).arg(at - 1).toUtf8();
    const QString surprises = surprisesIn(
        "time",
        {{"counts", scaleWith("volatile unsigned k = 0; for (;;) k = k + 1;"), "stopped",
          "while it ran, since a submission may take 4.00 s of processor time"},
         // It may run out of time or of memory first.
         {"macros", macros + scaleWith("y[0] = A39 1;"), "stopped", "while it was compiled"}},
        {"--instructions", "1000000000000", "--timeout", "4"});
    QVERIFY2(surprises.isEmpty(), qPrintable(surprises));
  }

  void marksAFlatDownloadAndWritesItsTable() {
    const QByteArray withHeader =
        "#include \"three.h\"\n" + scaleWith("if (i < n) y[i] = THREE * x[i];");
    folder_.put("flat/ann_1_7_scale.cu", withHeader);
    folder_.put("flat/ann_1_8_three.h", "#define THREE 3\n");
    folder_.put("flat/bob_2_9_scale.cu", withHeader);
    folder_.put("flat/cy_3_5_scale.cu", "#include \"ann_1_8_three.h\"\n" + kRightScale);
    folder_.put("flat/di_4_6_scale.cu", "#include \"ann_1_7_scale.cu\"\n");
    folder_.put("flat/=1+1,\"é\"\n.cu", scaleWith("if (i < 100) y[i] = 3 * x[i];"));
    folder_.put("flat/ed_5_3_scale.pdf", "");
    folder_.put("flat/fi_LATE_6_1_scale-1.cu", withHeader);
    folder_.put("flat/fi_LATE_6_2_three-1.h", "#define THREE 3\n");
    folder_.put("flat/fi_LATE_6_3_main.cu", "int main() {}");
    folder_.put("flat/gus_7_4_scale.cuh", kRightScale);
    folder_.put("flat/hal.cuh", kRightScale);
    folder_.put("flat/notes.pdf", "");
    folder_.put("flat/._ann_1_7_scale.cu", "");
    const QStringList arguments{folder_.filePath("flat"), "--json", "--csv",
                                folder_.filePath("marks.csv")};
    const KpadOutcome outcome = grade(arguments);
    QCOMPARE(outcome.exitCode, 0);
    QStringList outcomes;
    for (const QJsonValue& mark : marksIn(outcome))
      outcomes << mark["outcome"].toString() + ' ' + QString::number(mark["score"].toDouble());
    QCOMPARE(outcomes, (QStringList{"fault 0.25", "passed 1", "compile_error 0", "refused 0",
                                    "refused 0", "refused 0", "passed 1", "refused 0"}));
    const QJsonArray warnings = outcome.json()["warnings"].toArray();
    QCOMPARE(warnings.size(), 3);
    VERIFY_CONTAINS(warnings[0].toString(),
                    "fi_LATE_6_3_main.cu has none of the exercise's kernels");
    VERIFY_CONTAINS(warnings[1].toString(), "hal.cuh has one of the exercise's kernels");
    VERIFY_CONTAINS(warnings[2].toString(), "notes.pdf is not a .cu file");
    const QStringList lines = QString(folder_.get("marks.csv")).split('\n', Qt::SkipEmptyParts);
    QCOMPARE(lines.size(), 9);
    QCOMPARE(csv::split(lines[1])->first(3),
             (QStringList{folder_.filePath("flat/=1+1,\"é\" .cu"), "false", "0.25"}));
    QCOMPARE(grade(arguments + QStringList{"--jobs", "1"}).out, outcome.out);

    const QString before = QDir::currentPath();
    QDir::setCurrent(folder_.filePath("flat"));
    const KpadOutcome named = grade({"=1+1,\"é\"\n.cu", "--csv", "../marks.csv"});
    QDir::setCurrent(before);
    VERIFY_CONTAINS(named.out, ".cu: Fault, score 0.25\n  Line 1: With n = 33: ");
    VERIFY_CONTAINS(QString(folder_.get("marks.csv")), "\n\"'=1+1,");
    for (const char* input :
         {"flat/bob_2_9_scale.cu", "flat/ann_1_8_three.h", "course/scale.solution.cu"})
      QCOMPARE(grade({folder_.filePath("flat"), "--csv", folder_.filePath(input)}).exitCode, 2);
  }

  void findsEachStudentsFile() {
    folder_.put("folders/Ann Lee_1_assignsubmission_file/src/scale.cu", kRightScale);
    folder_.put("folders/Ann Lee_1_assignsubmission_file/old.cu", kWrongScale);
    folder_.put("folders/bob/main.cu", "int main() {}");
    folder_.put("folders/bob/kernel.CU", kRightScale);
    folder_.put("folders/cy/one.cu", kRightScale);
    folder_.put("folders/cy/two.cu", kWrongScale);
    folder_.put("folders/di/scale.zip", "");
    folder_.put("folders/ed/scale.cu", kMarkedLines + scaleWith(""));
    folder_.put("folders/ed/final.cu", kRightScale);
    folder_.put("folders/fi/scale.cu", "__global__ void scale(const int*, int*, int);\n");
    folder_.put("folders/fi/kernels.cu", kRightScale);
    folder_.put("folders/gus/a.cu", "#define K 3\n#include \"scale.cu\"\n");
    folder_.put("folders/gus/scale.cu", scaleWith("if (i < n) y[i] = K * x[i];"));
    folder_.put("folders/gus/old/a.cu", kWrongScale);
    const QString surprises = surprisesIn(
        "folders", {{"Ann Lee_1_assignsubmission_file", {}, "passed", "marked is src/scale.cu."},
                    {"bob", {}, "passed", ""},
                    {"cy", {}, "refused", "whether one.cu or two.cu"},
                    {"di", {}, "refused", "no .cu file"},
                    {"ed", {}, "passed", "marked is final.cu."},
                    {"fi", {}, "passed", "marked is kernels.cu."},
                    {"gus", {}, "passed", "marked is a.cu."}});
    QVERIFY2(surprises.isEmpty(), qPrintable(surprises));
    QCOMPARE(grade({folder_.filePath("folders/nobody")}).exitCode, 2);

    // Latin-1, which Qt's lists would leave out in silence.
    const QByteArray misspelt = folder_.put("latin/ann.cu", kRightScale).toUtf8() + "\xFC.cu";
    QCOMPARE(close(creat(misspelt.constData(), S_IRUSR)), 0);
    const KpadOutcome outcome = grade({folder_.filePath("latin")});
    unlink(misspelt.constData());
    QCOMPARE(outcome.exitCode, 3);
    VERIFY_CONTAINS(outcome.out, "1 of 1 submission passed. 1 more was not marked.");
  }

  void noStudentVanishes() {
    for (const char* name :
         {"wrapper/Lab 3/ann/scale.cu", "wrapper/Lab 3/bob/lab.cu", "wrapper/Lab 3/bob/old/lab.cu",
          "group/cy.cu", "group/di.cu", "few/ed_1_1_scale.cu", "few/fi_2_2_scale.cpp"})
      folder_.put(name, kRightScale);
    const QString handout = kMarkedLines + scaleWith("");
    folder_.put("group/scale.cu", handout.toUtf8());
    const FoundSubmissions found =
        findSubmissions(
            {folder_.filePath("wrapper"), folder_.filePath("group"), folder_.filePath("few")},
            {exercise_, handout})
            .value();
    QStringList names;
    for (const FoundSubmission& one : found.submissions) names << one.name.section('/', -1);
    QCOMPARE(names, (QStringList{"ann", "bob", "cy.cu", "di.cu", "scale.cu", "ed_1_1_scale.cu",
                                 "fi_2_2_scale.cpp"}));
    QCOMPARE(found.warnings,
             QStringList{folder_.filePath("wrapper/Lab 3/bob/old/lab.cu") +
                         " has one of the exercise's kernels, and was not marked."});
  }

  void aBrokenExerciseIsAnError_data() {
    QTest::addColumn<QByteArray>("lines");
    QTest::addColumn<QString>("message");
    const QByteArray start = "//> buffer float y[4]\n//> launch k<<<1, 4>>>(y)\n";
    QTest::newRow("error") << start + "//> expect y = nothing" << "broken.cu:3:";
    QTest::newRow("unchecked") << start << "an expect line";
    QTest::newRow("python") << "//> buffer float x[4] = 1\n" + start +
                                   "//> expect y = python(\"reference.py:f\", x)"
                            << "runs no host code";
    QTest::newRow("stray") << start + "//> expect y = *(y + 99)" << "does not run";
    QTest::newRow("case") << "//> let n = 4\n//> cases n = 4096\n" +
                                 QByteArray(start).replace("1, 4", "1, n") + "//> expect y = 1"
                          << "with n = 4096.";
    QTest::newRow("idle") << QByteArray(start).replace("y[4]", "y[4] = 1") + "//> expect y = 1"
                          << "do nothing";
    QTest::newRow("solution") << start + "//> expect y = 2" << "solution does not pass";
  }

  void aBrokenExerciseIsAnError() {
    QFETCH(QByteArray, lines);
    QFETCH(QString, message);
    const QByteArray kernel = "\n__global__ void k(float* y) { y[threadIdx.x] = 1; }\n";
    folder_.put("broken/reference.py", "");
    const QString solution = folder_.put("broken/broken.solution.cu", kernel);
    const KpadOutcome outcome = kpad({"grade", folder_.put("broken/broken.cu", lines + kernel),
                                      solution, "--csv", folder_.filePath("broken/marks.csv")});
    QCOMPARE(outcome.exitCode, 2);
    VERIFY_CONTAINS(outcome.err, message);
    QVERIFY(outcome.out.isEmpty() && !QFile::exists(folder_.filePath("broken/marks.csv")));
  }

  void aWeakCheckIsNotTheStudentsFault() {
    const QString exercise = folder_.put("weak/weak.cu", kWeakExercise);
    const QByteArray kernel =
        "#define STEP 1000\n__constant__ float weights[8];\ntemplate <int kWidth> __global__ void "
        "k(float* y) { y[threadIdx.x % kWidth] = weights[threadIdx.x] * STEP; }";
    const KpadOutcome outcome = kpad(
        {"grade", exercise, folder_.put("weak/a.cu", kernel),
         folder_.put("weak/b.cu", QByteArray(kernel).replace("weights", "own")),
         folder_.put("weak/c.cu",
                     QByteArray(kernel).replace(
                         "{ y", "{ for (volatile unsigned v = 0; kWidth == 8;) v = v + 1; y")),
         folder_.put("weak/d.cu", "__constant__ float weights[8];\n__global__ void k(float*) {}"),
         "--instructions", "100000", "--json"});
    QVERIFY2(marksIn(outcome)["a.cu"]["passed"] == true, qPrintable(outcome.out));
    VERIFY_CONTAINS(marksIn(outcome)["b.cu"]["reasons"][0].toString(),
                    "fills the variable weights");
    VERIFY_CONTAINS(marksIn(outcome)["a.cu"]["feedback"].toString(),
                    "with several orders of blocks");
    // The case after the endless one still counts.
    QCOMPARE(marksIn(outcome)["c.cu"]["cases_right"].toInt(), 2);
    VERIFY_CONTAINS(marksIn(outcome)["d.cu"]["reasons"][0].toString(), "is not a template");
    VERIFY_CONTAINS(outcome.json()["warnings"][0].toString(), "no random inputs");
    VERIFY_CONTAINS(outcome.json()["warnings"][1].toString(), "too loose");
  }
};

KERNELPAD_SUITE(MarkingTest)

}  // namespace kernelpad::test

#include "marking_test.moc"
