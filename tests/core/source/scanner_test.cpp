#include "core/engine/compile/source_rewrite.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

class ScannerTest : public QObject {
  Q_OBJECT

  static QByteArray skeletonOf(const QByteArray& text) {
    const SourceFile file("a.cu", text);
    return SourceRewrite(file.name(), {file.text()}, {}).skeleton();
  }

 private slots:
  void readsKernelHeads() {
    const QList<ScannedKernel> kernels = scanKernels(SourceFile("a.cu", R"(
      __global__ void declared(int);
      namespace ns {
      template <typename T, int N = (4 > 2)>
      __global__ void __launch_bounds__(N) scale(const T* __restrict__ x, Pair<T, N> p, float (*rows)[4], int n = 3) { '}'; /* { */ }
      }
      template <> __global__ void scale<int, 1>(unsigned, const Foo, ns::Bar) {})"));
    QCOMPARE(kernels.size(), 2);
    QCOMPARE(kernels[0].name, "scale");
    QCOMPARE(kernels[0].templateParameters[1].name, "N");
    QByteArrayList names;
    for (const ScannedParameter& parameter : kernels[0].parameters + kernels[1].parameters)
      names.append(parameter.name);
    QCOMPARE(names.join(','), "x,p,rows,n,,,");
    QCOMPARE(kernels[0].parameters[2].type, "float (*)[4]");
    QVERIFY(kernels[0].parameters[3].hasDefault() && !kernels[0].redeclares &&
            kernels[1].redeclares);
  }

  void skeletonOutlastsEditsToBodiesAndComments() {
    const QByteArray before = skeletonOf("int a;\n__global__ void k() { a; }\nint b;");
    QCOMPARE(
        skeletonOf(
            "int a; // why\n\n__global__ void k() {\n#pragma unroll\n  for (;;) {}\n}\nint b;"),
        before);
    QVERIFY(skeletonOf("int a;\n__global__ void k(int) { a; }\nint b;") != before);
    QVERIFY(
        skeletonOf("__global__ void k() {\n#define LATER 1\n}").contains("\n#define LATER 1\n"));
  }

  void anyTextKeepsItsPositions() {
    const QByteArrayList pieces =
        QByteArray(
            "__global__ void k|template <|>|(|)|{|}|int a|,|;|=|::|\n#define T "
            "1|\n|\\\n|\"|'|R\"x(|)x\"|//|/*|*/|1'0|é| |*|[|]|...")
            .split('|');
    QCOMPARE(test::checkOnJoinedTexts(
                 pieces,
                 [](const QByteArray& text) {
                   const SourceFile file("a.cu", text);
                   qsizetype end = 0;
                   for (const Token& token : file.tokens()) {
                     if (token.offset < std::exchange(end, token.end()) ||
                         text.mid(token.offset, token.end() - token.offset) != token.bytes())
                       return false;
                   }
                   const Experiment experiment{.tunes = {{{"T"}, {{"2"}}}},
                                               .variants = {{{"v"}, {{{"k"}}}}}};
                   const SourceRewrite rewrite(file.name(), {file.text()}, experiment);
                   const QByteArray whole = rewrite.whole(false);
                   return whole.size() == text.size() && whole.count('\n') == text.count('\n') &&
                          rewrite.skeleton().size() <= 40 * (text.size() + 1);
                 }),
             "");
  }
};

KERNELPAD_SUITE(ScannerTest)

}  // namespace kernelpad

#include "scanner_test.moc"
