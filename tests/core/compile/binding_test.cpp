#include <QTest>

#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// A `launch` line picks its kernel, and fills in what it leaves out, as host code would.
class BindingTest : public QObject {
  Q_OBJECT

  test::Lab lab_{"sim"};

 private slots:
  void heedsPrototypes() {
    const test::Folder folder;
    const QString header = folder.put("old.h", "__global__ void staleInHeader(int* x, int n);\n");
    const VariantResult result = lab_.runOne("#include \"" + header + '"' + R"(
      //> buffer int a[6]
      //> launch stale<<<1, 1>>>(a, 1)
      //> launch staleInHeader<<<1, 1>>>(a + 1)
      //> launch defaulted<<<1, 1>>>(a + 2)
      //> launch sized<<<1, 1>>>(a + 3)
      //> launch byMacro<<<1, 1>>>(a + 4, 5)
      //> launch inner::defaulted<<<1, 1>>>(a + 5)
      //> expect a = i + 1
      #define PARAMETERS int* x, int n
      __global__ void stale(int* x);
      __global__ void defaulted(int*, int = 3);
      template <class T, int N = 4> __global__ void sized(T*);
      __global__ void byMacro(int*, int);
      namespace inner { __global__ void defaulted(int*, int = 6); }
      __global__ void stale(int* x, int n) { *x = n; }
      __global__ void staleInHeader(int* x) { *x = 2; }
      __global__ void defaulted(int* __restrict__ x, const int n) { *x = n; }
      template <class T, int N> __global__ void sized(T* x) { *x = N; }
      __global__ void byMacro(PARAMETERS) { *x = n; }
      namespace inner { __global__ void defaulted(int* x, int n) { *x = n; } })");
    VERIFY_VERDICT(result, Verdict::Correct);
  }

  void deducesFromParametersThatHaveNoName() {
    const VariantResult result = lab_.runOne(R"(
      //> buffer int a[10]
      //> launch tagged<<<1, 1>>>(a, Tag<1>())
      //> launch packed<<<1, 1>>>(a + 1, 'a', 2.0)
      //> launch guarded<<<1, 1>>>(a + 2)
      //> launch arrays<<<1, 1>>>(a + 3, a, nullptr)
      //> launch computed<<<1, 1>>>(a + 4, 5, Tag<4>())
      //> launch marked<<<1, 1>>>(a + 5, 6)
      //> launch partly<7><<<1, 1>>>(a + 6, Tag<0>())
      //> launch compared<8><<<1, 1>>>(a + 7)
      //> launch byMacro<int><<<1, 1>>>(a + 8, 9)
      //> launch less<1><<<1, 1>>>(a + 9)
      //> expect a = i + 1
      #define PARAMETERS T* x, int n
      template <int N> struct Tag { static constexpr int value = N; };
      template <bool, class T> struct If {};
      template <class T> struct If<true, T> { using type = T; };
      template <class T> __global__ static __launch_bounds__(32) void tagged(int* x, T) { *x = T::value; }
      template <class... T> __global__ void packed(int* x, T...) { *x = sizeof...(T); }
      template <class T, class = void, typename If<sizeof(T) == 4, int>::type = 0>
      __global__ void guarded(T* x) { *x = 3; }
      template <class T> __global__ void arrays(T* x, const T[], float (*)[4], int = 0) { *x = 4; }
      template <class T> __global__ void computed(T* x, decltype(T() + 1) n, Tag<sizeof(T)>) { *x = n; }
      template <class T> __global__ void marked([[maybe_unused]] T* x, int n) { *x = n; }
      template <int N, class T> __global__ void partly(int* x, T) { *x = N; }
      template <int N, typename If<N >= 4, int>::type = 0> __global__ void compared(int* x) { *x = N; }
      template <int N, typename If<N < 4, int>::type = 0> __global__ void less(int* x) { *x = 10; }
      template <class T> __global__ void byMacro(PARAMETERS) { *x = n; })");
    VERIFY_VERDICT(result, Verdict::Correct);
  }

  void followsConditionsInAHeading_data() {
    QTest::addColumn<QString>("kernel");
    QTest::addColumn<QString>("argumentsWithout");
    QTest::addColumn<QString>("argumentsWith");
    QTest::newRow("template line") << R"(
      #ifdef ON
      template <class T>
      #else
      typedef int T;
      #endif
      __global__ void k(T* x) { *x = 7; })"
                                   << "a" << "a";
    QTest::newRow("template line alone") << R"(
      typedef int U;
      #ifdef ON
      template <class U>
      #endif
      __global__ void k(U* x) { *x = 7; })"
                                         << "a" << "a";
    QTest::newRow("linkage and bounds") << R"(
      #ifdef __cplusplus
      extern "C"
      #endif
      __global__ void
      #ifdef ON
      __launch_bounds__(64)
      #endif
      k(int* x) { *x = 7; })" << "a" << "a";
    QTest::newRow("plain parameter") << R"(
      __global__ void k(int* x
      #ifdef ON
        , int n
      #endif
      ) { *x = 7; })" << "a" << "a, 1";
    QTest::newRow("template parameter") << R"(
      template <class T
      #if defined(ON) /* a comment
        of two lines */ && \
        1
        , int N = 7
      #endif
      > __global__ void k(T* x) { *x = 7; })"
                                        << "a" << "a";
    QTest::newRow("parameter") << R"(
      namespace { template <class T> __global__ void k(T* x,
      #ifdef ON
        int more,
      #endif
        int n = 7) { *x = n; } })"
                               << "a" << "a, 1";
    QTest::newRow("nested types") << R"(
      template <class T> __global__ void k(T* x,
      #if 0
        Missing
      #elif !defined(ON)
        int
      #else
        #if ON(1)
          float
        #else
          Missing
        #endif
      #endif
        n) { *x = n; })" << "a, 7" << "a, 7.5f";
    QTest::newRow("two headings") << R"(
      #ifdef ON
      template <class T> __global__ void k(T* x, int n)
      #else
      __global__ void k(int* x, int unused, int n)
      #endif
      { *x = n; })" << "a, 0, 7" << "a, 7";
    QTest::newRow("two headings with braces") << R"(
      #ifdef ON
      template <class T> __global__ void k(T* x, int n) { if (n > 0) {
      #else
      template <class T> __global__ void k(T* x) { const int n = 7; {
      #endif
        *x = n; } })" << "a" << "a, 7";
  }

  void followsConditionsInAHeading() {
    QFETCH(QString, kernel);
    QFETCH(QString, argumentsWithout);
    QFETCH(QString, argumentsWith);
    const test::Folder folder;
    const QString include = "#include \"" + folder.put("k.cuh", kernel.toUtf8()) + '"';
    const QString lines = "//> buffer int a[1]\n//> launch k<<<1, 1>>>(%1)\n//> expect a = 7\n";
    for (const QString& code : {kernel, include}) {
      const VariantResult without = lab_.runOne(lines.arg(argumentsWithout) + code);
      VERIFY_VERDICT(without, Verdict::Correct);
      const VariantResult with = lab_.runOne(lines.arg(argumentsWith) + "#define ON(x) x\n" + code);
      VERIFY_VERDICT(with, Verdict::Correct);
    }
  }

  void keepsLineNumbersAfterSuchAHeading() {
    const QString kernels = R"(
      #ifdef ON
      template <class T> __global__ void k(T* x
      #ifdef OFF
        , int n
      #endif
      ) { x[0] = __LINE__; } enum { kInBranch = __LINE__ };
      #else  // A comment
      template <class T> __global__ void k(T* x) { x[0] = __LINE__ - 2; } enum { kInBranch = 7 };
      #endif
      __global__ void later(int* x) { x[1] = kInBranch; x[2] = __LINE__ - 4; }
    )";
    const QString lines = R"(
      //> buffer int a[3]
      //> launch k<<<1, 1>>>(a)
      //> launch later<<<1, 1>>>(a)
      //> expect a = 7)";
    const test::Folder folder;
    for (const char* first : {"", "#define ON"}) {
      const QString code = first + kernels;
      const QString include = "#include \"" + folder.put("k.cuh", code.toUtf8()) + '"';
      for (const QString& text : {code, include}) {
        const VariantResult result = lab_.runOne(text + lines);
        VERIFY_VERDICT(result, Verdict::Correct);
      }
    }
  }
};

KERNELPAD_SUITE(BindingTest)

}  // namespace kernelpad

#include "binding_test.moc"
