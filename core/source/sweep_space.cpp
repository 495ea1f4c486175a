#include "core/source/sweep_space.h"

#include <QRegularExpression>
#include <QSet>

#include <cmath>
#include <ranges>

#include "core/base/units.h"
#include "core/source/directive_fields.h"
#include "core/source/sliders.h"

namespace kernelpad {
namespace {

Result<SweepAxis> parseAxis(const QString& written, Experiment experiment) {
  SweepAxis axis{written.section('=', 0, 0).trimmed()};
  const QByteArray list = written.section('=', 1).toUtf8();
  const std::vector<Token> tokens = tokenize(list);
  if (tokens.empty()) return usageProblem(QString("\"%1\" is not NAME=V,V,...").arg(written));
  if (const auto mistake = findUnbalanced(tokens))
    return usageProblem(QString("In \"%1\", %2.").arg(written, mistake->message));
  for (const Tokens value : splitAtCommas(tokens)) {
    if (value.empty()) return usageProblem(QString("In \"%1\", a value is empty.").arg(written));
    KERNELPAD_TRY(assign(experiment, axis.name + '=' + axis.values.emplace_back(spell(value))));
  }
  return axis;
}

QString withSideInUse(const QString& value, const QString& side, bool simulated) {
  const QByteArray text = value.toUtf8();
  const std::vector<Token> tokens = tokenize(text);
  const Tokens old = sideInUse(tokens, simulated);
  if (old.empty()) return side;
  return QString::fromUtf8(text.left(old.front().offset) + side.toUtf8() +
                           text.mid(old.back().end()));
}

}  // namespace

qsizetype SweepSpace::size() const {
  qsizetype count = 1;
  for (const SweepAxis& axis : axes) {
    if (qMulOverflow(count, axis.values.size(), &count)) return kMostCombinations + 1;
  }
  return count;
}

QStringList SweepSpace::valuesAt(qsizetype combination) const {
  QStringList values;
  for (const SweepAxis& axis : std::views::reverse(axes)) {
    values.prepend(axis.values[combination % axis.values.size()]);
    combination /= axis.values.size();
  }
  return values;
}

QStringList SweepSpace::assignmentsAt(qsizetype combination) const {
  QStringList assignments = valuesAt(combination);
  for (qsizetype at = 0; at < axes.size(); ++at) assignments[at].prepend(axes[at].name + '=');
  return assignments;
}

QStringList SweepSpace::sizeAt(qsizetype combination) const {
  QStringList assignments = assignmentsAt(combination);
  for (qsizetype at = axes.size(); at-- > 0;) {
    if (!axes[at].isSize) assignments.removeAt(at);
  }
  return assignments;
}

qsizetype SweepSpace::problemOf(qsizetype combination) const {
  qsizetype problem = 0;
  qsizetype stride = 1;
  for (const SweepAxis& axis : std::views::reverse(axes)) {
    if (axis.isSize) problem += combination / stride % axis.values.size() * stride;
    stride *= axis.values.size();
  }
  return problem;
}

bool SweepSpace::hasSeveralSizes() const {
  return std::ranges::any_of(
      axes, [](const SweepAxis& axis) { return axis.isSize && axis.values.size() > 1; });
}

double magnitudeOf(const QString& value) {
  static const QRegularExpression decoration("[fFuUlL' ()]");
  const auto number = [](QString text) { return text.remove(decoration).toDouble(); };
  const double magnitude =
      number(value.section("<<", 0, 0)) * std::exp2(number(value.section("<<", 1, 1)));
  return std::isnan(magnitude) ? 0 : magnitude;
}

Result<SweepSpace> sweepSpaceOf(const Experiment& experiment, const QStringList& over,
                                const QStringList& fixed) {
  SweepSpace space;
  for (const Tune& tune : experiment.tunes) {
    SweepAxis& axis = space.axes.emplace_back(SweepAxis{tune.name.text});
    for (const Fragment& value : tune.values) axis.values.append(spell(tokenize(value.text)));
  }
  for (const QString& assignment : fixed) {
    space.axes.removeIf([&](const SweepAxis& axis) {
      return axis.name == assignment.section('=', 0, 0).trimmed();
    });
  }
  for (const QString& written : over) {
    const Result<SweepAxis> axis = parseAxis(written, experiment);
    KERNELPAD_TRY(axis);
    const auto known = std::ranges::find(space.axes, axis->name, &SweepAxis::name);
    (known != space.axes.end() ? *known : space.axes.emplace_back()) = *axis;
  }
  for (SweepAxis& axis : space.axes) axis.values.removeDuplicates();
  if (space.axes.isEmpty()) {
    return usageProblem("There is nothing to sweep.",
                        "Add a line such as \"//> tune BLOCK = 128, 256\", or sweep over a let.");
  }
  if (space.size() > kMostCombinations)
    return usageProblem("Even before its where lines, a sweep may have " +
                        units::count(kMostCombinations) + " combinations at most.");
  return space;
}

bool conditionsStandAlone(const Experiment& experiment, const SweepSpace& space,
                          const SourceFile& file) {
  QSet<QByteArray> known{"simulated", "ceil_div", "min",      "max",   "sizeof", "true",
                         "false",     "and",      "or",       "not",   "char",   "short",
                         "int",       "long",     "unsigned", "float", "double", "float4"};
  QList<Fragment> used = experiment.conditions;
  for (const Fragment& condition : experiment.conditions) {
    for (const Let& let : experiment.letsBehind(condition)) {
      used.append(let.value);
      known.insert(let.name.text);
    }
  }
  for (const std::vector<Token>& line : preprocessorLines(file.tokens())) {
    if (line.size() > 2 && line[1].text == "define") known.remove(line[2].bytes());
  }
  for (const Tune& tune : experiment.tunes) {
    known.insert(tune.name.text);
    used.append(tune.values.first());
  }
  for (const SweepAxis& axis : space.axes) used.append({axis.values.join(' ').toUtf8()});
  return std::ranges::all_of(used, [&](const Fragment& text) {
    return std::ranges::all_of(tokenize(text.text), [&](const Token& token) {
      return !token.isIdentifier() || known.contains(token.bytes());
    });
  });
}

Result<QList<Replacement>> editsToUse(const SourceFile& file, const SweepSpace& space,
                                      qsizetype combination, bool simulated) {
  const QStringList values = space.valuesAt(combination);
  const QList<DirectiveRow> rows = directiveRowsOf(file);
  QList<Replacement> edits;
  for (qsizetype at = 0; at < values.size(); ++at) {
    const QString& name = space.axes[at].name;
    const auto row = std::ranges::find_if(rows, [&](const DirectiveRow& each) {
      return each.name == name && (each.word == "let" || each.word == "tune");
    });
    if (row == rows.end())
      return usageProblem(QString("The file no longer has a let or tune named \"%1\".").arg(name));
    const DirectiveField& field = row->fields.first();
    const QString value =
        row->word == "let" ? withSideInUse(field.text, values[at], simulated) : values[at];
    if (field.text == value) continue;
    const Result<Replacement> edit = editFor(file, field, value);
    KERNELPAD_TRY(edit);
    edits.append(*edit);
  }
  std::ranges::sort(edits, {}, &Replacement::line);
  return edits;
}

}  // namespace kernelpad
