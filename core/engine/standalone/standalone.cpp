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
#include "core/engine/standalone/standalone_text.h"
#include "core/engine/standalone/variant_code.h"
#include "core/source/called_code.h"
#include "core/source/directive_lines.h"
#include "core/source/tuned_macros.h"

namespace kernelpad {
namespace {

constexpr qint64 kMostEmbeddedBytes = qint64{16} << 20;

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
    if (hasCalls_) line("#define main kernelpad_own_main");
    line(flatSourceOf(subject_.sources, experiment_, codeWithCalls()));
    if (hasCalls_) line("#undef main");
    KERNELPAD_TRY(writeAllValues());
    const QList<Case> cases = casesOf(experiment_);
    for (qsizetype at = 0; at < cases.size(); ++at) {
      const StandaloneSubject ofCase{subject_.sources, cases[at].experiment, subject_.code,
                                     subject_.program, subject_.shapes,      subject_.compilation,
                                     cases[at].name};
      const Result<QString> text = StandaloneWriter(ofCase).writeCase(at);
      KERNELPAD_TRY(text);
      line(*text);
    }
    line("int main() {");
    if (usesSmCount()) line("  kernelpad::findMultiprocessors();");
    writeBench();
    line("  bool kernelpad_passed = kernelpad_bench.passed();");
    for (qsizetype at = 0; at < cases.size(); ++at)
      line(QString("  kernelpad_passed &= kernelpad_case_%1::passes();").arg(at));
    line("  return kernelpad_passed ? 0 : 1;\n}");
    return text_;
  }

 private:
  void line(const QString& text) { text_ += text + '\n'; }

  /// The host code that calls can reach stays.
  DeviceCode codeWithCalls() const {
    DeviceCode code = subject_.code;
    if (!hasCalls_) return code;
    QList<SourceSpan> unused = code.blanked.value(0);
    unused.removeIf([this](SourceSpan span) {
      return std::ranges::find(called_.leftOut, span.offset, &SourceSpan::offset) ==
             called_.leftOut.end();
    });
    code.blanked = {{0, unused}};
    return code;
  }

  QStringList librariesOfCalls() const {
    static const QRegularExpression function(
        "^(cublasLt|cublas|cufft|cusolver|cusparse|cudnn|curand|nccl|nvrtc|cu)[A-Z][a-z]");
    QStringList flags{"--extended-lambda"};
    for (const QByteArray& name : called_.names) {
      const QString prefix = function.match(name).captured(1);
      if (!prefix.isEmpty()) flags << "-l" + (prefix == "cu" ? "cuda" : prefix);
    }
    flags.sort();
    return flags + experiment_.options.programFlags;
  }

  Result<QString> writeCase(qsizetype place) {
    line(QString("// With %1.\nnamespace kernelpad_case_%2 {")
             .arg(subject_.caseName, QString::number(place)));
    KERNELPAD_TRY(writeAllValues());
    line("bool passes() {");
    writeBench();
    line("  return kernelpad_bench.passed();\n}\n\n}");
    return text_;
  }

  Result<void> writeAllValues() {
    line("\n// What the buffers start with, and what they must hold afterwards.\n");
    for (qsizetype index = 0; index < experiment_.storage.size(); ++index) {
      const Storage& storage = experiment_.storage[index];
      const ProgramStorage& described = subject_.program.storage[index];
      if (described.python) {
        return codeProblem(
            QString(
                "The expect line of %1 uses python(\"%2\"), which a program of its own cannot run.")
                .arg(described.name, described.python->name()),
            "Save the wanted values with NumPy, and use load(\"FILE\") instead.");
      }
      if (storage.initial)
        KERNELPAD_TRY(writeValues("fill", index, *storage.initial, described.initialFile));
      if (const Expectation* expectation = experiment_.expectationFor(storage))
        KERNELPAD_TRY(writeValues("want", index, expectation->value, described.wantedFile));
    }
    return {};
  }

  bool usesSmCount() const {
    const SourceFile& file = subject_.sources.sources()[0].file;
    QList<Diagnostic> ignored;
    return experiment_.smCount &&
           std::ranges::any_of(findDirectiveLines(file, ignored), [](const DirectiveLine& each) {
             return mentions(tokenize(each.text), {"sm_count"});
           });
  }

  /// In Kernelpad every line is device code, and here sizes and launches are the host's.
  Result<void> checkHostCanEvaluate() const {
    if (subject_.code.usesTorchStandIn())
      return codeProblem("The kernels use PyTorch's types, which a program of its own lacks.");
    QByteArray onHost;
    Experiment evaluated = experiment_;
    // The program has no use for these.
    evaluated.conditions.clear();
    evaluated.requirements.clear();
    evaluated.amounts.removeIf([](const Setting& each) { return each.key != setting_key::kStack; });
    for (const Fragment* value : evaluated.plainValues()) onHost += value->text + " , ";
    for (const Storage& storage : experiment_.storage) {
      for (const Fragment& dimension : storage.dimensions) onHost += dimension.text + ' ';
    }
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
    const bool hasViews = !experiment_.views.isEmpty();
    if (hasViews) flags << "-lcuda";
    if (hasCalls_) flags += librariesOfCalls();
    flags.removeDuplicates();
    line("// It exits with 1 if a check fails. Build it with:\n//\n//   nvcc " + flags.join(' ') +
         " THIS_FILE.cu\n");
    if (usesSmCount())
      line("// If the code needs sm_count as a constant, add -DKERNELPAD_SM_COUNT=N.\n");
    // NVRTC finds these by name, and here they stand in the one file.
    static const QRegularExpression linking(
        R"((?m)^#(pragma once|include "(kernelpad|resources)/.*)\n)");
    QStringList parts{"layout.h",      "values.cuh",   "judging.h",
                      "tolerance.h",   "host_check.h", "standalone_launches.cuh",
                      "standalone.cuh"};
    if (hasViews) parts << "view_descriptions.h" << "standalone_views.cuh";
    if (hasCalls_) parts << "call_status.cuh" << "standalone_calls.cuh";
    for (const QString& part : std::as_const(parts))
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
    static const QRegularExpression smCount(R"(\bsm_count\b)");
    for (const Tune& tune : experiment_.tunes) {
      const QByteArray holder = holderOfTune(tune.name.text, subject_.code.lateTunes);
      line("#undef " + holder);
      line("#define " + holder + ' ' +
           wordsOf(tune.values.first())
               .replace(provided, "::kernelpad::\\1")
               .replace(smCount, usesSmCount() ? "::kernelpad::multiprocessors()" : "sm_count"));
    }
    line({});
  }

  void declareLets(const QList<Let>& lets) {
    line("  using kernelpad::ceil_div, kernelpad::simulated;");
    if (usesSmCount())
      line("  [[maybe_unused]] const int sm_count = kernelpad::multiprocessors();");
    for (const Let& let : lets) {
      if (!let.isInLoop()) line("  " + declarationOf(let));
    }
  }

  static QString typeOf(const Storage& storage) {
    return storage.isBuffer() ? wordsOf(*storage.type)
                              : "kernelpad::VariableLayout<decltype((" +
                                    fromTop(storage.name.text) + "))>::ElementOfVariable";
  }

  static QString valuesName(const char* role, qsizetype index) {
    return QString("kernelpad_%1_%2").arg(role).arg(index);
  }

  Result<void> writeValues(const char* role, qsizetype index, const Fragment& value,
                           const QString& file) {
    const Storage& storage = experiment_.storage[index];
    line("// " + storage.name.text + " = " + wordsOf(value));
    // A case takes the same data.
    if (!file.isEmpty() && subject_.isCase()) return {};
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
    declareViews(tokens);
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

  void declareViews(Tokens value) {
    for (qsizetype at = 0; at < experiment_.views.size(); ++at) {
      const ViewLine& view = experiment_.views[at];
      if (!mentions(value, {viewOf(view.name.text)})) continue;
      const QString form = view.kind == ViewKind::TensorMap
                               ? "  CUtensorMap& %1 = *static_cast<CUtensorMap*>"
                               : "  const auto %1 = reinterpret_cast<unsigned long long>";
      line(form.arg(QString(view.name.text)) +
           QString("(kernelpad::viewOf(kernelpad_job, %1));").arg(at));
    }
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
      const bool taken =
          std::ranges::any_of(experiment_.lets,
                              [&](const Let& let) { return named(let) && !let.isInLoop(); }) ||
          std::ranges::any_of(experiment_.views, named) ||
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

  void writeBench() {
    declareLets(experiment_.lets);
    if (const auto stack = experiment_.amount(setting_key::kStack))
      line("  kernelpad::require(cudaDeviceSetLimit(cudaLimitStackSize, " + wordsOf(*stack) +
           "));");
    line("  kernelpad::Bench kernelpad_bench(" + stringLiteralOf(subject_.caseName.toUtf8()) +
         ");");
    if (!experiment_.views.isEmpty())
      line("  kernelpad::Arrays kernelpad_arrays(kernelpad_bench);");
    line({});
    qsizetype view = 0;
    const auto writeViewsBefore = [&](qsizetype offset) {
      for (; view < experiment_.views.size() && experiment_.views[view].name.span.offset < offset;
           ++view)
        line(codeOfView(subject_, view).join('\n'));
    };
    for (qsizetype index = 0; index < experiment_.storage.size(); ++index) {
      writeViewsBefore(experiment_.storage[index].name.span.offset);
      writeStorage(index);
      writeMembers(index);
    }
    writeViewsBefore(std::numeric_limits<qsizetype>::max());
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
    for (qsizetype at = 0; at < experiment_.variants.size(); ++at)
      line('\n' + codeOfVariant(subject_, at).join('\n'));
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
    QStringList sizes;
    for (const Fragment& dimension : storage.dimensions)
      sizes << "static_cast<long long>(" + wordsOf(dimension) + ')';
    line(QString("  auto* %1 = kernelpad_bench.buffer<%2>(%3,\n      {%4, {%5}});")
             .arg(name, typeOf(storage), arguments, QString::number(sizes.size()),
                  sizes.join(", ")));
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

  const StandaloneSubject& subject_;
  const Experiment& experiment_;
  const bool hasCalls_ = !experiment_.calls().isEmpty();
  const CalledSource called_ =
      hasCalls_ ? findCalledSource(subject_.sources, experiment_) : CalledSource();
  QString text_;
  double embeddedBytes_ = 0;
};

}  // namespace

Result<QString> writeStandalone(const StandaloneSubject& subject) {
  return StandaloneWriter(subject).write();
}

}  // namespace kernelpad
