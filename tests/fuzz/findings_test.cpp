#include "core/analysis/sanitizer_log.h"
#include "core/assembly/listing.h"
#include "core/assembly/symbols.h"
#include "core/base/cbor.h"
#include "core/engine/compile/log_mapper.h"
#include "core/engine/sim/ptx/lexer.h"
#include "core/engine/sim/ptx/parser.h"
#include "core/ipc/answer_checks.h"
#include "core/source/device_code.h"
#include "core/source/host_call_sites.h"
#include "core/source/lesson_text.h"
#include "core/source/pasted_characters.h"
#include "core/source/proposal.h"
#include "core/source/sliders.h"
#include "core/storage/recording.h"
#include "core/storage/stored_run.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"
#include "tests/support/suite.h"

namespace kernelpad::fuzz {

/// Inputs that broke an invariant, or took time or memory out of all proportion. Each goes through
/// its target, which throws if it breaks one again, and must then give the right result.
class FuzzFindingsTest : public QObject {
  Q_OBJECT

  static QByteArray replayed(FuzzTarget target, const QByteArray& input) {
    target(input);
    return input;
  }

  static SourceFile directives(const QByteArray& text) {
    return sourceFrom(replayed(fuzzDirectives, text)).value();
  }

  static SourceFile code(const QByteArray& text) {
    return sourceFrom(replayed(fuzzSourcePass, text)).value();
  }

  /// The text on each of many lines, with the line's number for "@".
  static QByteArray numbered(const QByteArray& text, int count) {
    QByteArray lines;
    for (int number = 1; number <= count; ++number)
      lines += QByteArray(text).replace('@', QByteArray::number(number)) + '\n';
    return lines;
  }

  static QString mistakeIn(const QByteArray& text) {
    QList<Diagnostic> diagnostics;
    parseExperiment(directives(text), diagnostics);
    return diagnostics.value(0).message;
  }

  static QStringList proposalFor(const QByteArray& text) {
    const SourceSet set(code(text), {});
    const ScannedKernel& kernel = set.sources()[0].kernels[0];
    return proposeLines(set, {{&set.sources().front(), &kernel},
                              kernel.name,
                              kernel.templateHead.isEmpty(),
                              kernel.parameters});
  }

  static QList<Diagnostic> mapped(const QByteArray& log) {
    return mapKernelLog({.log = replayed(fuzzLogs, log)}, {}, {"a.cu", "int x;"}, {{}, {}});
  }

  static Result<History> recorded(const QByteArray& rows) {
    return readRecording(
        fileHolding(replayed(fuzzRecording, "format,time,interval_ms,gpu,xids,machine\n" + rows)));
  }

 private slots:
  void aSymbolThatDoublesWithEachPartStaysMangled() {
    // f(P<int, int>, P<that, that>, ...)
    const auto nested = [](int depth) {
      QByteArray symbol = "_Z1f1PIiiE";
      for (int part = 0; part < depth; ++part)
        symbol += "S_I" + ('S' + QByteArray::number(part, 36).toUpper() + '_').repeated(2) + 'E';
      return symbol;
    };
    QCOMPARE(demangleFunction(nested(1)).parameterTypes->last(), "P<P<int, int>, P<int, int> >");
    QCOMPARE(demangleFunction(replayed(fuzzSymbols, nested(60))).name, nested(60));
  }

  void theFirstOfThousandsOfLaunchesAreDescribed() {
    const SourceFile file("a.cu", "__global__ void k() {}\nint main() {\n" +
                                      QByteArray("k<<<1, 1>>>();\n").repeated(20'000) + '}');
    const SourceSet set(file, {});
    const QList<HostCallSite> sites = findHostCallSites({&set});
    QVERIFY(!sites.isEmpty() && sites.size() < 1000);
    QCOMPARE(sites.first().function, "launch");
  }

  void everyTargetTakesNothingAndNoise() {
    for (const FuzzTarget target : fuzzTargets()) {
      QVERIFY_THROWS_NO_EXCEPTION(target({}));
      QVERIFY_THROWS_NO_EXCEPTION(target(QByteArray("\xFF{\"(<\\\n//> \1").repeated(9)));
    }
  }

  void aQuoteIsClosedOnlyByItsOwnKind() {
    // moc cannot read raw strings whose quotes do not pair up.
    for (const char* value : {"`x\\`", "`x'", "'x`", "R`(x`"})
      QCOMPARE(mistakeIn("//> let a = " + QByteArray(value).replace('`', '"')),
               "this quote is never closed");
    QCOMPARE(mistakeIn(QByteArray("//> let a = f(`x\\\\`, '`', R`(`)`)").replace('`', '"')), "");
  }

  void onlyBracesMayHoldASemicolon() {
    QCOMPARE(mistakeIn("//> buffer float y[n;]"), "a ; has no place here");
    QCOMPARE(mistakeIn("//> let a = [] { for (;;) return 1; }()"), "");
  }

  void aMacroCannotRunOnIntoTheFile() {
    QCOMPARE(mistakeIn(R"(//> options -DA="/"*)"), R"(--define-macro cannot take "A=/*")");
    QVERIFY(!parseMacro("A=R\"(") && !parseMacro("A=1\\ "));
    QCOMPARE(parseMacro("A=\"/*\" /* c */")->value, "\"/*\" /* c */");
  }

  void aSliderStaysAmongIntegers() {
    const Slider slider =
        slidersOf(directives("//> let a = 5 // 1e19 to 10000000000000900000"), false).value(0);
    QCOMPARE(slider.literalAt(slider.steps()), "16");
    QVERIFY(slidersOf(directives("//> let a = 1 << -4u\n//> let b = 1 << 0.5"), false).isEmpty());
  }

  void aLessonWithoutItsHintKeepsItsCode() {
    QCOMPARE(splitLesson(directives("// a \\\n// # Hint\n// b\nint x;").text()).copy,
             "// a \\\n//\nint x;");
  }

  void aLessonMayStartWithAnyRun() {
    const QByteArray stars = numbered(QByteArray(19'000, '*'), 20);
    QCOMPARE(splitLesson(directives("/*\n# Title\n" + stars + "*/ int x;").text()).title, "Title");
    const QByteArray blanks = numbered(QByteArray(19'000, ' '), 20);
    QCOMPARE(splitLesson(directives(blanks + "int x;").text()).code, "int x;\n");
  }

  void aMarkerWithinADirectiveStartsAComment() {
    QVERIFY(!findPastedCharacters(code(QByteArray("//>").repeated(6000) + " “a”")));
  }

  void aPastedCharacterAfterABackslashIsOnItsOwnLine() {
    const Diagnostic found = findPastedCharacters(code("auto s = \"one\\\ntwo”;")).value();
    QCOMPARE(found.line, 2);
    QCOMPARE(found.column, 4);
    QCOMPARE(found.fix.first().line, 2);
    QCOMPARE(found.fix.first().column, 4);
  }

  void aCallMayHaveBracketsInItsTemplateArguments() {
    QCOMPARE(mistakeIn("//> call a::f<(1 > 2), g(3)>(b < c, (d));"), "");
  }

  void aCommentBesideATitleIsNoPartOfIt() {
    for (const QByteArray heading :
         {"# Loops <!-- open: pane Warps -->", "# <!-- open: pane Warps --> Loops",
          "# Loops <!-- open:\npane Warps -->", "# Loops <!-- to do -->"})
      QCOMPARE(splitLesson(replayed(fuzzDirectives, "/*\n" + heading + "\n*/")).title, "Loops");
  }

  void aLiteralOverTwoLinesIsProposedOnOne() {
    QCOMPARE(proposalFor("template <int N = sizeof(\"a\\\nb\")> __global__ void k() {}"),
             QStringList{R"(//> launch k<sizeof("ab")><<<1, 32>>>())"});
  }

  void defaultsThatDoubleATypeComeToAnEnd() {
    QByteArray head = "template <";
    for (int at = 0; at < 40; ++at)
      head += QString("class T%1 = P<T%2, T%2>, ").arg(at).arg(at + 1).toUtf8();
    QCOMPARE_LT(proposalFor(head + "int N> __global__ void k(T0 a) {}").last().size(), 4000);
  }

  void aValueAssignedOverAndOverIsUnknown() {
    QCOMPARE(proposalFor("__global__ void k(float x) {} int main() { float x = 2;" +
                         numbered("; x = (&", 5000) + numbered(")", 5000) + "; k<<<1, 1>>>(x); }"),
             QStringList{"//> launch k<<<1, 1>>>(1.0f)"});
  }

  void aKernelInEndlessNamespacesIsNotScanned() {
    const QList<ScannedKernel> kernels =
        scanKernels(code(numbered("namespace aaaaaaaa { __global__ void k() {}", 2000)));
    QCOMPARE(kernels.size(), 100);
    QCOMPARE(kernels[1].scope, "aaaaaaaa::aaaaaaaa::");
  }

  void aKernelOutlivesWhatIsNeverClosed_data() {
    QTest::addColumn<QByteArray>("before");
    QTest::newRow("template heads") << numbered("template < }", 10'000);
    QTest::newRow("angles") << numbered("a < }", 10'000);
    QTest::newRow("lambdas") << "__device__ void f() {" + numbered("a[0](", 3000) +
                                    numbered(")", 3000) + '}';
    QTest::newRow("namespaces") << "using namespace " + numbered("a", 10'000) + "cuda;";
  }

  void aKernelOutlivesWhatIsNeverClosed() {
    QFETCH(QByteArray, before);
    const QByteArray kernel = "__global__ void k() {}";
    const SourceSet set(code(before + kernel), {});
    QVERIFY(extractDeviceCode(set, {}).text.endsWith(kernel));
  }

  void aHeaderThatManyPathsReachIsFollowedOnce() {
    QByteArrayList files;
    QList<HeaderText> headers;
    for (int next = 1; next <= 7; ++next)
      files.append(numbered("#include \"" + QByteArray::number(next) + ".h\"", 50));
    files.append("");
    replayed(fuzzSourcePass, files.join('\f'));
    for (int at = 1; at <= 7; ++at) headers.append({QString("%1.h").arg(at), files[at]});
    const SourceSet set(sourceFrom(files[0]).value(), {}, headers);
    QCOMPARE(extractDeviceCode(set, {}).headers.size(), 7);
  }

  void eachMissingHeaderIsWatchedOnce() {
    const SourceSet set(code(numbered("#include \"m@.h\"", 2000).repeated(2)), {});
    QCOMPARE(set.dependencies().size(), 2000);
  }

  void aLineThatNoFileHasIsLeftOut() {
    for (const QByteArray& line : QByteArrayList{"0", "99999999999"}) {
      const Diagnostic error = mapped("a.cu(" + line + "): error: x").value(0);
      QVERIFY(error.message == "x" && error.file == "a.cu" && !error.line);
      const QByteArray fault = "========= Invalid\n=========     at f in bugs.cu:" + line;
      QVERIFY(!parseSanitizerLog(replayed(fuzzLogs, fault), "bugs.cu", {}).at(0).line);
      const QByteArray ptx = replayed(
          fuzzListings, ".entry k(\n{\n\t.loc\t1 " + line + " 1\nret;\n}\n.file 1 \"a.cu\"");
      QVERIFY(!PtxOutline(ptx, "a.cu").entries().at(0).line);
      QVERIFY(!readPtx(ptx, "a.cu").at(0).lines.at(0).sourceLine);
      const QByteArray sass =
          replayed(fuzzListings, "\t.section\t.text.k,\n\t//## File \"a.cu\", line " + line +
                                     "\n  /*0000*/ EXIT ;");
      QVERIFY(!readSass(sass, "a.cu").at(0).lines.at(0).sourceLine);
    }
  }

  void aSizeIsMadeReadableOnce() {
    QCOMPARE(mapped("ptxas error : 0x0x10 bytes").value(0).message, "0x16 bytes");
  }

  void aLongLogHasEachMessageOnce() {
    QCOMPARE(mapped(numbered("a.cu(1): warning: x@", 1000).repeated(2)).size(), 1000);
    const QByteArray faults = numbered("========= Invalid\n=========     at f in bugs.cu:@", 1000);
    QCOMPARE(parseSanitizerLog(replayed(fuzzLogs, faults.repeated(2)), "bugs.cu", {}).size(), 1000);
  }

  void ptxErrorsHaveTheirLineAfterManyUnreadableInstructions() {
    const auto why = [](const QByteArray& body) -> QString {
      try {
        sim::ptx::parse(viewOf(replayed(fuzzPtx, ".version 8.0 .entry k() {" + body)));
      } catch (const sim::ptx::SyntaxError& error) {
        return error.what();
      }
      return {};
    };
    QCOMPARE(why(numbered("a ?;", 2000) + '?'), "line 2001 has ? where a name should be");
    QCOMPARE(why(numbered("{", 999) + numbered("}", 1000)), "");
    QCOMPARE(why(numbered("{", 1000) + numbered("}", 1001)), "its braces are nested too deeply");
  }

  void aRecordingsLastMomentCountsTowardsItsGpus() {
    const QByteArray many = numbered("1,2030-01-01T00:00:00Z,1000,@,,", 64);
    QCOMPARE(recorded(many).value().gpus().size(), 64);
    QVERIFY(recorded(many + "1,2030-01-01T00:00:01Z,1000,0,,")
                .error()
                .message.endsWith("a recording may have 64 GPUs at most."));
  }

  void aRecordingsWrongCellIsNamed() {
    QVERIFY(recorded("1,1960-01-01T00:00:00Z,1000,0,,")
                .error()
                .message.endsWith("which is not a time since 1970."));
    QVERIFY(recorded("1,2030-01-01T00:00:00Z,1000,0,79 x,")
                .error()
                .message.endsWith(R"(line 2: xids is "79 x", which is not a list of numbers.)"));
  }

  void aMachinesNameThatIsCutShortIsNoNewMachine() {
    const QByteArray start = "1,2030-01-01T00:00:00Z,1000,0,,lab7\n1,2030-01-01T00:00:01Z,1000,0,,";
    QCOMPARE(recorded(start + "la").value().gpus().size(), 1);
    QCOMPARE(recorded(start + "lab7").value().span().length(), 1000);
    QCOMPARE(recorded(start + "lab8").value().gpus().size(), 2);
  }

  void aSamplesIntervalAndReadingsMustBeInReason() {
    const auto isSound = [](qint64 interval, double reading) {
      const MachineSample sample{.intervalMilliseconds = interval,
                                 .gpus = {{.readings = {{.value = reading}}}}};
      return protocol::isSoundAnswer(
          requests::Sample(),
          {1, protocol::Kind::Reply, cbor::write(requests::Reply<MachineSample>{sample})});
    };
    QVERIFY(isSound(INT_MAX, 1e19));
    for (const qint64 interval : {INT64_MIN, INT64_MAX}) QVERIFY(!isSound(interval, 1));
    for (const double reading : {1e300, -1e300, qQNaN()}) QVERIFY(!isSound(1000, reading));
  }

  void storedTimesMustBeInOrderAndInReason() {
    const auto read = [](const QByteArray& times) {
      return readStoredRun(fileHolding(replayed(
          fuzzStoredRun,
          R"({"format": 1, "variants": [{"verdict": "correct", "time_us": {)" + times + "}}]}")));
    };
    QCOMPARE(read(R"("p05": 2, "median": 2, "p95": 3)")->variants[0].microseconds->p95, 3);
    for (const char* times :
         {R"("p05": 2, "median": 4, "p95": 3)", R"("p05": 1e-300, "median": 1, "p95": 1e300)"})
      QVERIFY(read(times).error().message.endsWith("has no variant that passed and can be timed."));
  }
};

KERNELPAD_SUITE(FuzzFindingsTest)

}  // namespace kernelpad::fuzz

#include "findings_test.moc"
