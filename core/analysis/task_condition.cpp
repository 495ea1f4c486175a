#include "core/analysis/task_condition.h"

#include <QMap>
#include <QRegularExpression>

#include "core/source/directive_lines.h"
#include "core/source/experiment.h"

namespace kernelpad {
namespace {

/// Absent while there is no result to judge by. Then neither it nor its opposite holds.
using TaskTest = std::function<std::optional<bool>(const StudentState&)>;
using VariantTest = std::function<bool(const VariantResult&, const RunResult&)>;

constexpr qsizetype kLongestCondition = 1000;

/// A space stands before and after each token, so that a search finds only whole ones.
QByteArray spacedTokens(const QByteArray& text) {
  QByteArray spaced(" ");
  for (const Token& token : tokenize(text)) {
    if (token.kind != Token::Kind::Comment) spaced += token.bytes() + ' ';
  }
  return spaced;
}

bool hasCode(const QString& text, const QString& part) {
  const SourceFile file({}, text.toUtf8());
  QByteArray all = spacedTokens(file.text());
  QList<Diagnostic> ignored;
  for (const DirectiveLine& line : findDirectiveLines(file, ignored))
    all += spacedTokens(line.text).mid(1);
  return all.contains(spacedTokens(part.toUtf8().replace("//>", "")));
}

QByteArray valuesNamed(const QString& text, const QString& name) {
  QList<Diagnostic> ignored;
  const Experiment experiment = parseExperiment(SourceFile({}, text.toUtf8()), ignored);
  QByteArray values;
  for (const Let& let : experiment.lets) {
    if (let.name.text == name) values += let.value.text;
  }
  for (const Tune& tune : experiment.tunes) {
    for (const Fragment& value : tune.name.text == name ? tune.values : QList<Fragment>())
      values += value.text + ',';
  }
  return spacedTokens(values);
}

/// `ofProgram` answers for a whole program's run, which only `any` and `all` can mean.
TaskTest onVariants(const QString& name, const VariantTest& test,
                    const std::function<bool(const Execution&)>& ofProgram = {}) {
  return [=](const StudentState& state) -> std::optional<bool> {
    const bool program = state.program != nullptr && ofProgram && (name == "any" || name == "all");
    if (program && ofProgram(*state.program)) return true;
    if (state.run == nullptr) return program ? std::optional(false) : std::nullopt;
    const QList<VariantResult>& variants = state.run->variants;
    const auto passes = [&](const VariantResult& each) { return test(each, *state.run); };
    const auto found = std::ranges::find(variants, name, &VariantResult::name);
    if (found != variants.end()) return passes(*found);
    if (name == "any") return std::ranges::any_of(variants, passes);
    if (name == "all") return std::ranges::all_of(variants, passes);
    return std::nullopt;
  };
}

bool hasProgramError(const Execution& program) {
  return program.count(Diagnostic::Severity::Error) > 0;
}

Result<TaskTest> verdictTest(const QString& variant, const QString& word) {
  static const QMap<QString, Verdict> verdicts{{"correct", Verdict::Correct},
                                               {"wrong", Verdict::Wrong},
                                               {"unchecked", Verdict::Unchecked},
                                               {"fault", Verdict::Fault},
                                               {"timeout", Verdict::Timeout}};
  if (!verdicts.contains(word))
    return usageProblem(word + " is no verdict. They are " + verdicts.keys().join(", ") + '.');
  const Verdict wanted = verdicts[word];
  return onVariants(
      variant, [=](const VariantResult& each, const RunResult&) { return each.verdict == wanted; },
      [=](const Execution& program) {
        return wanted == Verdict::Correct ? program.ok()
                                          : wanted == Verdict::Fault && hasProgramError(program);
      });
}

Result<TaskTest> findingTest(const QString& variant, const QString& word) {
  using Kind = Fault::Kind;
  static const QMap<QString, std::optional<Kind>> kinds{{"race", Kind::Race},
                                                        {"out_of_bounds", Kind::OutOfBounds},
                                                        {"misaligned", Kind::Misaligned},
                                                        {"barrier", Kind::Barrier},
                                                        {"uninitialised", Kind::Uninitialised},
                                                        {"assert", Kind::Assert},
                                                        {"launch", Kind::Launch},
                                                        {"warning", {}},
                                                        {"fault", {}}};
  if (!kinds.contains(word))
    return usageProblem(word + " is no finding. They are " + kinds.keys().join(", ") + '.');
  const auto matches = [word, wanted = kinds[word]](Kind kind, bool warning) {
    return wanted ? kind == wanted : warning == (word == "warning");
  };
  return onVariants(
      variant,
      [=](const VariantResult& each, const RunResult&) {
        return std::ranges::any_of(
            each.faults, [&](const Fault& fault) { return matches(fault.kind, fault.warning); });
      },
      [=](const Execution& program) {
        return std::ranges::any_of(program.faults, [&](const ProgramFault& fault) {
          return fault.severity != Diagnostic::Severity::Note &&
                 matches(
                     fault.kind == ProgramFault::Kind::FailedLaunch ? Kind::Launch : fault.inKernel,
                     fault.severity == Diagnostic::Severity::Warning);
        });
      });
}

/// The parts are the variant, its count, the relation, and a number or another variant and count.
Result<TaskTest> countTest(const QStringList& parts) {
  for (const QString& key : {parts[2], parts.value(6, parts[2])}) {
    if (!counterWithKey(key)) return usageProblem(key + " is not the name of a count.");
  }
  const Counter own = *counterWithKey(parts[2]);
  const Counter other = *counterWithKey(parts.value(6, parts[2]));
  return onVariants(parts[1], [=](const VariantResult& each, const RunResult& run) {
    const std::optional<double> figure = each.totals()[own];
    std::optional<double> limit = parts[4].toDouble();
    if (parts[4].isEmpty()) {
      const auto found = std::ranges::find(run.variants, parts[5], &VariantResult::name);
      limit = found != run.variants.end() ? found->totals()[other] : std::nullopt;
    }
    if (!figure || !limit) return false;
    const QString& relation = parts[3];
    if (*figure == *limit) return relation.endsWith('=') && relation != "!=";
    return relation == "!=" || relation.startsWith(*figure < *limit ? '<' : '>');
  });
}

TaskTest printedTest(const QString& text) {
  return onVariants(
      "any",
      [=](const VariantResult& each, const RunResult&) { return each.output.contains(text); },
      [=](const Execution& program) {
        return (program.output + program.errorOutput).contains(text.toUtf8());
      });
}

Result<TaskTest> testOf(const QString& clause) {
  QStringList parts;
  const auto is = [&](const QString& form) {
    parts =
        QRegularExpression(QRegularExpression::anchoredPattern(QString(form).replace(' ', "\\s+")))
            .match(clause)
            .capturedTexts();
    return !parts.isEmpty();
  };
  using State = const StudentState&;
  if (is(R"re(code has "(.+)")re")) return [=](State now) { return hasCode(now.text, parts[1]); };
  if (is(R"(changed (\w+))")) {
    return [=](State now) {
      return valuesNamed(now.text, parts[1]) != valuesNamed(now.original, parts[1]);
    };
  }
  if (is("compile error")) return [](State now) { return now.compileError; };
  if (is("ran")) return [](State now) { return now.run != nullptr || now.program != nullptr; };
  if (is("swept")) return [](State now) { return now.swept; };
  if (is(R"(viewing (\w+))"))
    return [=](State now) { return now.panes.contains(parts[1], Qt::CaseInsensitive); };
  if (is(R"(chose (\w+))")) return [=](State now) { return now.variant == parts[1]; };
  if (is(R"re(at "(.+)")re")) {
    return [=](State now) {
      return now.stepLine > 0 &&
             hasCode(now.text.section('\n', now.stepLine - 1, now.stepLine - 1), parts[1]);
    };
  }
  if (is(R"re(printed "(.+)")re")) return printedTest(parts[1]);
  if (is(R"((\w+) is (\w+))")) return verdictTest(parts[1], parts[2]);
  if (is(R"((\w+) has (\w+))")) return findingTest(parts[1], parts[2]);
  if (is(R"((\w+)\.(\w+)\s*([<>]=?|[=!]=)\s*(?:(\d+(?:\.\d+)?)|(\w+)\.(\w+)))"))
    return countTest(parts);
  return usageProblem(clause.isEmpty() ? "A condition is missing."
                                       : "“" + clause + "” is no condition.");
}

}  // namespace

Result<TaskCondition> TaskCondition::parse(const QString& text) {
  // Only where an even number of quotes follows, and so not within any.
  static const QRegularExpression joint(R"(\sand\s(?=[^"]*+(?:"[^"]*+"[^"]*+)*+$))");
  static const QRegularExpression negation(R"(^not\s+)");
  static const QRegularExpression simulated(R"(^\w+(?:\.|\s+has\s+(?!"|fault|launch|assert)))");
  if (text.size() > kLongestCondition)
    return usageProblem(QString("A condition has %1 characters at most.").arg(kLongestCondition));
  TaskCondition condition;
  for (const QString& part : text.split(joint)) {
    const bool wanted = !part.trimmed().contains(negation);
    const QString clause = part.trimmed().remove(negation);
    const Result<TaskTest> test = testOf(clause);
    KERNELPAD_TRY(test);
    condition.clauses_.append(
        [wanted, judge = *test](const StudentState& state) { return judge(state) == wanted; });
    condition.needsSimulator_ = condition.needsSimulator_ || clause.contains(simulated);
  }
  return condition;
}

bool TaskCondition::holds(const StudentState& state) const {
  return std::ranges::all_of(clauses_, [&](const auto& clause) { return clause(state); });
}

}  // namespace kernelpad
