#include "core/engine/compile/directive_code.h"

#include <algorithm>
#include <limits>

#include "core/model/program.h"
#include "core/source/python_line.h"
#include "core/source/tuned_macros.h"

namespace kernelpad {
namespace {

constexpr qsizetype kEndOfFile = std::numeric_limits<qsizetype>::max();

QList<LaunchLine> allLaunches(const Experiment& experiment) {
  QList<LaunchLine> launches;
  for (const Variant& variant : experiment.variants) launches += variant.launches;
  return launches;
}

QByteArray launchFunction(qsizetype index) { return "__kp_launch_" + QByteArray::number(index); }

QByteArray stateAt(qsizetype slot) { return "__kp_state[" + QByteArray::number(slot) + ']'; }

// A buffer may share its name with a kernel, so the file's names are looked up from the top.
const char* globalScopeFor(const QByteArray& name) { return name.startsWith("::") ? "" : " ::"; }

// The user's macros are in force here, so generated names start with __kp or have several words.
class DirectiveWriter {
 public:
  DirectiveWriter(GeneratedText& out, const Experiment& experiment, const SourceRewrite& rewrite)
      : out_(out), experiment_(experiment), rewrite_(rewrite) {}

  void openNamespace(bool simulated) {
    // Every function declares every earlier let, so most go unused (177, 550).
    out_ << "\n\n#line 1 \"kernelpad/lines\"\n#pragma nv_diag_suppress 177, 550\n"
         << "namespace __kp_lines {\nusing ::__kp::ceil_div;\nconstexpr bool simulated = "
         << (simulated ? "true" : "false") << ";\n";
    if (experiment_.smCount)
      out_ << "constexpr int sm_count = " << QByteArray::number(*experiment_.smCount) << ";\n";
  }

  /// Their `__kp_state` is as PlannedVariant::memoryOf, followed by the counters of the loops.
  void writeLaunchFunctions(bool withConfiguration) {
    qsizetype index = 0;
    for (const Variant& variant : experiment_.variants) {
      for (const LaunchLine& launch : variant.launches) {
        const QByteArray name = launchFunction(index++);
        if (launch.call && !withConfiguration) continue;
        out_.at(launch.kernel.span) << "__device__ inline auto " << name
                                    << "(void* const* __kp_buffers, const int* __kp_state) {";
        declareForStep(variant, launch.kernel.span.offset);
        if (withConfiguration) {
          out_.at(launch.configuration.span) << "::__kp::configureLaunch(::__kp::Extent(";
          out_ << launch.cluster.value_or(Fragment{"1", launch.configuration.span, false}) << "), ";
          out_ << launch.configuration << ");";
        }
        if (launch.call) {
          writeInputsOfCall(*launch.call);
          continue;
        }
        out_.at(launch.kernel.span) << "return ";
        writeCallee(launch);
        out_ << rewrite_.argumentsOf(launch, experiment_) << "; }";
      }
    }
  }

  /// A name that is also a macro would turn its declaration into nonsense.
  void refuseMacroNames() {
    const auto refuse = [&](const Fragment& name) {
      out_.at(name.span)
          << "#ifdef " << name.text << "\n#error \"" << name.text
          << "\" is a macro here; choose another name, or set the macro with tune\n#endif";
    };
    for (const Let& let : experiment_.lets) refuse(let.name);
    for (const ViewLine& view : experiment_.views) refuse(view.name);
    for (const Variant& variant : experiment_.variants) {
      for (const Step& step : variant.steps) {
        if (step.kind == Step::Kind::Repeat && step.second) refuse(*step.second);
      }
    }
    for (const Storage& storage : experiment_.storage) {
      if (storage.isBuffer()) refuse(storage.name);
    }
  }

  void writeLaunchesKernel() {
    openPlanKernel(harness_symbol::kLaunches);
    qsizetype firstLaunch = 0;
    for (const Variant& variant : experiment_.variants) {
      writeSteps(variant, firstLaunch);
      firstLaunch += variant.launches.size();
    }
    out_ << "}";
  }

  void writeShapesKernel() {
    openPlanKernel(harness_symbol::kShapes);
    out_ << "{";
    declareLets(kEndOfFile);  // so that one that no line uses is still checked
    out_ << "}";
    for (const Fragment& condition : experiment_.conditions) {
      out_ << "{";
      writeCondition(condition);
      out_ << "}";
    }
    for (const Storage& storage : experiment_.storage) {
      writeShape(storage);
      const Expectation* expectation = experiment_.expectationFor(storage);
      if (expectation == nullptr) continue;
      writeAllowance(*expectation);
      out_ << "{";
      declareLets(storage.name.span.offset);
      out_ << "using __kp_type = " << *storage.type << ";";
      out_.at(expectation->name.span) << "::__kp::requireComparable<__kp_type>(); }";
    }
    for (const Setting& amount : experiment_.amounts) writeAmount(amount.value);
    for (const Requirement& requirement : experiment_.requirements) writeAmount(requirement.limit);
    for (const ViewLine& view : experiment_.views) {
      for (const Fragment& size : view.box) writeAmount(size);
      if (view.kind == ViewKind::TensorMap)
        writeAmount(view.swizzle.value_or(Fragment{"0", view.name.span, false}));
    }
    out_ << "}";
  }

  /// Only the lets that it needs: the others may make no sense for a combination that it refuses.
  void writeCondition(const Fragment& condition) {
    for (const Let& let : experiment_.letsBehind(condition))
      out_ << "const auto " << let.name << " = (" << let.value << ");";
    out_.at(condition.span) << "const bool __kp_holds = static_cast<bool>(" << condition << ");";
  }

  void writeFillKernels() {
    for (qsizetype index = 0; index < experiment_.storage.size(); ++index) {
      const Storage& storage = experiment_.storage[index];
      if (storage.initial && !loadedPath(*storage.initial)) {
        openFillKernel(harness_symbol::fill(index), storage, *storage.initial);
        declareMemory(storage.name.span.offset, false);
        closeFillKernel(storage, *storage.initial, false);
      }
      const Expectation* expectation = experiment_.expectationFor(storage);
      if (expectation != nullptr && !loadedPath(expectation->value) &&
          !pythonLineOf(expectation->value)) {
        openFillKernel(harness_symbol::want(index), storage, expectation->value);
        declareMemory(kEndOfFile, false);
        closeFillKernel(storage, expectation->value, true);
      }
    }
  }

 private:
  // Local consts, not constexpr: min() and the file's own functions can then make a let, and one
  // that is constant still serves as a template argument.
  void declareLets(qsizetype before) {
    for (const Let& let : experiment_.lets) {
      if (let.isVisibleAt(before)) out_ << "const auto " << let.name << " = (" << let.value << ");";
    }
  }

  /// A step may write the buffers, and sees them as the swaps before it have left them.
  void declareMemory(qsizetype before, bool forStep) {
    const qsizetype storages = experiment_.storage.size();
    for (qsizetype index = 0; index < storages; ++index) {
      const Storage& buffer = experiment_.storage[index];
      if (!buffer.isBuffer() || buffer.name.span.offset >= before) continue;
      out_.at(buffer.type->span) << "auto* const " << buffer.name << " = static_cast<"
                                 << *buffer.type << (forStep ? "" : " const") << "*>(__kp_buffers["
                                 << (forStep ? stateAt(index) : QByteArray::number(index)) << "]);";
    }
    qsizetype row = 1;
    for (const ViewLine& view : experiment_.views) {
      row += storages;
      if (view.name.span.offset >= before) break;
      const QByteArray shown =
          forStep ? "__kp_state[" + stateAt(experiment_.slotOf(view.name.text).value_or(0)) + ']'
                  : QByteArray::number(experiment_.slotOf(view.buffer.text).value_or(0));
      const QByteArray word = "(__kp_buffers[" + QByteArray::number(row) + " + " + shown + "]);";
      out_.at(view.name.span);
      if (view.kind == ViewKind::TensorMap) {
        out_ << "CUtensorMap& " << view.name << " = *static_cast<CUtensorMap*>" << word;
      } else {
        out_ << "const auto " << view.name << " = reinterpret_cast<unsigned long long>" << word;
      }
    }
  }

  qsizetype slotCount() const { return experiment_.storage.size() + experiment_.views.size(); }

  void declareForStep(const Variant& variant, qsizetype offset) {
    qsizetype slot = slotCount();
    for (const Step& loop : variant.loopsAround(offset)) {
      if (loop.second) out_ << "const int " << *loop.second << " = " << stateAt(slot) << ";";
      ++slot;
    }
    declareLets(offset);
    declareMemory(kEndOfFile, true);
  }

  void writeSteps(const Variant& variant, qsizetype firstLaunch) {
    const auto number = [](qsizetype value) { return QByteArray::number(value); };
    const auto slotOf = [&](const Fragment& name) {
      return experiment_.slotOf(name.text).value_or(0);
    };
    const auto loops = std::ranges::count(variant.steps, Step::Kind::Repeat, &Step::kind);
    out_ << "[&] { ::__kp::Steps __kp_steps{__kp_previews != 0}; int __kp_state["
         << number(slotCount() + loops + 1) << "] = {";
    for (qsizetype index = 0; index < experiment_.storage.size(); ++index)
      out_ << number(index) << ",";
    for (const ViewLine& view : experiment_.views) out_ << number(slotOf(view.buffer)) << ",";
    out_ << "};";
    qsizetype launch = 0;
    for (const Step& step : variant.steps) {
      const qsizetype offset = step.first.span.offset;
      const qsizetype depth = variant.loopsAround(offset).size();
      out_.at(step.first.span);
      if (step.kind == Step::Kind::Launch) {
        out_ << "if (!__kp_steps.launch(" << number(launch) << ")) return; "
             << launchFunction(firstLaunch + launch) << "(__kp_buffers, __kp_state);";
        ++launch;
      } else if (step.kind == Step::Kind::Swap && step.second) {
        if (experiment_.placeOfBuffer(step.first.text)) {
          out_ << "{";
          declareForStep(variant, kEndOfFile);
          out_.at(step.first.span)
              << "::__kp::requireSwappable(" << step.first << ", " << *step.second << "); }";
        }
        out_ << "__kp_steps.swap(__kp_state, " << number(slotOf(step.first)) << ", "
             << number(slotOf(*step.second)) << ");";
      } else if (step.kind == Step::Kind::Repeat) {
        const QByteArray count = "__kp_count_" + number(depth);
        const QByteArray counter = stateAt(slotCount() + depth);
        out_ << "{ long long " << count << "; {";
        declareForStep(variant, offset);
        out_.at(step.first.span) << count << " = static_cast<long long>(" << step.first << "); }"
                                 << "if (!__kp_steps.repeat("
                                 << number(&step - variant.steps.constData()) << ", " << count
                                 << ")) return;\n#pragma unroll 1\nfor (" << counter << " = 0; "
                                 << counter << " < " << count << "; ++" << counter << ") {";
      } else {
        out_ << "} }";
      }
    }
    out_ << "__kp_steps.end(); }();";
  }

  /// In the order in which call_build.cpp takes them.
  void writeInputsOfCall(const CallInputs& inputs) {
    QByteArrayList lets;
    for (const QByteArray& let : inputs.lets) lets << "::__kp::asNumber(" + let + ')';
    out_ << "::__kp::passToHost(" << (inputs.counters + lets + inputs.memory).join(", ")
         << "); return ::__kp::letsOfCall(" << lets.join(", ") << "); }";
  }

  void writeCallee(const LaunchLine& launch) {
    const char* scope = globalScopeFor(launch.kernel.text);
    if (const std::optional<QByteArray> selector = rewrite_.selectorFor(launch)) {
      out_ << scope << *selector;
    } else {
      out_ << "::__kp::BoundKernel<decltype(&" << scope << launch.kernel << "), &" << scope
           << launch.kernel << " >::passArguments";
    }
  }

  void openPlanKernel(const char* name) {
    out_ << "\nextern \"C\" __global__ void " << name
         << "(unsigned long long* __kp_plan, unsigned long long __kp_capacity, "
            "void* const* __kp_buffers, int __kp_previews) { ::__kp::startPlan(__kp_plan, "
            "__kp_capacity);";
  }

  void writeShape(const Storage& storage) {
    out_ << "{";
    declareLets(storage.name.span.offset);
    if (!storage.isBuffer()) {
      out_.at(storage.name.span) << "::__kp::describeVariable<decltype(("
                                 << globalScopeFor(storage.name.text) << storage.name << "))>(); }";
      return;
    }
    out_.at(storage.type->span) << "::__kp::describeBuffer<" << *storage.type << " >(";
    for (const Fragment& dimension : storage.dimensions) {
      out_ << "static_cast<long long>(" << dimension
           << (&dimension == &storage.dimensions.last() ? ")); }" : "), ");
    }
  }

  void writeAmount(const std::optional<Fragment>& amount) {
    if (!amount) return;
    out_ << "{";
    declareLets(amount->span.offset);
    out_.at(amount->span) << "::__kp::putRecord(static_cast<double>(" << *amount << ")); }";
  }

  void writeAllowance(const Expectation& expectation) {
    if (expectation.toleranceForm() == kernelpad_layout::ToleranceForm::Usual) return;
    for (const std::optional<Fragment>& part :
         {expectation.tolerance ? expectation.tolerance : expectation.relative,
          expectation.absolute, expectation.ulps}) {
      writeAmount(part);
      if (!part) out_ << "::__kp::putRecord(0.0);";
    }
  }

  /// Declares one of the names that expressions get, unless a let or a buffer has taken it.
  void provide(const QByteArray& name, const char* type, const char* initialiser) {
    const auto named = [&](const auto& line) { return line.name.text == name; };
    const auto namedOutsideLoops = [&](const Let& let) {
      return named(let) && let.isVisibleAt(kEndOfFile);
    };
    if (std::ranges::any_of(experiment_.lets, namedOutsideLoops) ||
        std::ranges::any_of(experiment_.storage, named) ||
        std::ranges::any_of(experiment_.views, named))
      return;
    out_ << "\n#ifndef " << name << "\nconst " << type << " " << name << initialiser
         << ";\n#endif\n";
  }

  void openFillKernel(const QByteArray& name, const Storage& storage, const Fragment& value) {
    out_.at(value.span) << "extern \"C\" __global__ void " << name
                        << "(::__kp::FillJob __kp_job) {";
    declareLets(value.span.offset);
    if (storage.isBuffer()) {
      out_.at(storage.type->span) << "using __kp_type = " << *storage.type << ";";
    } else {
      out_.at(storage.name.span) << "using __kp_type = ::__kp::VariableLayout<decltype(("
                                 << globalScopeFor(storage.name.text) << storage.name
                                 << "))>::ElementOfVariable;";
    }
    out_.at(value.span) << "void* const* __kp_buffers = ::__kp::buffersOf(__kp_job);"
                           "for (long long __kp_at = ::__kp::firstOf(__kp_job); __kp_at < "
                           "::__kp::countOf(__kp_job); "
                           "__kp_at += ::__kp::gridStride()) {"
                           "::__kp::RandomStream __kp_random(__kp_job, __kp_at);";
    provide("i", "long long", " = __kp_at");
    provide("row", "long long", " = ::__kp::rowOf(__kp_job, __kp_at)");
    provide("col", "long long", " = ::__kp::columnOf(__kp_job, __kp_at)");
    provide("uniform", "::__kp::UniformDraw<__kp_type>", "{__kp_random}");
    provide("normal", "::__kp::NormalDraw<__kp_type>", "{__kp_random}");
    provide("randint", "::__kp::IntegerDraw", "{__kp_random}");
  }

  void closeFillKernel(const Storage& storage, const Fragment& value, bool expected) {
    const bool braces = value.text.startsWith('{');
    // Where it can, the cast names the type as the user wrote it, for the sake of the messages.
    const QByteArray type = storage.isBuffer() ? storage.type->text : QByteArray("__kp_type");
    out_.at(value.span) << "::__kp::outputOf<__kp_type>(__kp_job)[__kp_at] = ";
    if (braces) {
      out_ << "__kp_type" << value << "; } }";
    } else if (expected) {
      out_ << "static_cast<" + type + " >((::__kp::RangeWatch<__kp_type>{__kp_at, __kp_buffers + "
           << QByteArray::number(experiment_.storage.size()) << "}, (" << value << "))); } }";
    } else {
      out_ << "static_cast<" + type + " >(" << value << "); } }";
    }
  }

  GeneratedText& out_;
  const Experiment& experiment_;
  const SourceRewrite& rewrite_;
};

QList<NameExpression> namesOfLaunchFunctions(const Experiment& experiment, bool ofCalls) {
  QList<NameExpression> names;
  qsizetype index = 0;
  for (const LaunchLine& launch : allLaunches(experiment)) {
    const QByteArray function = launchFunction(index++);
    if (launch.call.has_value() == ofCalls)
      names.append(
          {"decltype(__kp_lines::" + function + "(0, 0))::kernelAddress", launch.kernel.span});
  }
  return names;
}

}  // namespace

QList<NameExpression> nameExpressionsOfCalls(const Experiment& experiment) {
  return namesOfLaunchFunctions(experiment, true);
}

QByteArray tunedValueOf(const Tune& tune, const Experiment& experiment, bool simulated) {
  const std::vector<Token> value = tokenize(tune.values.first().text);
  QByteArray text;
  for (size_t at = 0; at < value.size(); ++at) {
    if (at > 0 && value[at].offset != value[at - 1].end()) text += ' ';
    if (value[at].text == "simulated") {
      text += simulated ? "true" : "false";
    } else if (value[at].text == "sm_count" && experiment.smCount) {
      text += QByteArray::number(*experiment.smCount);
    } else {
      text += value[at].text == "ceil_div" ? "::__kp::ceil_div" : value[at].bytes();
    }
  }
  return text;
}

QList<NameExpression> nameExpressions(const Experiment& experiment) {
  QList<NameExpression> names = namesOfLaunchFunctions(experiment, false);
  for (const Storage& storage : experiment.storage) {
    if (storage.needsSymbol()) names.append({'&' + storage.name.text, storage.name.span});
  }
  return names;
}

void writeMacros(GeneratedText& out, const Experiment& experiment, bool simulated,
                 const QByteArrayList& lateTunes) {
  for (const Macro& macro : experiment.options.macros) {
    if (lateTunes.contains(macro.name.toUtf8())) continue;
    if (macro.span) out.at(*macro.span);
    out << "\n#undef " << macro.name.section('(', 0, 0).toUtf8() << "\n";
    if (macro.value)
      out << "#define " << macro.name.toUtf8() << " " << macro.value->toUtf8() << "\n";
  }
  for (const Tune& tune : experiment.tunes) {
    const QByteArray text = tunedValueOf(tune, experiment, simulated);
    const QByteArray holder = holderOfTune(tune.name.text, lateTunes);
    out.at(tune.name.span) << "#undef " << holder << "\n#define " << holder << " " << text << "\n";
  }
}

void writeKernelBindings(GeneratedText& out, const Experiment& experiment,
                         const SourceRewrite& rewrite, bool simulated) {
  DirectiveWriter writer(out, experiment, rewrite);
  writer.openNamespace(simulated);
  writer.writeLaunchFunctions(false);
  out << "\n}\n";
}

void writeConditions(GeneratedText& out, const QList<Experiment>& combinations,
                     const SourceRewrite& rewrite, bool simulated) {
  DirectiveWriter(out, combinations.first(), rewrite).openNamespace(simulated);
  out << "extern \"C\" __global__ void " << harness_symbol::kConditions
      << "(bool* __kp_admitted) {";
  for (const Experiment& experiment : combinations) {
    out << "\n";
    writeMacros(out, experiment, simulated);
    out << "*__kp_admitted = true;";
    for (const Fragment& condition : experiment.conditions) {
      out << "if (*__kp_admitted) {";
      DirectiveWriter(out, experiment, rewrite).writeCondition(condition);
      out << "*__kp_admitted = __kp_holds; }";
    }
    out << "++__kp_admitted;";
  }
  out << "}\n}\n";
}

void writeHarness(GeneratedText& out, const Experiment& experiment, const SourceRewrite& rewrite,
                  bool simulated) {
  DirectiveWriter writer(out, experiment, rewrite);
  writer.openNamespace(simulated);
  // Division by zero (39, 179), overflow (61) and an oversized shift (63) would be shown as sizes
  // and rates.
  out << "#pragma nv_diag_error 39, 61, 63, 179\n";
  writer.refuseMacroNames();
  writer.writeLaunchFunctions(true);
  writer.writeShapesKernel();
  writer.writeLaunchesKernel();
  writer.writeFillKernels();
  out << "\n}\n";
}

}  // namespace kernelpad
