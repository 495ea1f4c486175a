#include "core/source/watch_expression.h"

#include <QTest>

#include "core/source/debug_markers.h"
#include "core/source/macro_listing.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

class WatchExpressionTest : public QObject {
  Q_OBJECT

  /// With every bracket that its structure allows.
  static QString spelled(const WatchExpression& expression) {
    using enum WatchExpression::Kind;
    QStringList parts;
    for (const WatchExpression& operand : expression.operands) parts << spelled(operand);
    const QString text = QString::fromStdString(expression.text);
    const QString number = QString::number(expression.integer);
    switch (expression.kind) {
      case Integer:
        if (text == "bool") return expression.integer != 0 ? "true" : "false";
        return number + (text.contains("unsigned") ? "u" : "") + (text.contains("long") ? "l" : "");
      case Real:
        return QString::number(expression.real, 'e', 17) + (text == "float" ? "f" : "");
      case Name:
        return expression.integer != 0 ? text + '@' + number : text;
      case Member:
        return '(' + parts[0] + ")." + text;
      case Index:
        return '(' + parts[0] + ")[" + parts[1] + ']';
      case Unary:
        return '(' + text + parts[0] + ')';
      case Binary:
        return '(' + parts.join(' ' + text + ' ') + ')';
      case Choice:
        return QString("(%1 ? %2 : %3)").arg(parts[0], parts[1], parts[2]);
      case Call:
        return text + '(' + parts.join(", ") + ')';
      case Cast:
        return "((" + text + ')' + parts[0] + ')';
    }
    return {};
  }

 private slots:
  void readsAsCDoes_data() {
    QTest::addColumn<QString>("outcome");
    QTest::newRow("row == 3 && col == 0") << "((row == 3) && (col == 0))";
    QTest::newRow("a - b - c * -d") << "((a - b) - (c * (-d)))";
    QTest::newRow("i & 1 == 0 || j << 2 < 5") << "((i & (1 == 0)) || ((j << 2) < 5))";
    QTest::newRow("*p->q[i@12].x") << "(*(((p).q)[i@12]).x)";
    QTest::newRow("a ? b : c ? 0x80000000 : 2147483648")
        << "(a ? b : (c ? 2147483648u : 2147483648l))";
    QTest::newRow("(size_t)n::m + max(010, 0b11)") << "(((unsigned long)m) + max(8, 3))";
    QTest::newRow("i = 3") << "To compare two values, write == and not =.";
    QTest::newRow("i++") << "The debugger cannot change a value, as ++ would.";
    QTest::newRow("a[1") << "It ends where \"]\" should come.";
    QTest::newRow("a b") << "\"b\" stands where an operator should come.";
    QTest::newRow("1.2.3") << "\"1.2.3\" is not a number.";
    QTest::newRow("99999999999999999999") << "\"99999999999999999999\" is not a number.";
  }

  void readsAsCDoes() {
    QFETCH(QString, outcome);
    const Result<WatchExpression> parsed = parseWatchExpression(QTest::currentDataTag());
    QCOMPARE(parsed ? spelled(*parsed) : parsed.error().message, outcome);
  }

  void refusesWhatIsTooLong() {
    QVERIFY(parseWatchExpression(QString(199, '(') + 'a' + QString(199, ')')));
    QVERIFY(parseWatchExpression(QString(1'000'000, '(')).error().message.contains("at most 400"));
  }

  void readsItsOwnSpellingOrSaysWhyNot() {
    const QByteArrayList pieces = {"a",     "b@2",  "a + b",    "1",         " 2u",     "0x1f",
                                   "1.5f",  "1e-3", "true",     "(",         ")",       "[i]",
                                   ".x",    "->y",  " - a",     "*",         " && b",   " == 3",
                                   " << 1", "!",    " ? a : b", "min(a, 2)", "(float)", "::"};
    QCOMPARE(test::checkOnJoinedTexts(
                 pieces,
                 [](const QByteArray& text) {
                   const Result<WatchExpression> parsed = parseWatchExpression(text);
                   if (!parsed) return !parsed.error().message.isEmpty();
                   const QString again = spelled(*parsed);
                   return again.size() > kLongestWatchExpression ||
                          parseWatchExpression(again).value_or(WatchExpression()) == *parsed;
                 }),
             "");
  }

  void findsWhatThePointerIsOn() {
    const QString line = "float é, t[4]; x = p->a[i + 1].b[j] + f().z; // y";
    const auto at = [&](const char* word) { return watchExpressionAt(line, line.indexOf(word)); };
    QCOMPARE(at("t[4"), "t[4]");
    QCOMPARE(at("p->") + '|' + at("a[i") + '|' + at("i +") + '|' + at("b[j"),
             "p|p->a[i + 1]|i|p->a[i + 1].b[j]");
    QCOMPARE(at("z;") + at("y") + at("="), "");
    QCOMPARE(watchExpressionAt("  float tile[4][4];", 9), "tile");
  }

  void marksSharedVariablesOfFunctionsOnly() {
    const QString text = withDebugMarkers(
        "namespace n { __shared__ int outer[2];\nvoid f() {\n  extern __shared__ __align__(8) P<1, "
        "2> a[], *b; // c\n} }");
    QVERIFY(text.contains("_1_a = &a;") && text.contains("_2_b = &b; // c\n") &&
            !text.contains("&outer"));
  }

  void marksOnlyTheValueParametersOfDeviceFunctions() {
    const QString text = withDebugMarkers(
        "template <class T, Layout L, int... R, int A = (1 > 2), std::size_t B, int C, unsigned "
        "int>\n"
        "__global__ void k(T) { L; R; A; B; int x; }\n"
        "template <int D> void host() { D; }\n"
        "template <int E> __device__ constexpr int f() { return E; }\n"
        "template <int F> struct S { __device__ int g() { return F; } };");
    QVERIFY(text.contains("= A;") && text.contains("= B;") && text.contains("= C;"));
    QCOMPARE(text.count("__kernelpad_template_"), 3);
  }

  void aListedMacroHasAMeaningOrAReason() {
    const QByteArrayList pieces = {"A", " ", "\n", "(", ")", "1", "+", "*", "?", ":", "\"", "/*"};
    const auto explains = [](const QByteArray& text) {
      return std::ranges::all_of(readMacroListing(text), [](const auto& macro) {
        return macro.second || !macro.second.error().message.isEmpty();
      });
    };
    QCOMPARE(test::checkOnJoinedTexts(pieces, explains), "");
  }

  void markersMoveNoLine() {
    const QByteArrayList pieces = {
        "__shared__ ", "float ",   "a",          "[4]",
        ";",           "{",        "}",          "\n",
        ",",           "<",        ">",          "(",
        "__align__",   "#define ", "namespace ", "template <int a> __device__ void f() {"};
    QCOMPARE(test::checkOnJoinedTexts(pieces,
                                      [](const QByteArray& text) {
                                        return withDebugMarkers(text).count('\n') ==
                                               text.count('\n');
                                      }),
             "");
  }
};

KERNELPAD_SUITE(WatchExpressionTest)

}  // namespace kernelpad

#include "watch_expression_test.moc"
