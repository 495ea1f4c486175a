#include "core/report/kernel_stub.h"

#include <QRegularExpression>

#include "core/assembly/symbols.h"
#include "core/base/bytes.h"
#include "core/report/captured_types.h"

namespace kernelpad {
namespace {

class StubWriter {
 public:
  explicit StubWriter(const CapturedLaunch& launch) : launch_(launch) {}

  KernelStub write() {
    const Signature signature = demangleFunction(launch_.symbol);
    QStringList types = signature.parameterTypes.value_or(QStringList());
    if (types.size() != launch_.arguments.size()) types.clear();
    static const QRegularExpression notInName(R"(\A(?=\d|\z)|[^A-Za-z0-9_]+)");
    stub_.kernel.name = signature.bareName.left(80).replace(notInName, "_");
    QStringList declared;
    for (qsizetype index = 0; index < launch_.arguments.size(); ++index) {
      const KernelParameter parameter{QString("argument_%1").arg(index + 1),
                                      typeOf(index, types.value(index))};
      stub_.kernel.parameters.append(parameter);
      declared << "\n    " + parameter.type + ' ' + parameter.name;
    }
    const QString all = declared.join(',');
    if (all.contains("half")) stub_.text += "#include <cuda_fp16.h>\n\n";
    if (all.contains("bfloat16")) stub_.text += "#include <cuda_bf16.h>\n\n";
    stub_.text += structs_ +
                  "// The program's source was not at hand. Write a kernel that gives what its own "
                  "did:\n// " +
                  demangleAll(launch_.symbol).simplified().left(1000).remove('\\') +
                  "\n__global__ void " + stub_.kernel.name + '(' + all + ") {\n}\n";
    return stub_;
  }

 private:
  /// Empty if the word points into none of the buffers.
  QString pointerTypeOf(quint64 word, const QString& declared) {
    const CapturedMemory* memory = launch_.memoryAt(word);
    if (memory == nullptr) return {};
    if (captured::elementOfType(declared)) return declared + '*';
    stub_.guessed.insert(memory->address);
    return captured::guessType(memory->after.value_or(memory->before)) + '*';
  }

  QString typeOf(qsizetype index, QString declared) {
    const QByteArray& bytes = launch_.arguments[index];
    declared.replace("c10::Half", "__half").replace("c10::BFloat16", "__nv_bfloat16");
    if (bytes.size() == sizeof(quint64)) {
      QString pointer = pointerTypeOf(fromBytes<quint64>(bytes), captured::pointeeOf(declared));
      if (!pointer.isEmpty()) return pointer;
      if (const QString pointee = captured::pointeeOf(declared); !pointee.isEmpty())
        return captured::elementOfType(pointee) ? pointee + '*' : "void*";
    }
    if (QString plain = captured::withoutQualifiers(declared); captured::elementOfType(plain))
      return plain;
    if (bytes.size() == 1) return "unsigned char";
    if (bytes.size() == 2) return "unsigned short";
    if (bytes.size() == 4) return captured::guessType(bytes);
    if (bytes.size() == 8) return captured::guessType(bytes) == "double" ? "double" : "long long";
    QString name = QString("Argument%1").arg(index + 1);
    structs_ += "struct " + name + " {\n" + membersOf(bytes) + "};\n\n";
    return name;
  }

  /// Its pointers, and arrays of words for what lies between them.
  QString membersOf(const QByteArray& bytes) {
    constexpr qsizetype kPointerSize = sizeof(quint64);
    QString members;
    qsizetype start = 0;
    const auto addWordsUpTo = [&](qsizetype end) {
      if (end > start)
        members += QString("  int at_%1[%2];\n").arg(start).arg((end - start + 3) / 4);
    };
    for (qsizetype at = 0; at + kPointerSize <= bytes.size(); at += kPointerSize) {
      const QString pointer =
          pointerTypeOf(fromBytes<quint64>(QByteArrayView(bytes).sliced(at)), {});
      if (pointer.isEmpty()) continue;
      addWordsUpTo(at);
      members += QString("  %1 at_%2;\n").arg(pointer).arg(at);
      start = at + kPointerSize;
    }
    addWordsUpTo(bytes.size());
    return members;
  }

  const CapturedLaunch& launch_;
  KernelStub stub_;
  QString structs_;
};

}  // namespace

KernelStub stubFor(const CapturedLaunch& launch) { return StubWriter(launch).write(); }

}  // namespace kernelpad
