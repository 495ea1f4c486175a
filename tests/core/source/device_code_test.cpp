#include "core/source/device_code.h"

#include <QRandomGenerator>
#include <QTest>

#include "core/source/foreign_text.h"
#include "core/source/launch_sites.h"
#include "core/source/pasted_characters.h"
#include "core/source/proposal.h"
#include "core/source/vocabulary.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

class DeviceCodeTest : public QObject {
  Q_OBJECT

  static QByteArrayList pieces() {
    return QByteArray(
               "__global__ void k|__device__ |int main()|void f(int a)|struct S |namespace n "
               "|template <|class T|>|(|)|{|}|[|]|int a|float* p|,|;|=|:|::|operator|constexpr "
               "|typedef |using namespace std;|extern \"C\"|k<<<|k<1><<<1, "
               "a>>>(p)|>>>|S()|\n#define M |M|\n#if 0\n|\n#ifdef "
               "A\n|\n#else\n|\n#endif\n|\n#include <vector>\n|\n#pragma "
               "x\n|\n|\\\n|\"|'|//|/*|*/|é|\xC2\xA0| |__shared__ |if (i < |atomicAdd(&|ceil")
        .split('|');
  }

 private slots:
  void neverMovesWhatItKeeps() {
    QCOMPARE(test::checkOnJoinedTexts(
                 pieces(),
                 [](const QByteArray& text) {
                   const SourceSet set({"/no such folder/a.cu", text}, {});
                   const QByteArrayList before = text.split('\n');
                   const QByteArrayList after = extractDeviceCode(set, {}).text.split('\n');
                   // Only what it writes itself may differ from both the original and a space.
                   const auto stays = [](const QByteArray& original, const QByteArray& kept) {
                     return kept.contains("_K(") || kept.contains("_J(") ||
                            kept.contains("extern\"C\" _") ||
                            std::ranges::equal(original, kept, [](char was, char is) {
                              return is == was || is == ' ';
                            });
                   };
                   return std::ranges::equal(before, after, stays);
                 }),
             "");
  }

  void keepsAKernelWholeAfterAnyHostFunction() {
    const QByteArrayList host = QByteArray(
                                    "f(a);|{ }|if (a < b) c = d > e;|k<<<1, 2>>>();|\"}\";|'{';|/* "
                                    "} */|// {\n|\n|\t|\"漢😀\";|R\"(})\";")
                                    .split('|');
    const QByteArray kernel = "__global__ void k(int* x) { *x = 1; }";
    QRandomGenerator random(1);
    for (int round = 0; round < 500; ++round) {
      QByteArray text = "int main() {";
      for (int count = random.bounded(12); count > 0; --count)
        text += host[random.bounded(host.size())];
      text += '}' + kernel;
      const SourceSet set({"a.cu", text}, {});
      const QByteArray code = extractDeviceCode(set, {}).text;
      QCOMPARE(code.indexOf(kernel), text.indexOf(kernel));
      QCOMPARE(spell(codeTokens(tokenize(code))), kernel);
    }
  }

  void readsAnyTextForItsLaunchesAndNames() {
    QCOMPARE(test::checkOnJoinedTexts(
                 pieces(),
                 [](const QByteArray& text) {
                   const SourceSet set({"/no such folder/a.cu", text}, {});
                   const Source& source = set.sources()[0];
                   const auto getsALaunch = [&](const ScannedKernel& kernel) {
                     return proposeLines(set, {{&source, &kernel},
                                               kernel.name,
                                               kernel.templateParameters.isEmpty(),
                                               kernel.parameters})
                         .join('\n')
                         .contains("//> launch ");
                   };
                   const std::optional<Diagnostic> pasted = findPastedCharacters(source.file);
                   return std::ranges::all_of(source.kernels, getsALaunch) &&
                          instancesLaunched(set).size() <= text.count("<<<") &&
                          termsOf(set, {}).size() <= text.size() &&
                          (!pasted || !pasted->fix.isEmpty()) &&
                          openCallAtEndOf(text).value_or(OpenCall()).offset <= text.size();
                 }),
             "");
  }

  void foreignTextCountsOnlyOutsideComments() {
    QCOMPARE(test::checkOnJoinedTexts(
                 {"{", "\\rtf", "\"cell_type\"", "<", "1", "%", "```", "\n", " ", "x"},
                 [](const QByteArray& text) {
                   return !findForeignText({"a.cu", "/*" + text + " */"}) &&
                          findForeignText({"a.cu", "/*" + text + " */\n%%" + text});
                 }),
             "");
  }
};

KERNELPAD_SUITE(DeviceCodeTest)

}  // namespace kernelpad

#include "device_code_test.moc"
