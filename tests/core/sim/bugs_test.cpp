#include <QTest>

#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// What the simulator says of a kernel's bugs: the kind, the line, and who did what.
class BugsTest : public QObject {
  Q_OBJECT

  using Kind = Fault::Kind;

  /// The body starts on line 2, and 2 blocks of 64 threads run it.
  VariantResult run(const QString& body) {
    return lab_.runOne(
        "__global__ void k(int* in, int* out, int* blank) { int t = threadIdx.x, i = blockIdx.x * "
        "64 + t; "
        "__shared__ int s[64];\n" +
        body +
        "\n}\n//> buffer int in[128] = i\n//> buffer int out[128] = 0\n//> buffer int blank[128]\n"
        "//> launch k<<<2, 64, 16>>>(in, out, blank)");
  }

  static void addColumns() {
    QTest::addColumn<QString>("body");
    QTest::addColumn<Kind>("kind");
    QTest::addColumn<int>("line");
    QTest::addColumn<QString>("words");
  }

  static void row(const char* name, const char* body, Kind kind, int line, const char* words) {
    QTest::newRow(name) << body << kind << line << words;
  }

  void checkFirstFault(bool warning) {
    QFETCH(QString, body);
    QFETCH(QString, words);
    const VariantResult result = run(body);
    QVERIFY2(!result.faults.isEmpty(), qPrintable(describe(result)));
    const Fault& fault = result.faults.first();
    VERIFY_CONTAINS(fault.message, words);
    QTEST(fault.kind, "kind");
    QTEST(fault.line.value_or(0), "line");
    QCOMPARE(fault.warning, warning);
    QCOMPARE(result.failed(), !warning);
    QCOMPARE(describe(run(body)), describe(result));
  }

  Lab lab_{"sim"};

 private slots:
  void explainsAnError_data() {
    addColumns();
    row("read past the end", "int x = in[i + 1];\nout[i] = x;", Kind::OutOfBounds, 2,
        "Thread 63 of block 1 reads in[128], but in has 128 elements.");
    row("write before the start", "out[i - 1] = 1;", Kind::OutOfBounds, 2,
        "Thread 0 of block 0 writes out[-1]");
    row("far enough to land in another buffer", "out[i + 100000] = 1;", Kind::OutOfBounds, 2,
        "writes out[100000]");
    row("shared array", "s[t + 1] = t;\n__syncthreads(); out[i] = s[1];", Kind::OutOfBounds, 2,
        "s[64], but the shared array s has");
    row("dynamic shared memory",
        "extern __shared__ int d[]; d[t] = t;\n__syncthreads(); out[i] = d[1];", Kind::OutOfBounds,
        2, "d[4], but the launch gives dynamic shared memory 16 bytes");
    row("local array", "int a[4] = {t, 1, 2, 3}; a[in[1]] = 0;\nout[i] = a[in[t]];",
        Kind::OutOfBounds, 3,
        "Thread 4 of block 0 reads a[4], but the local array a has 4 elements");
    row("null pointer", "*(int*)(size_t)in[0] = 1;", Kind::OutOfBounds, 2,
        "through a null pointer");
    row("misaligned", "int4 v = *(int4*)(in + 1);\nout[i] = v.x + v.y + v.z + v.w;",
        Kind::Misaligned, 2, "16 bytes at in[1]");
    row("unwritten buffer", "int x = blank[i];\nout[i] = x + 1;", Kind::Uninitialised, 2,
        "Thread 0 of block 0 reads blank[0], which nothing has written");
    row("sum into an unwritten buffer", "atomicAdd(blank, t);", Kind::Uninitialised, 2,
        "updates blank[0] atomically");
    row("unwritten shared memory", "if (t < 60) s[t] = t; __syncthreads();\nout[i] = s[63 - t];",
        Kind::Uninitialised, 3, "shared s[63]");
    row("read before the barrier", "s[t] = t;\nout[i] = s[63 - t];", Kind::Race, 2,
        "no barrier between them");
    row("write after a read",
        "s[t] = t; __syncthreads();\nout[i] = s[63 - t];\ns[t] = in[i]; __syncthreads(); out[i] += "
        "s[0];",
        Kind::Race, 3, "thread 63 writes it on line 4");
    row("race with the next pass of a loop",
        "for (int k = 0; k < in[3]; ++k) {\ns[t] = k;\n__syncthreads();\nout[i] += s[63 - t]; }",
        Kind::Race, 5,
        "line 4 does not separate them. If they are in different passes of a loop, add a second "
        "__syncthreads() at the end of its body.");
    row("race within a warp", "s[t] = t;\nout[i] = s[t ^ 1];", Kind::Race, 3,
        "Thread 0 of block 0 reads shared s[1] on line 3, and thread 1 writes it on line 2");
    row("barrier under a condition", "if (t < 40)\n__syncthreads();\nout[i] = t;", Kind::Barrier, 3,
        "Only 40 of the 64 threads of block 0");
    row("barrier in an uneven loop",
        "for (int k = t; k < 100; k += 64) { out[i] += k;\n__syncthreads(); }\nin[i] = 1;",
        Kind::Barrier, 3, "Only 36 of the 64");
    row("two barriers",
        "if (t < 32) { s[t] = 1;\n__syncthreads(); out[i] = s[0]; } else { in[i] = "
        "3;\n__syncthreads(); atomicAdd(out, 1); }",
        Kind::Barrier, 4, "waits at another on line 3");
    row("shuffle that lanes never join",
        "if (t % 2)\nout[i] = __shfl_sync(~0u, t, 0);\n__syncthreads();", Kind::Barrier, 3,
        "Neither can ever go on");
    row("skipped barrier that lets a race happen",
        "s[t] = in[i];\nif (t < 32) __syncthreads();\nout[i] = s[63 - t];", Kind::Barrier, 3,
        "Thread 32 goes round it");
    row("skipped barrier in a function",
        "struct F { static __device__ __noinline__ void sync() { __syncthreads(); } };\n"
        "s[t] = in[i]; if (t < 32) F::sync();\nout[i] = s[63 - t];",
        Kind::Barrier, 2, "Thread 32 goes round it");
    row("shuffle from a lane outside the mask",
        "int v = t;\nif (t % 32 < 16) v += __shfl_down_sync(0xffff, v, 8);\nout[i] = v;",
        Kind::Barrier, 3, "from lane 16, which the mask 0x0000ffff leaves out");
    row("mask without the caller", "\nout[i] = __shfl_sync(0xffff, t, 0);", Kind::Barrier, 3,
        "the mask 0x0000ffff, which leaves out its own lane, 16");
    row("unequal masks", "\nout[i] = __shfl_sync(t % 2 ? ~0u : ~2u, t, 0);", Kind::Barrier, 3,
        "but that lane gives the mask 0xffffffff");
    for (const char* operation : {"* 2", "* 3", ">> 8", "& 0x7f000000", "^ 1"}) {
      QTest::addRow("partly written, then %s", operation)
          << QString(
                 "if (t < 3) ((char*)blank)[blockIdx.x * 256 + t] = 0; __syncthreads();\n"
                 "if (t == 0) out[i] = blank[i] %1;")
                 .arg(operation)
          << Kind::Uninitialised << 3 << "reads blank[0]";
    }
    row("assert", "\nassert(i != 70);", Kind::Assert, 3,
        "Thread 6 of block 1 fails the assertion `i != 70`");
    row("endless loop", "\nwhile (((volatile int*)in)[t] != 5) {}\nout[i] = 1;", Kind::Other, 3,
        "never leaves the loop on line 3");
    row("lock that is never released", "\nwhile (atomicCAS(out, 0, 1) != 0) {}", Kind::Other, 3,
        "never leaves the loop");
    row("null texture", "\nout[i] = tex1Dfetch<int>(in[0], i);", Kind::Other, 3,
        "Thread 0 of block 0 uses a null texture object");
    row("past a block of the heap", "int* p = (int*)malloc(8);\np[in[2]] = 1; free(p);",
        Kind::OutOfBounds, 3, "writes (malloc on line 2)[2], but (malloc on line 2) has 8 bytes");
    row("use after free", "volatile int* p = new int(t); delete p;\nout[i] = *p;",
        Kind::OutOfBounds, 3, "after it was freed");
    row("second free", "void* volatile p = malloc(8); free(p);\nfree(p);", Kind::OutOfBounds, 3,
        "a second time");
    row("layered cube map", "\nout[i] = texCubemapLayered<int>(in[0], i, 1, 1, 0);",
        Kind::Unsupported, 3, "layered");
  }
  void explainsAnError() { checkFirstFault(false); }

  void blamesNoEarlyExitOnThreadsThatSkippedABarrier() {
    const VariantResult result =
        run("auto swap = [&](int v) { s[t] = v; __syncthreads();\n"
            "v = s[t ^ 1]; __syncthreads(); return v; };\n"
            "out[i] = t < 32 ? swap(in[i]) : 0;");
    QVERIFY2(result.faults.size() == 1, qPrintable(describe(result)));
    VERIFY_CONTAINS(result.faults.first().message, "Thread 32 goes round it");
  }

  void warns_data() {
    addColumns();
    row("two blocks write one address", "out[t] = i;", Kind::Race, 2,
        "Thread 0 of block 1 writes out[0] on line 2, and thread 0 of block 0");
    row("sum without an atomic", "*out += in[i];", Kind::Race, 2, "out[0]");
    row("return before a barrier", "if (i >= 100) return;\n__syncthreads(); out[i] = 1;",
        Kind::Barrier, 3, "Thread 36 has already left");
  }
  void warns() { checkFirstFault(true); }

  void raisesNothingForCorrectCode_data() {
    QTest::addColumn<QString>("body");
    for (const char* body :
         {"s[0] = in[5]; __syncthreads(); out[i] = s[0];",
          "int x = blank[i]; out[i] = in[0] ? x : 1;", "s[t] = t; __syncwarp(); out[i] = s[t ^ 1];",
          "blank[i] = t; __syncthreads(); out[i] = blank[i ^ 63];",
          "if (t == 0) out[i] = 1; __syncthreads(); if (t == 1) out[i - 1] = 2;",
          "if (blockIdx.x == 1) __syncthreads(); out[i] = 1;"})
      QTest::newRow(body) << body;
  }
  void raisesNothingForCorrectCode() {
    QFETCH(QString, body);
    const VariantResult result = run(body);
    QVERIFY2(result.faults.isEmpty(), qPrintable(describe(result)));
  }

  void refusesNewerHardwareByName_data() {
    QTest::addColumn<QString>("code");
    QTest::addColumn<QString>("words");
    const auto add = [](const char* code, const char* words) {
      QTest::newRow(words) << code << words;
    };
    add(R"(asm volatile("{ .reg .b32 a; cvt.rn.satfinite.tf32.f32 a, 0f00000000; }");)",
        "cvt.rn.satfinite.tf32.f32");
    add("asm volatile(\"tcgen05.fence::before_thread_sync;\");", "fifth-generation tensor cores");
    add(R"(asm volatile("multimem.st.b32 [%0], 0;" :: "l"(0ll + threadIdx.x));)",
        "memory shared among GPUs");
  }
  void refusesNewerHardwareByName() {
    QFETCH(QString, code);
    QFETCH(QString, words);
    const VariantResult result = lab_.runOne(
        "//> options -arch=sm_100a\n//> launch k<<<1, 128>>>()\n__global__ void k() {\n" + code +
        "}");
    VERIFY_VERDICT(result, Verdict::Fault);
    VERIFY_CONTAINS(result.faults.first().message, words);
    QCOMPARE(result.faults.first().kind, Kind::Unsupported);
    QCOMPARE(result.faults.first().line, 4);
  }

  void countsEachLine() {
    const VariantResult result =
        run("s[t] = in[2 * t];\n__syncthreads();\nif (t % 4 == 0)\nout[i] = s[t / 4 % 2 * 32];");
    QVERIFY2(result.profile, qPrintable(describe(result)));
    const auto on = [&](int line) {
      return std::ranges::find(result.profile->lines, line, &LineCounts::line)->counts;
    };
    QCOMPARE(on(2).count(Counter::GlobalLoadRequests), 4);
    QCOMPARE(on(2).count(Counter::GlobalLoadSectors), 32);
    QCOMPARE(on(4).count(Counter::DivergentBranches), 4);
    QCOMPARE(on(5).count(Counter::SharedLoadWavefronts), 8);
    QCOMPARE(on(5).count(Counter::BankConflicts), 4);
    QCOMPARE(on(5).count(Counter::ActiveLanes), 8 * on(5).count(Counter::Instructions));
  }
};

KERNELPAD_SUITE(BugsTest)

}  // namespace kernelpad::test

#include "bugs_test.moc"
