#include "core/engine/standalone/standalone.h"

#include <QDir>
#include <QRegularExpression>

#include "core/assembly/symbols.h"
#include "core/base/enum_names.h"
#include "core/base/files.h"
#include "core/base/units.h"
#include "core/data/data_file.h"
#include "core/engine/execute/random_key.h"
#include "core/engine/standalone/flat_source.h"
#include "core/source/tuned_macros.h"

namespace kernelpad {
namespace {

constexpr qint64 kMostEmbeddedBytes = qint64{16} << 20;
constexpr qint64 kSharedBytesWithoutOptIn = 48 << 10;

QString wordsOf(const Fragment& fragment) { return spell(tokenize(fragment.text)); }

QString stringLiteralOf(QByteArrayView bytes) {
  QString text = "\"";
  for (const char byte : bytes) {
    const bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    text +=
        plain ? QString(byte) : QString("\\%1").arg(static_cast<quint8>(byte), 3, 8, QChar('0'));
  }
  return text + '"';
}

/// Names in the file's scope are reached from the top, because a buffer may have the same one.
QString fromTop(const QString& name) { return name.startsWith("::") ? name : "::" + name; }

/// With the comma before it, or empty for the usual tolerance.
QString toleranceArgument(const Expectation& expectation) {
  const auto orZero = [](const std::optional<Fragment>& part) {
    return part ? wordsOf(*part) : QString("0");
  };
  if (expectation.tolerance) return ", kernelpad::within(" + wordsOf(*expectation.tolerance) + ')';
  if (expectation.ulps) return ", kernelpad::ulps(" + wordsOf(*expectation.ulps) + ')';
  if (!expectation.relative && !expectation.absolute) return {};
  return ", kernelpad::rtolAtol(" + orZero(expectation.relative) + ", " +
         orZero(expectation.absolute) + ')';
}

class StandaloneWriter {
 public:
  explicit StandaloneWriter(const StandaloneSubject& subject)
      : subject_(subject), experiment_(subject.experiment) {}

  Result<QString> write() {
    KERNELPAD_TRY(checkHostCanEvaluate());
    writeOpening();
    line("// The experiment's own code.\n");
    writeMacros();
    line(flatSourceOf(subject_.sources, experiment_, subject_.code));
    line("\n// What the buffers start with, and what they must hold afterwards.\n");
    for (qsizetype index = 0; index < experiment_.storage.size(); ++index) {
      const Storage& storage = experiment_.storage[index];
      const ProgramStorage& described = subject_.program.storage[index];
      if (storage.initial)
        KERNELPAD_TRY(writeValues("fill", index, *storage.initial, described.initialFile));
      if (const Expectation* expectation = experiment_.expectationFor(storage))
        KERNELPAD_TRY(writeValues("want", index, expectation->value, described.wantedFile));
    }
    writeMain();
    return text_;
  }

 private:
  void line(const QString& text) { text_ += text + '\n'; }

  /// In Kernelpad every line is device code, and here sizes and launches are the host's.
  Result<void> checkHostCanEvaluate() const {
    if (subject_.code.usesTorchStandIn())
      return codeProblem("The kernels use PyTorch's types, which a program of its own lacks.");
    QByteArray onHost;
    for (const Let& let : experiment_.lets) onHost += let.value.text + ' ';
    for (const Storage& storage : experiment_.storage) {
      for (const Fragment& dimension : storage.dimensions) onHost += dimension.text + ' ';
    }
    for (const Variant& variant : experiment_.variants) {
      for (const LaunchLine& launch : variant.launches)
        onHost += launch.configuration.text + ' ' + launch.arguments.text;
    }
    if (const auto stack = experiment_.amount(setting_key::kStack)) onHost += ' ' + stack->text;
    for (const Expectation& expectation : experiment_.expectations)
      onHost += toleranceArgument(expectation).toUtf8();
    const std::vector<Token> tokens = tokenize(onHost);
    for (const Source& source : subject_.sources.sources()) {
      for (const Declaration& declaration : source.outline.declarations) {
        if (!declaration.parameters || declaration.names.empty() ||
            !mentions(declaration.tokens, {"__device__"}) ||
            mentions(declaration.tokens, {"__host__", "constexpr"}))
          continue;
        const auto calls = [&](const Token& name, const Token& next) {
          return name.text == declaration.names.back() && next.isAnyOf({"(", "<"});
        };
        if (std::ranges::adjacent_find(tokens, calls) == tokens.end()) continue;
        return codeProblem(QString("A let, a size or a launch calls %1, which main() cannot.")
                               .arg(QString(bytesOf(declaration.names.back()))),
                           "Mark it __host__ __device__.");
      }
    }
    return {};
  }

  static QString architectureFlag(const QString& target) {
    // For sm_90a, -arch also builds plain compute_90, which lacks the instructions.
    if (!target.startsWith("sm_") || target.back().isDigit()) return "-arch=" + target;
    return QString("-gencode=arch=compute_%1,code=sm_%1").arg(target.mid(3));
  }

  void writeOpening() {
    const CompilerOptions& options = experiment_.options;
    QStringList flags{
        QString("-std=c++%1").arg(std::max(17, subject_.code.standard)),
        architectureFlag(options.target.isEmpty() ? "native" : subject_.compilation.target),
        "--expt-relaxed-constexpr"};
    flags += options.flags.filter(QRegularExpression("^--(?!device-int128|device-as-default)"));
    const QString name = QFileInfo(subject_.program.sourceName).fileName().simplified();
    line(QString("// %1 as a program of its own, exported by Kernelpad. Its main() is at the end.")
             .arg(name));
    for (const QString& folder : subject_.sources.libraryFolders())
      flags << "-I'" + QDir::cleanPath(folder).simplified().replace('\'', R"('\'')") + '\'';
    // Unoptimised, the host takes many seconds to check a large buffer.
    flags << "-O2";
    line("// It exits with 1 if a check fails. Build it with:\n//\n//   nvcc " + flags.join(' ') +
         " THIS_FILE.cu\n");
    // NVRTC finds these by name, and here they stand in the one file.
    static const QRegularExpression linking(
        R"((?m)^#(pragma once|include "(kernelpad|resources)/.*)\n)");
    for (const char* part :
         {"layout.h", "values.cuh", "judging.h", "tolerance.h", "host_check.h", "standalone.cuh"})
      line(QString(resource(QString("device/") + part))
               .remove(linking)
               .replace("__kp", "kernelpad"));
  }

  void writeMacros() {
    for (const Macro& macro : experiment_.options.macros) {
      if (subject_.code.lateTunes.contains(macro.name.toUtf8())) continue;
      line("#undef " + macro.name.section('(', 0, 0));
      if (macro.value) line("#define " + macro.name + ' ' + *macro.value);
    }
    static const QRegularExpression provided(R"(\b(simulated|ceil_div)\b)");
    for (const Tune& tune : experiment_.tunes) {
      const QByteArray holder = holderOfTune(tune.name.text, subject_.code.lateTunes);
      line("#undef " + holder);
      line("#define " + holder + ' ' +
           wordsOf(tune.values.first()).replace(provided, "::kernelpad::\\1"));
    }
    line({});
  }

  void declareLets(const QList<Let>& lets) {
    line("  using kernelpad::ceil_div, kernelpad::simulated;");
    for (const Let& let : lets)
      line("  [[maybe_unused]] const auto " + let.name.text + " = " + wordsOf(let.value) + ';');
  }

  static QString typeOf(const Storage& storage) {
    return storage.isBuffer() ? wordsOf(*storage.type)
                              : "kernelpad::VariableLayout<decltype(" + fromTop(storage.name.text) +
                                    ")>::ElementOfVariable";
  }

  static QString valuesName(const char* role, qsizetype index) {
    return QString("kernelpad_%1_%2").arg(role).arg(index);
  }

  Result<void> writeValues(const char* role, qsizetype index, const Fragment& value,
                           const QString& file) {
    const Storage& storage = experiment_.storage[index];
    line("// " + storage.name.text + " = " + wordsOf(value));
    if (!file.isEmpty()) return writeLoaded(valuesName(role, index), file, index);
    line("__global__ void " + valuesName(role, index) + "(kernelpad::FillJob kernelpad_job) {");
    const bool expected = role == QByteArrayView("want");
    Fragment needed = value;
    if (storage.isBuffer()) needed.text += ' ' + storage.type->text;
    declareLets(experiment_.letsBehind(needed));
    const std::vector<Token> tokens = tokenize(value.text);
    for (qsizetype other = 0; other < experiment_.storage.size(); ++other) {
      const Storage& buffer = experiment_.storage[other];
      const bool visible = other < index || expected;
      if (!buffer.isBuffer() || !visible || !mentions(tokens, {viewOf(buffer.name.text)})) continue;
      line(
          QString(
              "  const auto* %1 = static_cast<%2 const*>(kernelpad::buffersOf(kernelpad_job)[%3]);")
              .arg(QString(buffer.name.text), typeOf(buffer), QString::number(other)));
    }
    line("  using kernelpad_type = " + typeOf(storage) + ';');
    line("  KERNELPAD_FOR_EACH(kernelpad_at, kernelpad_job) {");
    declareProvided(tokens);
    line("    kernelpad::outputOf<kernelpad_type>(kernelpad_job)[kernelpad_at] =");
    QString result = wordsOf(value);
    const bool braces = value.text.startsWith('{');
    if (expected && !braces)
      result = QString(
                   "(kernelpad::RangeWatch<kernelpad_type>{kernelpad_at,\n"
                   "            kernelpad::buffersOf(kernelpad_job) - 1}, (%1))")
                   .arg(result);
    line("        " +
         (braces ? "kernelpad_type" + result : "static_cast<kernelpad_type>(" + result + ')') +
         ";\n  }\n}\n");
    return {};
  }

  /// The names that expressions get, unless the file has taken them.
  void declareProvided(Tokens value) {
    if (mentions(value, {"uniform", "normal", "randint"}))
      line("    kernelpad::RandomStream kernelpad_random(kernelpad_job, kernelpad_at);");
    for (const auto& [name, declaration] :
         {std::pair{"i", "long long i = kernelpad_at"},
          {"row", "long long row = kernelpad::rowOf(kernelpad_job, kernelpad_at)"},
          {"col", "long long col = kernelpad::columnOf(kernelpad_job, kernelpad_at)"},
          {"uniform", "kernelpad::UniformDraw<kernelpad_type> uniform{kernelpad_random}"},
          {"normal", "kernelpad::NormalDraw<kernelpad_type> normal{kernelpad_random}"},
          {"randint", "kernelpad::IntegerDraw randint{kernelpad_random}"}}) {
      const auto named = [word = name](const auto& declared) { return declared.name.text == word; };
      const bool taken = std::ranges::any_of(experiment_.lets, named) ||
                         std::ranges::any_of(experiment_.storage, named) ||
                         std::ranges::any_of(experiment_.tunes, named) ||
                         subject_.sources.macros().find(name) != nullptr;
      if (!taken && mentions(value, {name})) line(QString("    const %1;").arg(declaration));
    }
  }

  Result<void> writeLoaded(const QString& name, const QString& file, qsizetype index) {
    const layout::Shape& shape = subject_.shapes[index];
    auto fileBytes = static_cast<double>(shape.element.bytes);
    for (const qint64 size : sizesOf(shape.extents)) fileBytes *= static_cast<double>(size);
    embeddedBytes_ += fileBytes;
    if (embeddedBytes_ > kMostEmbeddedBytes)
      return usageProblem("An exported file can hold " + units::bytes(kMostEmbeddedBytes) +
                          " of loaded data at most.");
    const Result<QByteArray> bytes = loadDataFile(file, subject_.program.storage[index], shape);
    KERNELPAD_TRY(bytes);
    line("const char " + name + "[] =");
    constexpr qsizetype kBytesPerLine = 1024;
    for (qsizetype at = 0; at < bytes->size(); at += kBytesPerLine)
      line("    " + stringLiteralOf(bytes->mid(at, kBytesPerLine)));
    line("    ;\n");
    return {};
  }

  void writeMain() {
    line("int main() {");
    declareLets(experiment_.lets);
    if (const auto stack = experiment_.amount(setting_key::kStack))
      line("  kernelpad::require(cudaDeviceSetLimit(cudaLimitStackSize, " + wordsOf(*stack) +
           "));");
    line("  kernelpad::Bench kernelpad_bench;\n");
    for (qsizetype index = 0; index < experiment_.storage.size(); ++index) {
      writeStorage(index);
      writeMembers(index);
    }
    for (qsizetype index = 0; index < experiment_.storage.size(); ++index) {
      const Expectation* expectation = experiment_.expectationFor(experiment_.storage[index]);
      if (expectation == nullptr) continue;
      line(QString("  kernelpad_bench.expect(%1, %2%3);")
               .arg(QString(expectation->name.text), valuesName("want", index),
                    toleranceArgument(*expectation)));
    }
    for (const auto& [key, name] : experiment_.names) {
      if (key == setting_key::kScratch) line("  kernelpad_bench.scratch(" + name.text + ");");
    }
    writeVariables();
    auto described = subject_.program.variants.begin();
    for (const Variant& variant : experiment_.variants) writeVariant(variant, *described++);
    line("  return kernelpad_bench.passed() ? 0 : 1;\n}");
  }

  void writeMembers(qsizetype index) {
    const Members& members = subject_.program.storage[index].members;
    if (members.isEmpty()) return;
    line("  kernelpad_bench.members({");
    for (const Member& member : members) {
      line(QString("      {%1, {kernelpad::Scalar::%2, %3, %4, %5, %6}},")
               .arg(stringLiteralOf(member.name.toUtf8()), enumName(member.scalar))
               .arg(member.scalarBytes)
               .arg(member.scalars())
               .arg(subject_.shapes[index].element.bytes)
               .arg(member.offset));
    }
    line("  });");
  }

  void writeStorage(qsizetype index) {
    const Storage& storage = experiment_.storage[index];
    const QString name = storage.name.text;
    QString arguments =
        QString("%1, 0x%2ull")
            .arg(stringLiteralOf(storage.name.text), QString::number(randomKey(0, name), 16));
    if (!storage.isBuffer()) {
      line(QString("  kernelpad_bench.variable(%1, %2, %3);")
               .arg(arguments, fromTop(name), valuesName("fill", index)));
      return;
    }
    QStringList sizes(3 - storage.dimensions.size(), "1");
    for (const Fragment& dimension : storage.dimensions) sizes.append(wordsOf(dimension));
    line(QString("  auto* const %1 = kernelpad_bench.buffer<%2>(%3, %4);")
             .arg(name, typeOf(storage), arguments, sizes.join(", ")));
    if (storage.initial)
      line(QString("  kernelpad_bench.fill(%1, %2);").arg(name, valuesName("fill", index)));
  }

  /// The compiler lists constants among the variables too.
  bool isChangeable(const QByteArray& name) const {
    return std::ranges::any_of(subject_.sources.sources(), [&](const Source& source) {
      return std::ranges::any_of(source.outline.declarations, [&](const Declaration& declaration) {
        return !declaration.parameters && std::ranges::count(declaration.names, viewOf(name)) > 0 &&
               mentions(declaration.tokens, {"__device__"}) &&
               !mentions(declaration.tokens, {"constexpr", "const"});
      });
    });
  }

  /// Those that kernels may change, so that each variant starts from the same.
  void writeVariables() {
    // One within a function or a template has no name that main() could use.
    static const QRegularExpression nameable(R"(^[\w:]+$)");
    for (const QByteArray& symbol : subject_.program.variables) {
      const QString name = demangleAll(symbol);
      if (nameable.match(name).hasMatch() && isChangeable(bareNameOf(name).toUtf8()))
        line("  kernelpad_bench.restoreEachTime(" + fromTop(name) + ");");
    }
  }

  void writeVariant(const Variant& variant, const ProgramVariant& described) {
    QStringList passed;
    for (const Storage& storage : experiment_.storage) {
      const auto names = [&](const LaunchLine& launch) {
        return mentions(tokenize(launch.arguments.text), {viewOf(storage.name.text)});
      };
      if (storage.isBuffer() && std::ranges::any_of(variant.launches, names))
        passed.append(storage.name.text);
    }
    line({});
    for (qsizetype at = 0; at < variant.launches.size(); ++at)
      writeOptIn(variant.launches[at], described.launches[at]);
    line(QString("  kernelpad_bench.variant(%1, {%2}, [&] {")
             .arg(stringLiteralOf(variant.name.text), passed.join(", ")));
    for (const LaunchLine& launch : variant.launches)
      line("    " + fromTop(wordsOf(launch.kernel)) + "<<<" + wordsOf(launch.configuration) +
           ">>>" + wordsOf(launch.arguments) + ';');
    line("  });");
  }

  void writeOptIn(const LaunchLine& launch, const ProgramLaunch& described) {
    const std::vector<Token> configuration = tokenize(launch.configuration.text);
    const std::vector<Tokens> parts = splitAtCommas(configuration);
    const Compilation& compilation = subject_.compilation;
    const auto kernel =
        std::ranges::find(compilation.kernels, described.symbol, &KernelInfo::symbol);
    const auto known = std::ranges::find(compilation.launches, described.line, &LaunchInfo::line);
    if (parts.size() < 3 || kernel == compilation.kernels.end()) return;
    const qint64 staticBytes = kernel->resources.value_or(KernelResources()).staticSharedBytes;
    if (known != compilation.launches.end() &&
        known->dynamicSharedBytes + staticBytes <= kSharedBytesWithoutOptIn)
      return;
    // The compiler's name for it has the template arguments that the launch left out.
    const QString name = launch.kernel.text.contains('<') || !described.kernel.contains('<')
                             ? wordsOf(launch.kernel)
                             : described.kernel;
    line("  kernelpad::allowShared(" + fromTop(name) + ", " + spell(parts[2]) + ");");
  }

  const StandaloneSubject& subject_;
  const Experiment& experiment_;
  QString text_;
  double embeddedBytes_ = 0;
};

}  // namespace

Result<QString> writeStandalone(const StandaloneSubject& subject) {
  return StandaloneWriter(subject).write();
}

}  // namespace kernelpad
