#include <QRegularExpression>

#include <cmath>

#include "core/analysis/task_condition.h"
#include "core/source/directive_fields.h"
#include "core/source/lesson_text.h"
#include "core/source/sliders.h"
#include "core/source/sweep_space.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"

namespace kernelpad::fuzz {
namespace {

QList<Fragment> expressionsOf(const Experiment& experiment) {
  QList<Fragment> all = experiment.conditions;
  const auto addIfGiven = [&](const std::optional<Fragment>& fragment) {
    if (fragment) all.append(*fragment);
  };
  for (const Let& let : experiment.lets) all.append(let.value);
  for (const Tune& tune : experiment.tunes) all += tune.values;
  for (const Storage& storage : experiment.storage) {
    all += storage.dimensions;
    addIfGiven(storage.type);
    addIfGiven(storage.initial);
  }
  for (const Variant& variant : experiment.variants) {
    for (const LaunchLine& launch : variant.launches) {
      all << launch.kernel << launch.configuration << launch.arguments;
      addIfGiven(launch.cluster);
    }
  }
  for (const Expectation& expectation : experiment.expectations) {
    all.append(expectation.value);
    for (const auto& [word, part] : kToleranceWords) addIfGiven(expectation.*part);
  }
  for (const Requirement& requirement : experiment.requirements) all.append(requirement.limit);
  for (const Setting& amount : experiment.amounts) all.append(amount.value);
  return all;
}

void checkExpression(const Fragment& fragment, const SourceFile& file) {
  ensureWithin(fragment.span, file);
  ensure(!fragment.verbatim ||
             std::ranges::equal(
                 fragment.text, file.text().mid(fragment.span.offset, fragment.span.length),
                 [](char own, char written) { return own == written || own == ' '; }),
         "a fragment has the file's own bytes in their places");
  const QByteArray followed = fragment.text + " ;";
  const std::vector<Token> tokens = tokenize(followed);
  ensure(tokens.size() > 1 && tokens.back().text == ";" &&
             !findUnbalanced(Tokens(tokens).first(tokens.size() - 1)),
         "a fragment cannot take in the generated code after it");
}

void checkOptions(const CompilerOptions& options) {
  static const QRegularExpression plain(R"(\A--[\w-]+(=[\w,=-]+)?\z)");
  for (const QString& flag : options.flags)
    ensure(flag.contains(plain), "a flag is one word, with no path");
  for (const Macro& macro : options.macros) {
    const QByteArray lines = (macro.name + ' ' + macro.value.value_or("") + "\n;").toUtf8();
    const std::vector<Token> tokens = tokenize(lines);
    ensure(tokens.back().text == ";" && tokens.back().firstOnLine, "a macro ends with its line");
  }
}

void checkSweep(Experiment experiment, const SourceFile& file) {
  const Result<SweepSpace> space = sweepSpaceOf(experiment, {}, {});
  if (!space) return;
  ensure(space->size() >= 1 && space->size() <= kMostCombinations, "a sweep's size is in bounds");
  conditionsStandAlone(experiment, *space, file);
  for (const QString& assignment : space->assignmentsAt(space->size() - 1))
    ensure(assign(experiment, assignment).has_value(), "a sweep's point can be assigned");
  for (const Replacement& edit :
       editsToUse(file, *space, space->size() - 1, true).value_or(QList<Replacement>()))
    ensure(edited(file, edit) != file.text(), "an edit for a sweep's point changes something");
}

void checkSlider(const Slider& slider, const SourceFile& file) {
  ensureWithin(slider.span, file);
  ensure(slider.low < slider.high, "a slider has room to move");
  ensure(slider.steps() >= 1 && slider.steps() <= 1000, "a slider has 1 to 1,000 steps");
  const int position = slider.positionOf(slider.value);
  ensure(position >= 0 && position <= slider.steps(), "a slider's value has a position");
  for (const int at : {0, position, slider.steps()}) {
    bool sound = false;
    const double number = slider.literalAt(at).chopped(slider.suffix.size()).toDouble(&sound);
    const double slack = (slider.integer ? 0.5 : 0) + 1e-12 * std::abs(number);
    ensure(sound && number >= slider.low - slack && number <= slider.high + slack,
           "a slider writes a number between its ends");
  }
}

void checkLesson(const QString& text) {
  const LessonText lesson = splitLesson(text);
  ensure(lesson.explanation.contains(lesson.title), "a title is from the explanation");
  ensure(lesson.copy == text || codeDigestOf(lesson.copy) == codeDigestOf(text),
         "a lesson's copy lacks none of its code");
  for (const LessonTask& task : lesson.tasks) {
    ensure(lesson.explanation.mid(task.offset, 1) == "[", "a task's box is where it says");
    if (const Result<TaskCondition> condition = TaskCondition::parse(task.condition))
      condition->holds({.original = text, .text = lesson.copy, .stepLine = 1});
  }
}

}  // namespace

void fuzzDirectives(const QByteArray& input) {
  const std::optional<SourceFile> file = sourceFrom(input);
  if (!file) return;
  QList<Diagnostic> diagnostics;
  const Experiment experiment = parseExperiment(*file, diagnostics);
  for (const Diagnostic& diagnostic : std::as_const(diagnostics)) ensureSound(diagnostic, *file);
  for (const Fragment& fragment : expressionsOf(experiment)) checkExpression(fragment, *file);
  checkOptions(experiment.options);
  checkSweep(experiment, *file);
  for (const DirectiveRow& row : directiveRowsOf(*file)) {
    for (const DirectiveField& field : row.fields) ensureWithin(field.span, *file);
  }
  for (const Slider& slider : slidersOf(*file, input.size() % 2 == 0)) checkSlider(slider, *file);
  checkLesson(QString::fromUtf8(file->text()));
}

}  // namespace kernelpad::fuzz
