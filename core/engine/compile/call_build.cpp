#include "core/engine/compile/call_build.h"

#include <QCryptographicHash>
#include <QRegularExpression>
#include <QUuid>

#include "core/assembly/symbols.h"
#include "core/base/cbor.h"
#include "core/base/compiled_name.h"
#include "core/engine/compile/directive_code.h"
#include "core/model/executable.h"
#include "core/source/called_code.h"
#include "core/source/library_headers.h"
#include "core/source/tuned_macros.h"

namespace kernelpad {
namespace {

QByteArray onOneLine(const QByteArray& text) { return spell(tokenize(text)); }

/// From the symbol of a typesOfLets<...> in harness.cuh. A type is empty where it is no number.
QByteArrayList typesOfLets(const QByteArray& symbol) {
  static const QRegularExpression pack("typesOfLetsI[JI]([a-z]*)E");
  static const QHash<QChar, QByteArray> kTypes{
      {'b', "bool"},          {'i', "int"},       {'j', "unsigned"}, {'l', "long"},
      {'m', "unsigned long"}, {'x', "long long"}, {'f', "float"},    {'y', "unsigned long long"},
      {'d', "double"}};
  QByteArrayList types;
  for (const QChar letter : pack.match(symbol).captured(1)) types << kTypes.value(letter);
  return types;
}

/// The symbols of the module's variables that host code can name too.
QByteArrayList sharedVariablesIn(const QByteArray& ptx, const CalledSource& called) {
  static const QRegularExpression variable(
      R"((?m)^(?:\.visible |\.weak )?\.(?:global|const) [^=;\n]*?\b(\w+)(?:\[\d*\])?(?: =|;))");
  static const QRegularExpression nameable(R"(\A[\w:]+\z)");
  QByteArrayList symbols;
  if (called.variables.isEmpty()) return symbols;
  for (const auto& match : variable.globalMatch(QString::fromLatin1(ptx))) {
    const QString name = variableNameOf(match.captured(1));
    if (name.contains(nameable) && called.variables.contains(name.section(':', -1).toUtf8()))
      symbols << match.captured(1).toLatin1();
  }
  return symbols;
}

class CallBuildWriter {
 public:
  CallBuildWriter(const CompileRequest& request, const UnitBuilder& units)
      : request_(request), units_(units), experiment_(units.experiment) {}

  const CalledSource& called() const { return called_; }

  BuildRequest write(const QByteArrayList& letSymbols, const QByteArrayList& variables) const {
    BuildRequest build{.files = {{request_.name, textOf(0)}},
                       .device = request_.device,
                       .target = request_.target,
                       .includeFolders = request_.includeFolders,
                       .definitions = definitions(),
                       .forAnotherMachine = !request_.device.machine.isEmpty()};
    for (size_t index = 1; index < units_.sources.sources().size(); ++index)
      build.headers.append({units_.sources.sources()[index].file.name(), textOf(index)});
    const QByteArray glue = glueFor(letSymbols, variables);
    build.calls = {glue, keyOf(build, glue)};
    return build;
  }

 private:
  /// With every line in its place.
  QByteArray textOf(size_t index) const {
    const Source& source = units_.sources.sources()[index];
    Splices splices;
    const auto replace = [&](SourceSpan span, const QByteArray& words) {
      splices[span.offset] = {span.length,
                              words + QByteArray(source.file.textOf(span).count('\n'), '\n')};
    };
    for (const std::vector<Token>& line : source.hashLines) {
      if (const auto tuned = tunedLineFor(line, experiment_, units_.code.lateTunes))
        replace(spanOf(line), *tuned);
    }
    if (index > 0) return spliced(source.file.text(), splices);
    for (const SourceSpan span : called_.leftOut) replace(span, {});
    return spliced(source.file.text(), splices);
  }

  QStringList definitions() const {
    QStringList all = request_.definitions;
    all.removeIf([this](const QString& definition) {
      return experiment_.hasTune(definition.section('=', 0, 0).toUtf8());
    });
    for (const Tune& tune : experiment_.tunes) {
      if (!called_.idleMacros.contains(tune.name.text))
        all << holderOfTune(tune.name.text, units_.code.lateTunes) + '=' +
                   tunedValueOf(tune, experiment_, units_.simulated);
    }
    return all;
  }

  /// The functions that resources/device/calls.cuh declares.
  QByteArray glueFor(const QByteArrayList& letSymbols, const QByteArrayList& variables) const {
    QByteArray code =
        "namespace __kp_lines {\nusing ::__kp::ceil_div;\nconstexpr bool simulated = ";
    code += units_.simulated ? "true;\n" : "false;\n";
    if (experiment_.smCount)
      code += "constexpr int sm_count = " + QByteArray::number(*experiment_.smCount) + ";\n";
    code += "const char* __kp_call(int __kp_number, const void* const* __kp_values) {\n";
    qsizetype number = 0;
    for (const LaunchLine& call : experiment_.calls()) {
      // A mistake in it is then reported on the call line.
      code += "#line " + QByteArray::number(units_.file().lineAt(call.kernel.span.offset)) + " \"" +
              compiledNameOf(request_.name).toUtf8() +
              "\"\nif (__kp_number == " + QByteArray::number(number) + ") { " +
              statementsOf(call, typesOfLets(letSymbols.value(number))) + " }\n";
      ++number;
    }
    code +=
        "#line 1 \"kernelpad/calls\"\nreturn nullptr;\n}\n}\n"
        "const char* __kp::makeCall(int __kp_number, const void* const* __kp_values) {\n"
        "return ::__kp_lines::__kp_call(__kp_number, __kp_values);\n}\n"
        "void __kp::shareVariables(::__kp::Sharing& __kp_sharing) {\n";
    for (const QByteArray& symbol : variables) {
      code += "__kp_sharing.shareNext(::" + variableNameOf(symbol).toUtf8() + ");\n";
    }
    return code + "}\n";
  }

  QByteArray statementsOf(const LaunchLine& call, const QByteArrayList& letTypes) const {
    const CallInputs inputs = call.call.value_or(CallInputs());
    QByteArray code;
    qsizetype place = 0;
    const auto take = [&](const QByteArray& name, const QByteArray& type) {
      code += "const auto " + name + " = ::__kp::takenValue<" + type + " >(__kp_values[" +
              QByteArray::number(place) + "]); ";
    };
    for (const QByteArray& counter : inputs.counters) {
      take(counter, "int");
      ++place;
    }
    for (const Let& let : experiment_.lets) {
      const qsizetype at = inputs.lets.indexOf(let.name.text);
      if (at < 0 || !let.isVisibleAt(call.kernel.span.offset)) continue;
      if (letTypes.value(at).isEmpty() || inputs.constants.contains(let.name.text)) {
        code += "const auto " + let.name.text + " = (" + onOneLine(let.value.text) + "); ";
      } else {
        take(let.name.text, letTypes[at]);
      }
      ++place;
    }
    for (const QByteArray& name : inputs.memory) {
      const qsizetype slot = experiment_.slotOf(name).value_or(0);
      const qsizetype view = slot - experiment_.storage.size();
      take(name, view >= 0
                     ? QByteArray(experiment_.views[view].type())
                     : onOneLine(experiment_.storage[slot].type.value_or(Fragment()).text) + '*');
      ++place;
    }
    // A buffer may share its name with the function.
    const QByteArray function = onOneLine(call.kernel.text);
    return code + "return ((" + (function.startsWith("::") ? "" : "::") + function +
           onOneLine(call.arguments.text) + "), ::__kp::CallStatus()).failureText;";
  }

  /// Whether the code that the token stands for may hold the number of its line.
  bool tellsItsLine(const Token& token, QSet<QByteArray>& seen) const {
    static const QRegularExpression telling(
        R"(\A(?:__LINE__|assert|source_location|current|__builtin_LINE|CubDebug\w*|checkCudaErrors)\z)");
    static const QRegularExpression checking("CHECK|ASSERT|VERIFY|THROW");
    if (!token.isIdentifier() || seen.contains(token.bytes())) return false;
    const MacroTable::Definition* macro = units_.sources.macros().find(token.text);
    if (macro == nullptr)
      return QString(token.bytes()).contains(telling) || QString(token.bytes()).contains(checking);
    seen.insert(token.bytes());
    return std::ranges::any_of(macro->body,
                               [&](const Token& each) { return tellsItsLine(each, seen); });
  }

  /// Without comments, layout and idle macros. Lines count only where they can show, which in the
  /// simulator's reports is anywhere.
  QByteArray essenceOf(const QByteArray& text) const {
    const std::vector<Token> tokens = tokenize(text);
    QByteArray essence;
    qsizetype line = 0;
    qsizetype end = 0;
    bool skips = false;
    for (size_t at = 0; at < tokens.size(); ++at) {
      const Token& token = tokens[at];
      const bool apart = token.offset != end;
      line += std::count(text.begin() + end, text.begin() + token.end(), '\n');
      end = token.end();
      if (token.text == "#" && token.firstOnLine && at + 2 < tokens.size()) {
        skips = (tokens[at + 1].text == "line" && !units_.simulated) ||
                (tokens[at + 1].text == "define" &&
                 called_.idleMacros.contains(tokens[at + 2].bytes()));
      }
      if (token.kind == Token::Kind::Comment || (token.preprocessor && skips)) continue;
      essence += (token.preprocessor ? "\n" : "") + QByteArray(apart ? " " : "") + token.bytes();
      QSet<QByteArray> seen;
      if (units_.simulated || tellsItsLine(token, seen))
        essence += '@' + QByteArray::number(line) + ' ';
    }
    return essence;
  }

  QByteArray keyOf(BuildRequest build, const QByteArray& glue) const {
    const CompilerOptions& options = experiment_.options;
    build.files[0].text = essenceOf(build.files[0].text.toUtf8());
    build.device = {};
    QStringList rest = options.flags + options.programFlags + units_.sources.folders().user;
    rest << units_.target.name() << QString::number(options.standard)
         << stampOfLibraries(units_.sources.libraryFolders()) << essenceOf(glue);
    for (const Macro& macro : options.macros) rest << macro.name + '=' + macro.value.value_or("\n");
    for (const auto& [word, name] : experiment_.names) {
      if (word == setting_key::kAllow) rest << name.text;
    }
    // Nothing tells when a header that a macro names has changed.
    if (units_.readsFromDisk()) rest << QUuid::createUuid().toString();
    return QCryptographicHash::hash(cbor::write(build).toCbor() + rest.join('\n').toUtf8(),
                                    QCryptographicHash::Sha1);
  }

  const CompileRequest& request_;
  const UnitBuilder& units_;
  const Experiment& experiment_;
  const CalledSource called_ = findCalledSource(units_.sources, experiment_);
};

}  // namespace

void addCalls(const CompileRequest& request, const UnitBuilder& units,
              const QByteArrayList& harnessSymbols, const QByteArray& kernelsPtx, Program& program,
              Compilation& compilation) {
  const qsizetype calls = units.experiment.calls().size();
  if (calls == 0 || !request.buildsCalls) return;
  const CallBuildWriter writer(request, units);
  program.called.variables = sharedVariablesIn(kernelsPtx, writer.called());
  compilation.callBuilds
      << cbor::write(writer.write(harnessSymbols.last(calls), program.called.variables)).toCbor();
}

}  // namespace kernelpad
