#include "core/report/captured_experiment.h"

#include <QDir>
#include <QRegularExpression>

#include "core/assembly/symbols.h"
#include "core/base/bytes.h"
#include "core/base/units.h"
#include "core/data/npy.h"
#include "core/report/captured_types.h"
#include "core/report/kernel_stub.h"
#include "core/source/directive_lines.h"
#include "core/source/host_code.h"
#include "core/source/name_flow.h"
#include "core/source/options.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

using captured::elementOfType;
using captured::withoutQualifiers;

/// Goes after the file's own code, if an argument cannot be written in any plainer way.
constexpr const char* kFromWords = R"(
// Rebuilds a captured argument from its bytes, eight to a word.
template <class T, class... Words>
__device__ T from_words(Words... words) {
  const unsigned long long all[] = {(unsigned long long)words...};
  alignas(T) unsigned char bytes[sizeof all];
  memcpy(bytes, all, sizeof all);
  return *reinterpret_cast<T*>(bytes);
}
)";

constexpr const char* kNothingChanged = R"(
// Nothing is expected, since this launch faulted or left its buffers as it found them. If it
// repeats an earlier launch, capture that one.)";

QString launchExtentText(const Extent& extent) {
  if (extent.y == 1 && extent.z == 1) return QString::number(extent.x);
  return QString("dim3(%1, %2%3)")
      .arg(extent.x)
      .arg(extent.y)
      .arg(extent.z == 1 ? QString() : ", " + QString::number(extent.z));
}

class ExperimentWriter {
 public:
  ExperimentWriter(const CapturedLaunch& launch, const BuildRequest& program,
                   const KernelInfo& kernel, const SourceText& source, QSet<quint64> guessed = {})
      : launch_(launch),
        program_(program),
        kernel_(kernel),
        set_(SourceFile(source.name, bytesToCompile(source.text)),
             {{QFileInfo(source.name).absolutePath()}, {}}),
        guessed_(std::move(guessed)) {}

  Result<QList<ExperimentFile>> write() {
    addOptions();
    for (const CapturedMemory& memory : launch_.memory) {
      if (memory.variable) KERNELPAD_TRY(addVariable(memory));
      if (!memory.variable) addBuffer(memory);
    }
    QStringList arguments;
    for (qsizetype index = 0; index < launch_.arguments.size(); ++index) {
      arguments << argumentText(index);
      if (arguments.last() == "nullptr" && fromBytes<quint64>(launch_.arguments[index]) != 0 &&
          !launch_.file.isEmpty())
        return codeProblem(QString("This launch cannot become an experiment, because its argument "
                                   "%1 points into no buffer.")
                               .arg(index + 1));
    }
    QStringList shape{launchExtentText(launch_.grid), launchExtentText(launch_.block)};
    if (launch_.dynamicSharedBytes > 0) shape << QString::number(launch_.dynamicSharedBytes);
    QString line = "launch " + QString(kernel_.name).remove("(anonymous namespace)::") + "<<<" +
                   shape.join(", ") + ">>>(" + arguments.join(", ") + ')';
    if (const auto& cluster = launch_.cluster)
      line += QString(" cluster(%1, %2, %3)").arg(cluster->x).arg(cluster->y).arg(cluster->z);
    lines_ << line + (launch_.cooperative ? " cooperative" : "");
    const QByteArray text = "//> " + (lines_ + expectations_).join("\n//> ").toUtf8() +
                            (changesABuffer() ? "" : kNothingChanged) + "\n\n" +
                            codeWithoutLines() + (usesWords_ ? kFromWords : "");
    static const QRegularExpression beforeName(R"(^.*::)");
    files_.prepend({QString(kernel_.name.section('<', 0, 0)).remove(beforeName) + ".cu", text});
    return files_;
  }

 private:
  struct Named {
    const CapturedMemory* memory = nullptr;
    QString name;
    QString type;
    qint64 elementBytes = 1;
    /// Some parameter that leads to it is no pointer to const.
    bool writable = true;
  };

  const SourceFile& file() const { return set_.sources()[0].file; }

  /// Those of all the program's files, with what the command line added.
  void addOptions() {
    QStringList folders = program_.includeFolders;
    if (set_.sources().size() > 1) folders.prepend(QFileInfo(file().name()).absolutePath());
    for (const SourceText& source : program_.files) {
      const SourceFile each(source.name, bytesToCompile(source.text));
      QList<Diagnostic> ignored;
      for (const DirectiveLine& line : findDirectiveLines(each, ignored)) {
        const QByteArray text = line.text.simplified();
        if (!text.startsWith("options ")) continue;
        lines_ << text;
        // The experiment lies in another folder.
        CompilerOptions options;
        std::ignore = kernelpad::addOptions(options, text.mid(8), 0);
        for (const QString& folder : std::as_const(options.includeFolders))
          folders << QFileInfo(source.name).absoluteDir().absoluteFilePath(folder);
      }
    }
    for (const QString& folder : std::as_const(folders))
      lines_ << "options -I\"" + QDir::cleanPath(QFileInfo(folder).absoluteFilePath()) + '"';
    for (const QString& definition : program_.definitions)
      lines_ << "options \"-D" + definition + '"';
    if (!program_.target.isEmpty()) lines_ << "options -arch=" + program_.target;
  }

  /// Any that it has are another experiment's, or have been taken over.
  QByteArray codeWithoutLines() const {
    Splices splices;
    for (const Token& token : file().tokens())
      if (token.text.starts_with("//>")) splices[token.offset] = {3, "// "};
    return spliced(file().text(), splices);
  }

  QString parameterType(qsizetype index) const { return kernel_.parameters.value(index).type; }

  QString pointeeOf(qsizetype index) const { return captured::pointeeOf(parameterType(index)); }

  const CapturedMemory* memoryOfArgument(qsizetype index) const {
    const QByteArray& bytes = launch_.arguments[index];
    if (bytes.size() != sizeof(quint64)) return nullptr;
    const auto address = fromBytes<quint64>(bytes);
    const CapturedMemory* before = launch_.memoryAt(address - 1);
    // Otherwise it is only a pointer that the kernel does not use.
    for (qsizetype start = 0; launch_.rangeEnds.contains(index) && start < index; ++start) {
      if (pointeeOf(start) == pointeeOf(index) && memoryOfArgument(start) == before) return before;
    }
    return launch_.memoryAt(address);
  }

  /// If not, a kernel that does nothing would pass every check.
  bool changesABuffer() const {
    return std::ranges::any_of(launch_.memory, [](const CapturedMemory& memory) {
      return !memory.variable && memory.after && memory.after != memory.before;
    });
  }

  void addArray(const QString& head, const Named& named, const layout::Shape& shape) {
    const auto add = [&](const QString& name, const QByteArray& bytes) {
      files_.append({name, npy::headerFor(shape) + npy::stored(bytes, shape.element)});
      return " = load(\"" + name + "\")";
    };
    lines_ << head + add(QString(named.name).replace("::", "-") + ".npy", named.memory->before);
    // An expect line takes only buffers.
    const CapturedMemory& memory = *named.memory;
    if (!memory.variable && changesABuffer()) {
      const QString exactly = shape.element.scalar == layout::Scalar::Float ? " rtol 0" : "";
      if (memory.after) {
        const bool doubted = guessed_.contains(memory.address) ||
                             captured::seemsToHoldIntegers(*memory.after, shape.element);
        expectations_ << "expect " + named.name + add(named.name + "-wanted.npy", *memory.after) +
                             (doubted && !exactly.isEmpty()
                                  ? exactly + "  // since its type is in doubt"
                                  : "");
      } else if (named.writable) {
        expectations_ << "expect " + named.name + lines_.last().sliced(head.size()) + exactly;
      }
    }
    named_.append(named);
  }

  void addBuffer(const CapturedMemory& memory) {
    Named named{&memory};
    QSet<QString> types;
    for (qsizetype index = launch_.arguments.size() - 1; index >= 0; --index) {
      if (pointeeOf(index).isEmpty() || memoryOfArgument(index) != &memory) continue;
      const bool toConst =
          parameterType(index).section('*', 0, 0).contains(QRegularExpression(R"(\bconst\b)"));
      named.writable = !toConst || (named.writable && !types.isEmpty());
      named.name = kernel_.parameters[index].name;
      types.insert(named.type = pointeeOf(index));
    }
    // A tolerance for one type would mean nothing for the other.
    if (types.size() > 1) named.type = "unsigned char";
    static const QRegularExpression odd(R"(\A[^A-Za-z]+|\W+\z)");
    static const QRegularExpression notInName(R"(\W+)");
    if (named.name.isEmpty()) named.name = QString(memory.name).remove(odd).replace(notInName, "_");
    const auto isTaken = [&](const QString& name) {
      return (name.size() < 2 && QString("ijk").contains(name)) ||
             kernel_.name.section('<', 0, 0) == name ||
             set_.macros().find(name.toStdString()) != nullptr;
    };
    while (isTaken(named.name) || std::ranges::count(named_, named.name, &Named::name) > 0)
      named.name += "_data";
    std::optional<layout::ElementType> element = elementOfType(named.type);
    if (named.type.isEmpty() || named.type == "void")
      element = elementOfType(named.type = resolved(memory.elementType));
    if (named.type.isEmpty()) {
      element =
          elementOfType(named.type = captured::guessType(memory.after.value_or(memory.before)));
      guessed_.insert(memory.address);
    }
    // Structs are kept as their bytes, and so are compared exactly.
    if (!element || memory.before.size() % element->bytes != 0)
      element = elementOfType(named.type = "unsigned char");
    named.elementBytes = element->bytes;
    const qint64 count = memory.before.size() / element->bytes;
    addArray(QString("buffer %1 %2[%3]").arg(named.type, named.name).arg(count), named,
             {*element, extentsOf({count})});
  }

  /// Through a typedef, an alias or a macro, if it is the name of one.
  QString resolved(const QString& type) const {
    const std::string name = type.toStdString();
    if (const MacroTable::Definition* macro = set_.macros().find(name)) return spell(macro->body);
    for (const Source& source : set_.sources()) {
      for (const Declaration& declared : source.outline.declarations) {
        const Tokens words = declared.tokens;
        if (words.size() < 4 || words.back().text != ";") continue;
        if (words[0].text == "typedef" && words[words.size() - 2].text == name)
          return spell(words.subspan(1, words.size() - 3));
        if (words[0].text == "using" && words[1].text == name && words[2].text == "=")
          return spell(words.subspan(3, words.size() - 4));
      }
    }
    return type;
  }

  /// Returns whether the declaration is the variable's, and is of plain numbers.
  bool addVariableFrom(Tokens declaration, const CapturedMemory& memory, const NameFlow& flow) {
    const std::string name = memory.name.section("::", -1).toStdString();
    const size_t at = findOutsideBrackets(declaration, name);
    const auto words = static_cast<size_t>(
        std::ranges::find_if_not(declaration, &Token::isIdentifier) - declaration.begin());
    if (at == declaration.size() || words < 2 ||
        (at != words - 1 && (at == 0 || declaration[at - 1].text != ",")) ||
        !mentions(declaration.first(words), {"__device__", "__constant__"}) ||
        mentions(declaration, {"__managed__"}))
      return false;
    const QString type = resolved(withoutQualifiers(spell(declaration.first(words - 1))));
    const std::optional<layout::ElementType> element = elementOfType(type);
    if (!element) return false;
    // One that is const has its value from the file.
    if (mentions(declaration.first(words), {"const", "constexpr"})) return true;
    QList<qint64> sizes;
    for (size_t open = at + 1; open < declaration.size() && declaration[open].text == "[";
         open = closingBracket(declaration, open) + 1)
      sizes << flow.valueOf(insideBrackets(declaration, open)).value_or(0);
    if (sizes.size() < 2) sizes = {memory.before.size() / element->bytes};
    if (sizes.size() > layout::kMostDimensions ||
        productOf(sizes) * element->bytes != memory.before.size())
      return false;
    addArray("fill " + memory.name, {&memory, memory.name, type, element->bytes},
             {*element, extentsOf(sizes)});
    return true;
  }

  Result<void> addVariable(const CapturedMemory& memory) {
    std::vector<const Source*> sources;
    for (const Source& source : set_.sources()) sources.push_back(&source);
    const NameFlow flow(sources);
    for (const Source* source : sources) {
      for (const Declaration& declared : source->outline.declarations)
        if (!declared.parameters && addVariableFrom(declared.tokens, memory, flow)) return {};
    }
    // One that the user's files never name is a library's table, such as cuRAND's.
    const std::string name = memory.name.section("::", -1).toStdString();
    if (!memory.after && std::ranges::none_of(sources, [&](const Source* source) {
          return mentions(source->file.tokens(), {name});
        }))
      return {};
    return codeProblem(
        QString("This launch cannot become an experiment, because it uses the variable "
                "%1, which is __managed__ or is not declared as plain numbers.")
            .arg(memory.name));
  }

  /// Empty if it points into none of the buffers.
  QString pointerText(const CapturedMemory* memory, quint64 address, const QString& pointee) const {
    for (const Named& named : named_) {
      if (named.memory != memory) continue;
      const auto offset = static_cast<qint64>(address - named.memory->address);
      const QString start =
          named.memory->variable ? QString("(%1*)&%2").arg(named.type, named.name) : named.name;
      if (offset % named.elementBytes != 0)
        return QString("(%1*)((char*)%2 + %3)").arg(pointee, start).arg(offset);
      const QString sum =
          offset == 0 ? start : start + " + " + QString::number(offset / named.elementBytes);
      return pointee == named.type ? sum : QString("(%1*)(%2)").arg(pointee, sum);
    }
    return {};
  }

  QString argumentText(qsizetype index) {
    const QByteArray& bytes = launch_.arguments[index];
    const QString type = withoutQualifiers(parameterType(index));
    const CapturedMemory* memory = memoryOfArgument(index);
    if (const QString pointee = pointeeOf(index); !pointee.isEmpty())
      return memory == nullptr ? "nullptr"
                               : pointerText(memory, fromBytes<quint64>(bytes), pointee);
    if (memory != nullptr && elementOfType(type) && type != "double")
      return '(' + type + ')' + pointerText(memory, fromBytes<quint64>(bytes), "void");
    if (QString number = captured::numberText(type, bytes); !number.isEmpty()) return number;
    QStringList words;
    for (qsizetype at = 0; at < bytes.size(); at += sizeof(quint64)) {
      const auto word = fromBytes<quint64>(QByteArrayView(bytes).sliced(at));
      const QString pointer = pointerText(launch_.memoryAt(word), word, "void");
      words << (pointer.isEmpty() ? "0x" + QString::number(word, 16) : pointer);
    }
    usesWords_ = true;
    return "from_words<" + parameterType(index) + ">(" + words.join(", ") + ')';
  }

  const CapturedLaunch& launch_;
  const BuildRequest& program_;
  const KernelInfo& kernel_;
  SourceSet set_;
  /// The addresses of the buffers whose types are guesses.
  QSet<quint64> guessed_;
  QList<Named> named_;
  QStringList lines_;
  QStringList expectations_;
  QList<ExperimentFile> files_;
  bool usesWords_ = false;
};

/// A command's source is compiled apart from it, so its symbols may differ, and a template may have
/// no instance there.
std::optional<KernelInfo> kernelOfLaunch(const CapturedLaunch& launch,
                                         const QList<KernelInfo>& kernels) {
  const Signature launched = demangleFunction(launch.symbol);
  std::optional<KernelInfo> found;
  for (const KernelInfo& kernel : kernels) {
    if (kernel.parameters.size() != launch.arguments.size()) continue;
    if (kernel.symbol == launch.symbol) return kernel;
    if (bareNameOf(kernel.name) == launched.bareName) found = kernel;
  }
  if (!found || !launched.parameterTypes ||
      launched.parameterTypes->size() != launch.arguments.size())
    return found;
  found->name = launched.name;
  for (qsizetype index = 0; index < launch.arguments.size(); ++index)
    found->parameters[index].type = launched.parameterTypes->at(index);
  return found;
}

}  // namespace

Result<QList<ExperimentFile>> experimentOf(const CapturedLaunch& launch,
                                           const BuildRequest& program,
                                           const QList<KernelInfo>& kernels) {
  if (launch.file.isEmpty()) {
    const KernelStub stub = stubFor(launch);
    return ExperimentWriter(launch, {}, stub.kernel, {"stub.cu", stub.text}, stub.guessed).write();
  }
  const std::optional<KernelInfo> kernel = kernelOfLaunch(launch, kernels);
  const auto source = std::ranges::find(program.files, launch.file, &SourceText::name);
  if (!kernel || source == program.files.end())
    return codeProblem(
        QString("This launch cannot become an experiment, because %1 has no kernel %2 with %3.")
            .arg(QFileInfo(launch.file).fileName(), demangleFunction(launch.symbol).bareName,
                 units::counted(launch.arguments.size(), "parameter")));
  if (kernel->name.contains("lambda") || kernel->name.contains("__nv_"))
    return codeProblem(
        "This launch cannot become an experiment, because no //> line can name a kernel that is "
        "made of a lambda.");
  return ExperimentWriter(launch, program, *kernel, *source).write();
}

}  // namespace kernelpad
