#include <QTest>

#include "core/source/directive_fields.h"
#include "core/source/vocabulary.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// What the Launch form and the editor's help are made from.
class EditingTest : public QObject {
  Q_OBJECT

  /// `text` is one line of ASCII.
  static QString edited(const QByteArray& text, const QString& label, const QString& value) {
    const SourceFile file("a.cu", text);
    const QList<DirectiveField> fields = directiveRowsOf(file).first().fields;
    const Result<Replacement> edit =
        editFor(file, *std::ranges::find(fields, label, &DirectiveField::label), value);
    return edit ? QString(text).replace(edit->column - 1, edit->length, edit->text)
                : edit.error().message;
  }

  static QString callIn(const QByteArray& text) {
    const std::optional<OpenCall> call = openCallAtEndOf(text);
    return call ? call->name + QString::number(call->argument) : QString();
  }

 private slots:
  void editsOnePartOfALine() {
    QCOMPARE(edited("//> let n = 4 // small", "value", " 1 << 9"), "//> let n = 1 << 9 // small");
    QCOMPARE(edited("//> tune B = 1, 2, 3", "value", "3"), "//> tune B = 3, 1, 2");
    QCOMPARE(edited("//> buffer int x[2][ 3 ]", "value", "i"), "//> buffer int x[2][ 3 ] = i");
    QCOMPARE(edited("//> buffer int x[2] = i", "value", ""), "//> buffer int x[2]");
    QCOMPARE(edited("//> launch k<<<dim3(1, 2), 3>>>(a)", "shared", "64"),
             "//> launch k<<<dim3(1, 2), 3, 64>>>(a)");
    QCOMPARE(edited("//> launch k<<<1, 3>>>()", "arguments", "a, b"),
             "//> launch k<<<1, 3>>>(a, b)");
    QCOMPARE(edited("//> let n = 4", "value", "f(1"), "In \"f(1\", this ( is never closed.");
    QCOMPARE(edited("//> let n = 4", "value", ""), "The value cannot be empty.");
  }

  void findsFieldsWithinAnyText() {
    const QByteArrayList pieces =
        QByteArray(
            "\n//> let a = |\n//> tune b = |\n//> buffer int c[1]|\n//> launch k<<<|\n//> expect c "
            "= |>>>()| within |1|,|[2]| = |\\\n//>| // x|é")
            .split('|');
    QCOMPARE(test::checkOnJoinedTexts(
                 pieces,
                 [](const QByteArray& text) {
                   return std::ranges::all_of(
                       directiveRowsOf({"a.cu", text}), [&](const DirectiveRow& row) {
                         return std::ranges::all_of(row.fields, [&](const DirectiveField& field) {
                           return field.span.offset > 0 && field.span.length >= 0 &&
                                  field.span.offset + field.span.length <= text.size();
                         });
                       });
                 }),
             "");
  }

  void findsTheOpenCall() {
    QCOMPARE(callIn("x = f(a[1, 2], g(3), (b + "), "f2");
    QCOMPARE(callIn("x; k<int><<<1, 2>>>(a, "), "k1");
    QCOMPARE(callIn("x; k<<<dim3(1, 2), "), "<<<1");
    QCOMPARE(callIn("x = f(a); y = "), "");
    const QByteArray form = "__global__ void __launch_bounds__(32) k(Pair<int, int> a, int n)";
    QCOMPARE(form.mid(argumentIn(form, 1).offset, argumentIn(form, 1).length), "int n");
    QCOMPARE(argumentIn(form, 2).length, 0);
  }

  void describesTheFilesOwnNames() {
    const SourceSet set({"a.cu",
                         "// Licence\n\n/** Doubles\n * it. */\n__device__ int twice(int x) { "
                         "return 2 * x; }\n#define B 32\n"},
                        {});
    const QList<Term> terms = termsOf(set, {});
    QCOMPARE(terms.size(), 2);
    QCOMPARE(terms[0].form + '|' + terms[0].help, "__device__ int twice(int x)|Doubles it.");
    QCOMPARE(terms[1].form, "#define B 32");
  }
};

KERNELPAD_SUITE(EditingTest)

}  // namespace kernelpad

#include "editing_test.moc"
