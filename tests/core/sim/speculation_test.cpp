#include <QTest>

#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Loads that the compiler makes in every lane, though the source makes them in one.
class SpeculationTest : public QObject {
  Q_OBJECT

  /// No barrier follows the statement, so only the thread that writes an element may read it there.
  QStringList racesOf(const QString& space, const QString& statement) {
    const VariantResult result = lab_.runOne(
        QString("%1 __align__(16) int p[66]; %1 float q[64];\n").arg(space) +
        "__global__ void k(const int* x, float* out, int rounds) {\n"
        "int t = threadIdx.x, s = 0; float f = 0;\n#pragma unroll 1\n"
        "for (int r = 0; r < rounds; ++r) { int v = x[r * 64 + t]; p[t] = v; q[t] = v;\n"
        "if (t < 2) p[64 + t] = r; __syncthreads();\n" +
        statement +
        "\n} out[t] = s + f + q[t] + p[t]; }\n"
        "//> buffer int x[4][64] = 4 + i\n//> buffer float out[65] = 0\n"
        "//> launch k<<<1, 64>>>(x, out, 4)");
    QStringList races;
    for (const Fault& fault : result.faults)
      races << (fault.kind == Fault::Kind::Race ? fault.message : "not a race: " + fault.message);
    if (!result.profile) races << "not run";
    return races;
  }

  Lab lab_{"sim"};

 private slots:
  void blamesOnlyTheLanesThatKeepTheValue_data() {
    QTest::addColumn<QString>("space");
    QTest::addColumn<QString>("statement");
    const auto row = [](const char* name, const char* statement, const char* space = "__shared__") {
      QTest::newRow(name) << space << statement;
    };
    row("selected at once", "if (t == WHO) s += p[0];");
    row("the condition comes later", "if (t == WHO) f += q[0];");
    row("the other branch", "if (t != WHO) s += 1; else s = max(s, p[0]);");
    row("and", "if (t == WHO && p[0] > s) s = p[0];");
    row("or", "if (t != WHO || p[0] > 9) ++s;");
    row("used after a branch", "if (t == WHO && p[0] > 3) out[64] = p[0];");
    row("two conditions", "if (t == WHO) s += r > 1 ? p[0] : 7;");
    row("two variables", "if (t == WHO) { s += p[0]; f += q[0]; }");
    row("one wide load", "s += (t == WHO ? p[64] : 0) + (t == 1 ? p[65] : 0);");
    row("global", "if (t == WHO) f += q[0];", "__device__");
    row("global, after a branch", "if (t == WHO && p[0] > 3) out[64] = p[0];", "__device__");
  }

  void blamesOnlyTheLanesThatKeepTheValue() {
    QFETCH(QString, space);
    QFETCH(QString, statement);
    QCOMPARE(racesOf(space, QString(statement).replace("WHO", "0")).join('\n'), "");
    VERIFY_CONTAINS(racesOf(space, statement.replace("WHO", "37")).join('\n'), "hread 37 ");
  }

  void aValueThatIsAlsoUsedElsewhereIsRead_data() {
    QTest::addColumn<QString>("statement");
    QTest::newRow("beside the select") << "v = p[0]; if (t == 0) s += v; f += v;";
    QTest::newRow("on both sides") << "v = p[0]; s += t == 0 ? v * v : v >> 1;";
    QTest::newRow("in another select") << "v = p[0]; if (t == 0) s += v; if (t == 37) f = v;";
    QTest::newRow("after the branch")
        << "v = p[0]; if (t == 0 && v > 3) out[64] = v; if (t == 37) atomicAdd(out + t, v);";
    QTest::newRow("in the next round") << "out[t] += s; s = p[0]; if (t == 0) f += s;";
  }

  void aValueThatIsAlsoUsedElsewhereIsRead() {
    QFETCH(QString, statement);
    VERIFY_CONTAINS(racesOf("__shared__", statement).join('\n'), "with no barrier between them");
  }
};

KERNELPAD_SUITE(SpeculationTest)

}  // namespace kernelpad::test

#include "speculation_test.moc"
