#include <QTest>

#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Races on global memory, and the ways of handing data over that are none.
class RacesTest : public QObject {
  Q_OBJECT

  /// The body starts on line 2, and 4 blocks of 64 threads run it.
  static QString fileOf(const QString& body) {
    return "__global__ void k(int* a, int* flag, int* out) { int t = threadIdx.x, b = blockIdx.x, "
           "i = b * 64 + t; volatile int *va = a, *vflag = flag;\n" +
           body +
           "\n}\n//> buffer int a[1024] = i\n//> buffer int flag[64] = 0\n"
           "//> buffer int out[256] = 0\n//> launch k<<<4, 64>>>(a, flag, out)";
  }

  /// Block 0 hands a[0] to block 1. The two lines are 2 and 3.
  static QString handOver(const QString& send, const QString& wait) {
    return "if (i == 0) { a[0] = 7; " + send + "; }\nif (i == 64) { " + wait +
           "; out[0] = va[0]; }";
  }

  /// One thread of each warp adds to a[0] under a lock.
  static QString locked(const QString& take, const QString& giveBack) {
    return "if (t % 32 == 0) { " + take + ";\n*va += i + 1;\n" + giveBack + "; }";
  }

  static QString inlinePtx(const QString& instruction, const QString& scope) {
    if (instruction.startsWith("st"))
      return QString(R"(asm volatile("%1.%2.s32 [%0], 1;" :: "l"(flag) : "memory"))")
          .replace("%1.%2", instruction + '.' + scope);
    return QString(
               R"(int seen; do asm volatile("LOAD.s32 %0, [%1];" : "=r"(seen) : "l"(flag) : "memory"); while (!seen))")
        .replace("LOAD", instruction + '.' + scope);
  }

  Lab lab_{"sim"};

 private slots:
  void findsARace_data() {
    QTest::addColumn<QString>("body");
    QTest::addColumn<QList<int>>("lines");
    QTest::addColumn<QString>("words");
    const auto row = [](const char* name, const QString& body, const QList<int>& lines,
                        const char* words) { QTest::newRow(name) << body << lines << words; };
    row("shift in place, between warps", "if (b == 0) { int x = a[t + 32];\na[t] = x; }", {2, 3},
        "put __syncthreads() between the two");
    row("shift in place, within a warp", "if (i < 32) { int x = a[t ^ 1];\na[t] = x; }", {2, 3},
        "__syncwarp()");
    row("shift in place, between blocks", "int x = a[i + 1]; __syncthreads();\na[i] = x;", {2, 3},
        "Blocks run in any order");
    row("barrier taken for the grid's",
        "if (t == 0) a[b] = -1; __syncthreads();\nif (i == 192) *out = a[0] + a[1];", {2, 3},
        "Thread 0 of block 3 reads a[0] on line 3, and thread 0 of block 0 writes it on line 2");
    row("one reader among many", "out[i] = a[5]; __syncthreads();\nif (i == 255) a[5] = 0;", {2, 3},
        "reads it on line 2");
    row("volatile stores", "if (t == 0) *va = b + 1;", {2, 2}, "Volatile does not");
    row("volatile data", "if (i == 0) *va = 9;\nif (i == 64) *out = *va;", {2, 3}, "Volatile");
    row("bytes against a word", "if (i == 0) *a = -1;\nif (i == 64) *out = ((char*)a)[3];", {2, 3},
        "reads a[0]");
    row("vector against a word",
        "if (b == 0) ((int4*)a)[t] = make_int4(1, 1, 1, 1);\nif (i == 64) *out = a[203];", {2, 3},
        "a[203] on line 3, and thread 50 of block 0");
    row("store against atomics", "if (i == 0) *a = 0; __syncthreads();\natomicAdd(a, 1);", {2, 3},
        "An atomic guards only against other atomics");
    row("read against atomics", "atomicAdd(a, 1); __syncthreads();\nif (t == 0) out[b] = *a;",
        {2, 3}, "atomically");
    row("volatile store against an atomic", "if (i == 0) atomicExch(a, 1);\nif (i == 32) *va = 2;",
        {2, 3}, "make both atomic");
    row("atomic of block scope", "atomicAdd_block(a, 1);", {2, 2}, "scope of the device");
    row("only one of block scope",
        "if (b == 0) atomicAdd_block(a, 1);\nif (b == 3) atomicMin(a, t);", {2, 3},
        "scope of the device");
    row("__device__ variable", "static int sum;\nsum += i; __syncthreads(); out[i] = 1;", {3, 3},
        "reads sum on line 3");
    row("through a table of pointers",
        "int* volatile table[2] = {a, out};\nif (t == 0) *table[flag[0]] = b + 1;", {3, 3}, "a[0]");

    row("half a warp synchronises",
        "if (i < 32) { a[t] = 0;\nif (t < 16) { __syncwarp(0xffff); out[t] = va[t + 16]; } }",
        {2, 3}, "a[16]");
    row("every block does the same work", "out[t] = a[t];", {2, 2}, "the same value this time");
    row("every block clears, and one adds",
        "if (t == 0) *flag = 0; __syncthreads();\nif (b == 3) atomicAdd(flag, 1);", {2, 3},
        "thread 0 of block 2");
    row("within a warp and between blocks", "a[t / 2] += i;", {2, 2}, "of block 1");
    row("source of a copy in flight",
        R"(__shared__ int s[64]; asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" :: "r"((unsigned)__cvta_generic_to_shared(s + t)), "l"(a + i) : "memory"); __syncthreads();
           a[i ^ 32] = 0; asm volatile("cp.async.wait_all;" ::: "memory"); out[i] = s[t];)",
        {2, 3}, "__syncthreads()");

    const QString wait = "while (atomicAdd(flag, 0) == 0) {}";
    row("flag with no fence", handOver("atomicExch(flag, 1)", wait), {2, 3}, "nothing to order");
    row("fence after the flag", handOver("atomicExch(flag, 1); __threadfence()", wait), {2, 3},
        "nothing to order");
    row("fence of block scope", handOver("__threadfence_block(); atomicExch(flag, 1)", wait),
        {2, 3}, "not __threadfence_block()");
    row("another flag", handOver("__threadfence(); atomicExch(flag + 1, 1)", "atomicAdd(flag, 0)"),
        {2, 3}, "nothing to order");
    row("write after the flag",
        handOver("__threadfence(); *vflag = 1; *va = 8", "while (!*vflag) {}"), {2, 3}, "a[0]");
    row("relaxed load", handOver(inlinePtx("st.release", "gpu"), inlinePtx("ld.relaxed", "gpu")),
        {2, 3}, "needs an acquire");
    row("relaxed store", handOver(inlinePtx("st.relaxed", "gpu"), inlinePtx("ld.acquire", "gpu")),
        {2, 3}, "nothing to order");
    row("only one thread waits",
        "if (i == 0) { *a = 7; __threadfence(); *vflag = 1; }\n"
        "if (i == 64) while (!*vflag) {} if (i == 96) *out = *a;",
        {2, 3}, "Thread 32 of block 1");

    const QString take = "while (atomicCAS(flag, 0, 1) != 0) {}";
    const QString giveBack = "__threadfence(); atomicExch(flag, 0)";
    row("lock given back with no fence", locked(take + " __threadfence()", "atomicExch(flag, 0)"),
        {3, 3}, "before it is given back");
    row("lock taken with no fence", locked(take, giveBack), {3, 3}, "right after taking the lock");
    row("lock taken with a block's fence", locked(take + " __threadfence_block()", giveBack),
        {3, 3}, "Call __threadfence() right after");
    row("a lock for each block",
        locked("while (atomicCAS(flag + b, 0, 1) != 0) {} __threadfence()",
               "__threadfence(); atomicExch(flag + b, 0)"),
        {3, 3}, "must be the same one");
  }
  void findsARace() {
    QFETCH(QString, body);
    QFETCH(QList<int>, lines);
    QFETCH(QString, words);
    const auto isBetweenTheLines = [&](const Fault& found) {
      const auto [first, second] =
          std::minmax({found.line.value_or(0), found.otherLine.value_or(0)});
      return found.kind == Fault::Kind::Race && found.warning && QList{first, second} == lines;
    };
    const VariantResult result = lab_.runOne(fileOf(body));
    QVERIFY2(!result.failed(), qPrintable(describe(result)));
    const auto race = std::ranges::find_if(result.faults, isBetweenTheLines);
    QVERIFY2(race != result.faults.end(), qPrintable(describe(result)));
    VERIFY_CONTAINS(race->message, words);
  }

  void warnsThoughTheResultIsRight_data() {
    QTest::addColumn<QString>("words");
    QTest::addColumn<QString>("text");
    QTest::newRow("barrier for the grid") << "reads part[0]" << R"(
//> let n = 1024
//> buffer int x[n] = 1
//> buffer int part[4] = 0
//> buffer int total[1] = 0
//> launch sum<<<4, 256>>>(x, part, total)
//> expect total = n

__global__ void sum(const int* x, int* part, int* total) {
  __shared__ int s[256];
  int t = threadIdx.x;
  s[t] = x[blockIdx.x * 256 + t];
  for (int h = 128; h > 0; h /= 2) {
    __syncthreads();
    if (t < h) s[t] += s[t + h];
  }
  if (t == 0) part[blockIdx.x] = s[0];
  __syncthreads();
  if (blockIdx.x == gridDim.x - 1 && t == 0)
    total[0] = part[0] + part[1] + part[2] + part[3];
})";
    QTest::newRow("block atomic across blocks") << "not atomic between blocks" << R"(
//> buffer int o[1] = 0
//> launch k<<<4,32>>>(o)
//> expect o = 128
__global__ void k(int* o){ atomicAdd_block(o, 1); })";
    QTest::newRow("inplace global one block") << "a[32]" << R"(
//> buffer int a[65] = i
//> launch k<<<1,64>>>(a)
//> expect a = i < 64 ? i + 1 : 64
__global__ void k(int* a){ a[threadIdx.x] = a[threadIdx.x + 1]; })";
    QTest::newRow("plain store vs atomic") << "total[0] atomically" << R"(
//> buffer int total[1] = 0
//> launch k<<<2,32>>>(total)
//> expect total = 64
__global__ void k(int* total){
  if (blockIdx.x == 0 && threadIdx.x == 0) *total = 0;
  __syncthreads();
  atomicAdd(total, 1);
})";
    QTest::newRow("volatile ww") << "writes o[0]" << R"(
//> buffer int o[1] = 0
//> launch k<<<2,1>>>(o)
__global__ void k(volatile int* o){ *o = blockIdx.x + 1; })";
  }
  void warnsThoughTheResultIsRight() {
    QFETCH(QString, words);
    QFETCH(QString, text);
    const VariantResult result = lab_.runOne(text);
    QVERIFY2(!result.failed() && !result.faults.isEmpty(), qPrintable(describe(result)));
    const Fault& race = result.faults.first();
    QVERIFY(race.kind == Fault::Kind::Race && race.warning && race.line && race.otherLine);
    VERIFY_CONTAINS(race.message, words);
  }

  void raisesNoAlarm_data() {
    QTest::addColumn<QString>("body");
    const auto row = [](const char* name, const QString& body) { QTest::newRow(name) << body; };
    row("own element", "a[i] += 1; va[i] *= 2;");
    row("shift in place with a barrier", "int x = a[i ^ 63]; __syncthreads(); a[i] = x;");
    row("shift in place with __syncwarp", "int x = a[i ^ 1]; __syncwarp(); a[i] = x;");
    row("halves of a warp apart",
        "a[i] = t; __syncwarp(t & 16 ? 0xffff0000 : 0xffff); out[i] = va[i ^ 15];");
    row("three members read, the fourth written",
        "int4* p = (int4*)a; int4 q = p[255 - i]; p[i].w = q.x + q.y + q.z;");
    row("the same in shared memory",
        "__shared__ int4 p[64]; p[t] = ((int4*)a)[t]; __syncthreads(); int4 q = p[63 - t]; p[t].w "
        "= "
        "q.x + q.y + q.z; __syncthreads(); out[i] = p[t ^ 1].w;");
    row("each half of a warp stores its sum", "out[i / 16] = a[i / 16];");
    row("atomic on a byte beside a plain one",
        "if (i == 0) { int old; do old = *va; while (atomicCAS(a, old, old | 1) != old); } if (i "
        "== "
        "64) ((char*)a)[3] = 1;");
    row("all set one shared value, and use it", "__shared__ int n; n = 5; out[i] = n;");
    row("neighbouring bytes", "((char*)a)[t * 4 + b] += 1;");
    row("halves of a word", "((short*)a)[2 * t + b % 2 + b / 2 * 128] += 1;");
    row("the same value from all", "if (a[i] % 3 == 0) *flag = 1;");
    row("atomics",
        "atomicAdd(a + t % 3, 1); atomicMax(a + 9, i); out[i] = atomicInc((unsigned*)flag, ~0u);");
    row("atomics of block scope within blocks",
        "if (t == 0) a[b] = 0; __syncthreads(); atomicAdd_block(a + b, t); __syncthreads(); out[i] "
        "= a[b];");
    row("slots from a counter", "if (i % 3) out[atomicAdd(flag, 1)] = i;");
    row("compare-and-swap loop",
        "int old = *a, seen; do { seen = old; old = atomicCAS(a, seen, seen * 3 + i); } while (old "
        "!= seen);");
    row("early exit by a flag", "if (*vflag) return; if (a[i] == 70) *vflag = 1;");
    row("named barrier",
        R"(if (t < 32) { a[i] = t; asm volatile("bar.arrive 1, 64;" ::: "memory"); }
           else { asm volatile("bar.sync 1, 64;" ::: "memory"); out[i] = a[i - 32]; })");

    row("atomic flag", handOver("__threadfence(); atomicExch(flag, 1)",
                                "while (atomicAdd(flag, 0) == 0) {} __threadfence()"));
    row("volatile flag, lowered again",
        handOver("__threadfence(); *vflag = 1", "while (!*vflag) {} *vflag = 0"));
    row("release and acquire",
        handOver(inlinePtx("st.release", "gpu"), inlinePtx("ld.acquire", "gpu")));
    row("relaxed between fences", handOver("__threadfence(); " + inlinePtx("st.relaxed", "sys"),
                                           inlinePtx("ld.relaxed", "sys") + "; __threadfence()"));
    row("flag in shared memory",
        "__shared__ volatile int ready; if (t == 0) ready = 0; __syncthreads();\n"
        "if (t == 32) { a[b] = 1; __threadfence_block(); ready = 1; }\n"
        "if (t == 0) { while (!ready) {} __threadfence_block(); out[b] = a[b]; }");
    row("one thread polls for its block",
        "__shared__ int go; if (b == 0) { a[t] = 1; __syncthreads(); if (t == 0) { "
        "__threadfence(); *vflag = 1; } return; }\n"
        "for (;;) { if (t == 0) go = *vflag; __syncthreads();\nif (go) break; __syncthreads(); } "
        "out[i] = a[t];");

    const QString take = "while (atomicCAS(flag, 0, 1) != 0) {} __threadfence()";
    row("lock", locked(take, "__threadfence(); atomicExch(flag, 0)"));
    row("lock given back by a volatile store", locked(take, "__threadfence(); *vflag = 0"));
    row("lock by exchange", locked("while (atomicExch(flag, 1)) {} __threadfence()",
                                   "__threadfence(); atomicExch(flag, 0)"));
    row("ticket lock", locked("int mine = atomicAdd(flag + 1, 1); while (*vflag != mine) {} "
                              "__threadfence()",
                              "__threadfence(); *vflag = mine + 1"));
    row("lock taken by every lane",
        "for (bool done = false; !done;) if (atomicCAS(flag + t % 2, 0, 1) == 0) { "
        "__threadfence(); "
        "va[t % 2] += i; __threadfence(); atomicExch(flag + t % 2, 0); done = true; }");
    row("lock held by a block", "if (t == 0) { " + take +
                                    "; } __syncthreads(); va[t] += b; __syncthreads();\n"
                                    "if (t == 0) { __threadfence(); atomicExch(flag, 0); }");
    row("the last block sums",
        "__shared__ bool last; a[i] = i; __threadfence(); __syncthreads();\n"
        "if (t == 0) last = atomicAdd(flag, 1) == 3; __syncthreads();\n"
        "if (last) { out[t] = a[t] + a[t + 64] + a[t + 128] + a[t + 192]; if (t == 0) *flag = 0; "
        "}");
    row("barrier for the grid, twice",
        "for (int round = 1; round <= 2; ++round) { int x = va[(i + 64) % 256 + round % 2 * 256];\n"
        "va[i + (round + 1) % 2 * 256] = x; __syncthreads();\n"
        "if (t == 0) { __threadfence(); atomicAdd(flag, 1); while (*vflag < 4 * round) {} "
        "__threadfence(); } __syncthreads(); }");
    row("chain of blocks",
        "if (t == 0 && b > 0) while (!vflag[b - 1]) {} __syncthreads();\n"
        "a[i] = t + (b > 0 ? va[i - 64] : 0); __syncthreads();\n"
        "if (t == 0) { __threadfence(); vflag[b] = 1; }");
    row("look-back scan",
        "if (t) return; int own = a[512 + b], sum = 0; va[b] = own; __threadfence(); vflag[b] = "
        "1;\n"
        "for (int p = b - 1; p >= 0; --p) { int state; do state = vflag[p]; while (!state);\n"
        "__threadfence(); sum += va[p + (state == 2 ? 8 : 0)]; if (state == 2) break; }\n"
        "va[b + 8] = sum + own; __threadfence(); vflag[b] = 2; out[b] = sum;");
    row("look-back scan with the value in the flag",
        "if (t) return; int own = a[b], sum = 0; vflag[b] = own * 4 + 1;\n"
        "for (int p = b - 1; p >= 0; --p) { int word; do word = vflag[p]; while (!word);\n"
        "sum += word / 4; if (word & 2) break; } vflag[b] = (sum + own) * 4 + 2; out[b] = sum;");
  }
  void raisesNoAlarm() {
    QFETCH(QString, body);
    for (const quint64 seed : {0, 1, 2}) {
      const VariantResult result = lab_.runOne(fileOf(body), {.seed = seed});
      QVERIFY2(result.faults.isEmpty(), qPrintable(describe(result)));
    }
  }

  void keepsQuietOnlyOfTheBuffersThatAllowIt() {
    const VariantResult result =
        lab_.runOne(fileOf("*a = i;\n*out = i;\n__shared__ int s; s = t; __syncthreads(); "
                           "if (t == 0) flag[b] = s;") +
                    "\n//> allow race in a, s");
    QVERIFY2(result.faults.size() == 1, qPrintable(describe(result)));
    VERIFY_CONTAINS(result.faults.first().message, "allow race in out");
  }

  void takesALaunchForABarrier() {
    const VariantResult result = lab_.runOne(
        "//> buffer int a[256] = 0\n//> launch k<<<4, 64>>>(a, 0)\n//> launch k<<<4, 64>>>(a, "
        "255)\n"
        "//> expect a = 2\n"
        "__global__ void k(int* a, int flip) { a[(blockIdx.x * 64 + threadIdx.x) ^ flip] += 1; }");
    VERIFY_VERDICT(result, Verdict::Correct);
    QVERIFY(result.faults.isEmpty());
  }

  void shufflesBlocksAndWarpsByTheSeed() {
    const auto order = [&](quint64 seed) {
      return lab_
          .runOne(
              "//> launch k<<<6, 128>>>()\n__global__ void k() { if (threadIdx.x % 32 == 0) "
              "printf(\"%d%d \", blockIdx.x, threadIdx.x / 32); }",
              {.seed = seed})
          .output.split(' ', Qt::SkipEmptyParts);
    };
    const QStringList plain = order(0);
    QCOMPARE(plain.size(), 24);
    QVERIFY(std::ranges::is_sorted(plain));
    QStringList shuffled = order(5);
    QCOMPARE(order(5), shuffled);
    QVERIFY(order(6) != shuffled);
    QVERIFY(!std::ranges::is_sorted(shuffled, {}, [](const QString& each) { return each[0]; }));
    QVERIFY(!std::ranges::is_sorted(shuffled.first(4)) ||
            !std::ranges::is_sorted(shuffled.last(4)));
    shuffled.sort();
    QCOMPARE(shuffled, plain);
  }

  void letsAShuffledChainOfManyBlocksFinish() {
    const VariantResult result = lab_.runOne(R"(
//> buffer int sum[700] = 0
//> launch k<<<700, 1024>>>(sum)
//> expect sum = i + 1
__global__ void k(volatile int* sum) {
  if (threadIdx.x != 0) return;
  int before = 0;
  while (blockIdx.x > 0 && (before = sum[blockIdx.x - 1]) == 0) {}
  sum[blockIdx.x] = before + 1;
})",
                                             {.seed = 3, .timeLimitSeconds = 120});
    VERIFY_VERDICT(result, Verdict::Correct);
    QVERIFY2(result.faults.isEmpty(), qPrintable(describe(result)));
  }

  void countsAtomicsAndBarriers() {
    const VariantResult result = lab_.runOne(
        fileOf("atomicAdd(a + t % 4, 1);\n__syncthreads();\nif (t < 8) atomicAdd(out + i, 1);"));
    QVERIFY2(result.profile, qPrintable(describe(result)));
    QCOMPARE(result.profile->total.count(Counter::Atomics), 256 + 32);
    QCOMPARE(result.profile->total.count(Counter::AtomicCollisions), 8 * 28);
    QCOMPARE(result.profile->total.count(Counter::Barriers), 8);
  }
};

KERNELPAD_SUITE(RacesTest)

}  // namespace kernelpad::test

#include "races_test.moc"
