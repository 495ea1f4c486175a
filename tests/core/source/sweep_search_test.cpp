#include "core/analysis/sweep_search.h"

#include <QRandomGenerator>

#include "core/engine/compile/compiler.h"
#include "core/hardware/sim_info.h"
#include "core/source/bounds.h"
#include "core/source/sweep_sizes.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Which combinations a sweep tries: by its `where` lines, its sizes and its budget.
class SweepSearchTest : public QObject {
  Q_OBJECT

  static Experiment experimentOf(const QString& text) {
    QList<Diagnostic> diagnostics;
    return parseExperiment({"a.cu", text.toUtf8()}, diagnostics);
  }

  static Result<SweepCandidates> search(const QString& text, const QStringList& over = {}) {
    const Experiment experiment = experimentOf(text);
    return sweepSpaceOf(experiment, over, {}).and_then([&](const SweepSpace& space) {
      return findCandidates(experiment, space, true);
    });
  }

  using Costs = std::function<std::optional<double>(qsizetype)>;

  /// Its tries in order. It hears of them only when it waits if `late`, and else at once.
  static QList<qsizetype> triesOf(SweepSearch search, const Costs& costOf, bool late = false) {
    QList<qsizetype> tries;
    for (qsizetype told = 0; !search.finished(); told = tries.size()) {
      // Each try takes a second.
      while (const auto next = search.next(static_cast<double>(tries.size()))) {
        tries.append(*next);
        if (!late) break;
      }
      for (qsizetype at = tries.size(); at-- > told;) search.record(tries[at], costOf(tries[at]));
    }
    return tries;
  }

  /// T0, T1 and so on, each from 1 to 10.
  static QString tunes(int count) {
    QString lines;
    for (int at = 0; at < count; ++at)
      lines += QString("//> tune T%1 = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10\n").arg(at);
    return lines;
  }

  static QString anyExpression(QRandomGenerator& random, int depth) {
    const auto oneOf = [&](const QString& words) {
      const QStringList all = words.split(' ');
      return all[random.bounded(static_cast<int>(all.size()))];
    };
    if (depth == 0) return oneOf("A B C A B C half 1 2 5 -3 2u 1.5 010 sizeof(int) simulated !A");
    const QString left = anyExpression(random, depth - 1);
    const QString right = anyExpression(random, random.bounded(depth));
    const QString form = oneOf("%1 %1 (%1) (%1)/3 (%1)%4 ((%1)>>1) (A?%1:B) ceil_div((%1)+0,2)");
    const QString sign = oneOf("+ - * < <= > >= == != && || and or");
    return QString(form).replace("%1", left + ' ' + sign + ' ' + right);
  }

 private slots:
  void findsAFewAmongVeryMany() {
    const SweepCandidates seven = search(tunes(6) + "//> where T0+T1+T2+T3+T4+T5 < 8").value();
    QVERIFY(seven.certain);
    QCOMPARE(seven.combinations, (QList<qsizetype>{0, 1, 10, 100, 1000, 10'000, 100'000}));
    const QString product = "//> let p = T0*T1*T2*T3*T4*T5\n//> where p <= 2\n";
    QCOMPARE(search(tunes(12) + product + "//> where T6+T7+T8+T9+T10+T11 == 6")
                 .value()
                 .combinations.size(),
             7);
    QCOMPARE(search("//> let n = 1\n" + tunes(1) + "//> where n % T0 == 0", {"n=7,1<<3"})
                 .value()
                 .combinations.size(),
             6);
  }

  void refusesTooMany() {
    QCOMPARE(search(tunes(5)).value().combinations.size(), kMostSweptCombinations);
    for (const QString& text : {tunes(6), tunes(14), tunes(6) + "//> where T5 > 8"})
      VERIFY_CONTAINS(search(text).error().message, "100,000 combinations at most");
    VERIFY_CONTAINS(search(tunes(9) + "//> where fits(T0)").error().message, "one by one");
    VERIFY_CONTAINS(search(tunes(30)).error().message, "Even before its where lines");
  }

  void leavesToTheCompilerWhatOnlyItKnows() {
    for (const char* lines :
         {"//> where T0 > kLimit", "//> where T0 * sizeof(int) > 99", "//> where T0 - 11u < 0",
          "//> where T0 / 0 > 1", "//> where T0 + 2147483647 < 0", "//> where T0 > 99 OR_TRUE",
          "//> tune S = 9 - 9\n//> where 2 * S == 9", "//> where T0 > m\n//> let m = 99"}) {
      const SweepCandidates found = search(tunes(1) + lines).value();
      QVERIFY2(!found.certain && found.combinations.size() == 10, lines);
    }
  }

  void agreesWithTheCompiler() {
    Compiler compiler;
    QRandomGenerator random(1);
    int certain = 0;
    int pruned = 0;
    for (int round = 0; round < 60; ++round) {
      const QString text =
          "//> tune A = -2, 0, 3\n//> tune B = 1, 7, (2 + 2)\n//> tune C = 2, 9\n"
          "//> let half = (A + B) / 2\n//> where " +
          anyExpression(random, 1 + round % 3);
      const SweepSpace space = sweepSpaceOf(experimentOf(text), {}, {}).value();
      QList<QStringList> combinations;
      for (qsizetype at = 0; at < space.size(); ++at) combinations.append(space.assignmentsAt(at));
      const QList<bool> admitted =
          compiler.admit({.name = "a.cu", .text = text, .device = simulatorInfo()}, combinations);
      if (admitted.isEmpty()) continue;  // such as the remainder of a double
      const SweepCandidates found = search(text).value();
      for (qsizetype at = 0; at < space.size(); ++at) {
        const bool kept = found.combinations.contains(at);
        QVERIFY2(kept == admitted[at] || (kept && !found.certain), qPrintable(text));
      }
      certain += found.certain ? 1 : 0;
      pruned += found.combinations.size() < space.size() ? 1 : 0;
    }
    QVERIFY(certain > 10 && pruned > 10);
  }

  void knowsWhichAxesAreSizes() {
    const auto sizes = [](const QString& lines, const QStringList& named = {}) {
      const SourceFile file(
          "a.cu",
          "//> tune B = 32, 64\n//> tune N = 8, 16\n//> let m = 4\n//> let cells = m * m\n" +
              lines.toUtf8());
      const Experiment experiment = experimentOf(file.text());
      SweepSpace space = sweepSpaceOf(experiment, {"m=1,2"}, {}).value();
      const Result<void> marked = markSizes(space, named, experiment, file);
      return marked ? space.sizeAt(0).join(' ') : marked.error().message;
    };
    const QString sum = "//> buffer int x[cells] = i\n//> buffer int sums[cells / B] = 0\n";
    QCOMPARE(sizes(sum), "m=1");
    QCOMPARE(sizes(sum + "//> work flops = N"), "N=8");
    QCOMPARE(sizes("//> buffer int y[N]\n//> buffer int t[B] = 1\n//> scratch t"), "N=8");
    QCOMPARE(sizes("//> buffer int y[kAll]\n#define SIDE (N + 1)\nconstexpr int kAll = max(1, "
                   "SIDE), kOther = B;"),
             "N=8");
    QCOMPARE(sizes("//> buffer int y[N]\n//> buffer int t[B] = 1\n//> work bytes = size(y)"),
             "N=8");
    const QString loop = "//> repeat %1\n//> launch k<<<1, 1>>>()\n//> end";
    QCOMPARE(sizes(loop.arg("m")), "m=1");
    QCOMPARE(sizes(loop.arg("64 / m")), "");
    QCOMPARE(sizes(sum, {"N", "B"}), "B=32 N=8");
    QCOMPARE(sizes(sum, {"none"}), "");
    VERIFY_CONTAINS(sizes(sum, {"cells"}), "is not swept");
  }

  void aSearchKeepsToItsBudgetAndRepeats() {
    const Experiment experiment = experimentOf(tunes(4) + "//> where T0 + T1 < 12");
    SweepSpace space = sweepSpaceOf(experiment, {"T2=1,2"}, {}).value();
    space.axes[2].isSize = true;
    const SweepCandidates allowed = findCandidates(experiment, space, true).value();
    // Each size has its best elsewhere, and a fifth of the points fail.
    const Costs costOf = [](qsizetype at) {
      return at % 5 == 4
                 ? std::nullopt
                 : std::optional<double>(1 + std::abs(at - (at / 10 % 2 == 0 ? 642 : 1217)));
    };
    const QList<qsizetype> tries = triesOf({space, allowed, {.tries = 100}, 1}, costOf);
    QVERIFY(tries.size() == 200 && QSet<qsizetype>(tries.begin(), tries.end()).size() == 200);
    QVERIFY(std::ranges::all_of(tries, [&](qsizetype at) { return allowed.mayAllow(at); }));
    QVERIFY(tries.first(100).contains(642) && tries.last(100).contains(1217));
    QCOMPARE(triesOf({space, allowed, {.tries = 100}, 1}, costOf, true), tries);
    QVERIFY(triesOf({space, allowed, {.tries = 20}, 2}, costOf).first(20) != tries.first(20));
    QCOMPARE(SweepSearch(space, allowed, {}, 0).planned(), 2 * 55);
    const QList<qsizetype> timed = triesOf({space, allowed, {.seconds = 30}, 1}, costOf);
    QVERIFY(timed.size() == 30 && space.problemOf(timed[14]) != space.problemOf(timed[15]));
    const SweepCandidates few{allowed.combinations.first(90)};
    QCOMPARE(triesOf({space, few, {.tries = 100}, 1}, costOf).size(), 90);
  }

  void aSearchTakesASpaceTooLargeToList() {
    const Experiment experiment = experimentOf(tunes(9) + "//> where T8 % 2 == 0");
    const SweepSpace space = sweepSpaceOf(experiment, {}, {}).value();
    const SweepCandidates sample = findCandidatesToSearch(experiment, space, true, 0).value();
    QVERIFY(std::abs(static_cast<double>(sample.combinations.size()) / sample.share - 5e8) < 1e7);
    const QList<qsizetype> tries =
        triesOf({space, sample, {.tries = 64}, 0}, [](qsizetype at) { return 1 + at; });
    QVERIFY(tries.size() == 64 &&
            std::ranges::all_of(tries, [](qsizetype at) { return at % 2 == 1; }));
    // The neighbours of its best are not in the sample.
    QVERIFY(!std::ranges::all_of(tries,
                                 [&](qsizetype at) { return sample.combinations.contains(at); }));
  }

  void aRangeHoldsTheValueOfEachOfItsPoints() {
    const auto holds = [](const QByteArray& tail) {
      const QByteArray text = "x" + tail;
      BoundedExpressions expressions;
      const auto x = expressions.addInput(Bounds{-3, 4});
      const auto id = expressions.add(tokenize(text), [x](const Token& name) {
        return name.text == "x" ? std::optional(x) : std::nullopt;
      });
      const BoundedExpressions::Value range = id ? expressions.valueOf(*id) : std::nullopt;
      for (qint64 point = -3; range && point <= 4; ++point) {
        expressions.setInput(x, Bounds{point, point});
        expressions.evaluate();
        const BoundedExpressions::Value& value = expressions.valueOf(*id);
        if (!value || value->low < range->low || value->high > range->high) return false;
      }
      return true;
    };
    QCOMPARE(checkOnJoinedTexts({"+x",        "-3",
                                 "*x",        "*-x",
                                 "/2",        "/-2",
                                 "/x",        "%3",
                                 "+3<<2",     ">>1",
                                 "<x",        "==2",
                                 "!=x",       "&&x",
                                 "||0",       "&5",
                                 "?x:9",      "*max(x,1)",
                                 "+min(x,2)", "*(x+1)",
                                 "*65536",    "-ceil_div(x+3,2)"},
                                holds),
             "");
  }
};

KERNELPAD_SUITE(SweepSearchTest)

}  // namespace kernelpad::test

#include "sweep_search_test.moc"
