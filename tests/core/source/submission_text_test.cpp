#include "core/source/submission_text.h"

#include <QRegularExpression>

#include "core/source/text_file.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

class SubmissionTextTest : public QObject {
  Q_OBJECT

  /// Every header is "own/0", and only yes.h is found.
  static tl::expected<QByteArray, Diagnostic> plain(const QString& text) {
    return plainSubmissionText(
        "a.cu", text,
        {[](const QString&, bool) { return tl::expected<QByteArray, QString>("\"own/0\""); },
         [](const QString& name, bool) { return name == "yes.h"; }});
  }

 private slots:
  void keepsCodeOnItsLines() {
    const auto text = plain(
        "#define A 1 /* a\nb */ + \\ \n2\n//> let n = 1\n#line 9\n#pragma nv_diag_suppress 549\n"
        "#pragma unroll\n/* c\n*/ x _Pragma(\"GCC system_header\")\n"
        "#if __has_include(<yes.h>) + __has_include(\"no.h\") + defined(__has_include)\n# include "
        "<a.h>\n#endif");
    QStringList lines = QString(text.value()).split('\n');
    for (QString& line : lines) line = line.simplified();
    QCOMPARE(lines.join('|'),
             "#define A 1 + 2||||||#pragma unroll||x|#if 1 + 0 + defined(__cplusplus)|#include "
             "\"own/0\"|#endif|");
    QVERIFY(!findStrayDirective({{"a.cu", *text}}, "own/"));
  }

  void takesTheConditionsThatPeopleWrite() {
    QVERIFY(
        !findStrayDirective({{"a.cu",
                              "#define N (2 * (3 + 1))\n#define CAT(a, b) a##b\n#define S(x) #x\n"
                              "#if defined(CAT) && !defined S and (N > 4 || __CUDA_ARCH__ >= 800)\n"
                              "printf(\"#1 # include\");\n#elif CAT(1, 0) > N\n#endif\n"}},
                            "own/"));
  }

  void noTextThatPassesNamesAnotherFile() {
    const QByteArrayList pieces{"#",        "%:",
                                "include",  "#include",
                                " \"/x\"",  " <x>",
                                "\n",       "\\\n",
                                "\\",       "/*",
                                "*/",       "//",
                                "\"",       "'",
                                "R\"(",     ")\"",
                                " ",        "\f",
                                "#if ",     "#if 0\n",
                                "#endif",   "__has_include(",
                                "_Pragma(", ")",
                                "\r",       "#define A "};
    QCOMPARE(checkOnJoinedTexts(pieces,
                                [](const QByteArray& bytes) {
                                  static const QRegularExpression reads(
                                      R"((?m)^[^!-~\n]*(?:#|%:) *include(?! "own/0"))");
                                  const QString text = withPlainLineEnds(QString::fromUtf8(bytes));
                                  const auto result = plain(text);
                                  if (!result || findStrayDirective({{"a.cu", *result}}, "own/"))
                                    return true;
                                  return result->count('\n') == text.count('\n') + 1 &&
                                         !QString(*result).contains(reads);
                                }),
             QString());
  }
};

KERNELPAD_SUITE(SubmissionTextTest)

}  // namespace kernelpad::test

#include "submission_text_test.moc"
