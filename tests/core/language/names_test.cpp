#include "core/language/rpc_messages.h"
#include "core/source/built_in_members.h"
#include "core/source/file_outline.h"
#include "core/source/name_places.h"
#include "core/source/place_map.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// What the editor knows with no clangd.
class NamesTest : public QObject {
  Q_OBJECT

 private slots:
  void knowsTheMembersOfBuiltInTypes_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("members");
    for (const auto& [text, members] :
         {std::pair{"int i = blockIdx.", "x y z"},
          {"float4 v; v.", "x y z w"},
          {"void k(const uchar3* __restrict__ p) { p[a[0] + 1].", "x y z"},
          {"void k(int n, double2* p) { p->", "x y"},
          {"float2 a = f(1, 2), b; b.", "x y"},
          {"dim3 grid(4, 4); // int grid\n grid.", "x y z"},
          {"auto v = make_int2(1, 2); v.", "x y"},
          {"reinterpret_cast<const float4*>(p)[i].", "x y z w"},
          {"__half2 h; float s = t * h; h.", "x y"},
          {"wmma::fragment<wmma::accumulator, 16, 16, 16, float> c; c.", "x num_elements"},
          {"auto g = cg::this_grid(); g.",
           "sync thread_rank size num_threads block_rank num_blocks is_valid"},
          {"float4 v; } void g() { Particle v; v.", ""},
          {"float x = 1.", ""},
          {"float5 v; v.", ""}})
      QTest::newRow(text) << text << members;
  }

  void knowsTheMembersOfBuiltInTypes() {
    QFETCH(QString, text);
    QTEST(builtInMembersAtEndOf(text.toUtf8()).join(' '), "members");
  }

  void outlinesTextThatDoesNotCompile() {
    QStringList lines;
    for (const OutlineEntry& entry : outlineOf({"a.cu", R"(//> variant naive
#define KERNEL __global__ void
struct P { float x; };
__global__ void declared(int);
template <class T> __device__ T twice(T a) { return 2 * a; }
namespace n { __global__ void __launch_bounds__(64) k(P* p) { oops } }
int main() {})"}))
      lines << QString("%1 %2 %3%4")
                   .arg(entry.line)
                   .arg(static_cast<int>(entry.kind))
                   .arg(entry.name, entry.parameters);
    QCOMPARE(lines,
             (QStringList{"1 0 naive", "3 4 P", "5 2 twice(T a)", "6 1 k(P* p)", "7 3 main()"}));
  }

  void aLinesOwnWordsAreNoNames() {
    const SourceFile file("a.cu",
                          "//> buffer int image[4]\n//> variant image\n//> show image image\n"
                          "//> expect image = p.image  // image\n");
    QCOMPARE(usesInLines(file, "image"), (QList<qsizetype>{15, 51, 74}));
    QCOMPARE(declarationInLines(file, "image"), 15);
    QVERIFY(!nameAt(file, 5) && nameAt(file, 20)->inLine);
  }

  void aPlaceKeepsToItsCode() {
    const QByteArray before = "a;b;\n  c;";
    QCOMPARE(PlaceMap(before, "a;\nb;\nc;", {2, 5}, 4).after(2), 3);
    QCOMPARE(PlaceMap(before, "a;\nb;\nc;", {2, 5}, 4).after(4), 5);
    QCOMPARE(PlaceMap(before, "aaa;b;\n  d;", {1, 7}, 9).after(7), 9);
  }

  void anyTextIsTaken() {
    const QByteArrayList pieces{"float4 ",
                                "auto ",
                                "v",
                                ".",
                                "->",
                                "[",
                                "]",
                                "(",
                                ")",
                                "<",
                                ">",
                                ",",
                                "=",
                                "_cast",
                                "{",
                                "}",
                                "struct ",
                                "__global__ ",
                                "\n//> variant ",
                                "\n//> show "};
    QCOMPARE(checkOnJoinedTexts(
                 pieces,
                 [](const QByteArray& bytes) {
                   const SourceFile file("a.cu", QString::fromUtf8(bytes).toUtf8());
                   return builtInMembersAtEndOf(bytes + "v.").size() <= 4 &&
                          std::ranges::is_sorted(outlineOf(file), {}, &OutlineEntry::line) &&
                          std::ranges::all_of(usesInLines(file, "v"),
                                              [&](qsizetype at) { return file.text()[at] == 'v'; });
                 }),
             "");
  }

  void messagesComeWholeHoweverTheyAreCut() {
    QCOMPARE(checkOnJoinedTexts({"Content-Length: 2", "\r\n", "{}", "é"},
                                [](const QByteArray& bytes) {
                                  const QString text = QString::fromUtf8(bytes);
                                  RpcReader reader;
                                  int count = 0;
                                  for (const char byte : framedRpc({{"a", text}}).repeated(2)) {
                                    reader.append(QByteArray(1, byte));
                                    if (const auto message = reader.next().value())
                                      count += (*message)["a"] == text ? 1 : 9;
                                  }
                                  reader.append(bytes);
                                  reader.next();
                                  return count == 2;
                                }),
             "");
    RpcReader reader;
    reader.append("Content-Length: 999999999\r\n\r\n");
    QVERIFY(!reader.next());
  }
};

KERNELPAD_SUITE(NamesTest)

}  // namespace kernelpad::test

#include "names_test.moc"
