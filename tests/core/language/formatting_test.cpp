#include "core/language/formatting.h"

#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// With the real clang-format.
class FormattingTest : public QObject {
  Q_OBJECT

  QByteArray formatted(const FormatRequest& request) {
    const auto text =
        await<Result<QByteArray>>([&](const auto& done) { formatCode(request, *this, done); });
    return text ? *text : (text.error().message + ' ' + text.error().remedy).toUtf8();
  }

 private slots:
  void laysOutKernelsAndLaunches() {
    QCOMPARE(
        formatted({"a.cu",
                   "#include <b>\n#include <a>\n__global__ void k(int*x){*x=1;x[1]=2;}\nvoid "
                   "h(){k<<<1,2>>>(0);}\n",
                   4}),
        "#include <b>\n#include <a>\n__global__ void k(int* x) {\n    *x = 1;\n    x[1] = 2;\n}\n"
        "void h() { k<<<1, 2>>>(0); }\n");
    QCOMPARE(formatted({.name = "a.cu", .text = "int  a;\nint  b;\n", .lines = std::pair(2, 2)}),
             "int  a;\nint b;\n");
  }

  void leavesLinesAloneInAnyStyle() {
    const Folder folder;
    folder.put(".clang-format",
               "BasedOnStyle: LLVM\nColumnLimit: 24\nReflowComments: true\nUseCRLF: "
               "true\nDeriveLineEnding: false\n");
    const QByteArray lines =
        "//>let   n = 1 << 20   // a slider from 1 to very many  \n   //> launch k<<<1,1>>>(a, "
        "\\\n//>   b) // @kp0\n";
    const QByteArray text =
        formatted({folder.put("deep/a.cu", {}),
                   "// Some words that are too long\n" + lines + "// after\nint  a;\n"});
    QCOMPARE(text, "// Some words that are\n// too long\n" + lines + "// after\nint a;\n");
  }

  void namesWhatIsWrong() {
    const Folder folder;
    folder.put(".clang-format", "NoSuchKey: 1\n");
    VERIFY_CONTAINS(formatted({folder.filePath("a.cu"), "int  a;"}), "NoSuchKey");
    const ScopedVariable none("KERNELPAD_CLANG_FORMAT", folder.filePath("none"));
    VERIFY_CONTAINS(formatted({"a.cu", "int  a;"}), "apt-get install clang-format");
  }

  void anyTextComesBackFromItsMask() {
    QCOMPARE(checkOnJoinedTexts({"//>", "\n", "\\", "// @kp", "0", " "},
                                [](const QByteArray& text) {
                                  const MaskedText mask(text);
                                  return mask.restored(mask.masked()) == text;
                                }),
             "");
    QVERIFY(!MaskedText("//> a\nb").restored("b // @kp0"));
  }
};

KERNELPAD_SUITE(FormattingTest)

}  // namespace kernelpad::test

#include "formatting_test.moc"
