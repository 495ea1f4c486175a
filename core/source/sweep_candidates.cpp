#include "core/source/sweep_candidates.h"

#include <QHash>

#include <random>

#include "core/base/units.h"
#include "core/source/bounds.h"

namespace kernelpad {
namespace {

/// The window waits for the `where` lines, and this many steps take about a second.
constexpr qint64 kMostJudgingSteps = 150'000'000;

/// A tune is a macro, so the operators around its name could take a longer value apart.
bool isOneOperand(const QString& value) {
  const QByteArray text = value.toUtf8();
  const std::vector<Token> tokens = tokenize(text);
  return tokens.size() == 1 || (tokens.size() == 2 && tokens[0].text == "-") ||
         (!tokens.empty() && tokens[0].text == "(" &&
          closingBracket(tokens, 0) == tokens.size() - 1);
}

/// Fixes one axis after the other, while those that are left range over all their values.
class CandidateSearch {
 public:
  CandidateSearch(const Experiment& experiment, const SweepSpace& space, bool simulated)
      : space_(space), axes_(space.axes.size()) {
    const qint64 flag = simulated ? 1 : 0;
    simulated_ = expressions_.addInput(Bounds{flag, flag});
    for (const Tune& tune : experiment.tunes) declare(tune.name, tune.values.first(), true);
    for (const Let& let : experiment.lets) declare(let.name, let.value, false);
    for (const Fragment& condition : experiment.conditions)
      conditions_.push_back(parse(condition.text, condition.span.offset));
  }

  Result<SweepCandidates> run(qsizetype mostAllowed) {
    mostAllowed_ = mostAllowed;
    KERNELPAD_TRY(visit(0, 0, space_.size()));
    return found_;
  }

  /// Draws combinations at random, and keeps those that the lines may allow.
  SweepCandidates sample(quint64 seed) {
    constexpr qsizetype kEnough = 100'000;
    std::mt19937_64 random(seed);
    SweepCandidates drawn;
    QList<qsizetype>& kept = drawn.combinations;
    const auto size = static_cast<quint64>(space_.size());
    double draws = 0;
    for (stepsLeft_ = kMostJudgingSteps; stepsLeft_ > 0 && kept.size() < kEnough; ++draws) {
      const auto combination = static_cast<qsizetype>(random() % size);
      const Bounds holds = judgeOne(combination);
      if (holds.isFalse()) continue;
      kept.append(combination);
      drawn.certain = drawn.certain && holds.isTrue();
    }
    const double allowed = static_cast<double>(kept.size()) / draws * static_cast<double>(size);
    std::ranges::sort(kept);
    kept.erase(std::ranges::unique(kept).begin(), kept.end());
    drawn.share = static_cast<double>(kept.size()) / std::max(1.0, allowed);
    return drawn;
  }

  Bounds judgeOne(qsizetype combination) {
    for (size_t at = axes_.size(); at-- > 0;) {
      const qsizetype count = space_.axes.at(static_cast<qsizetype>(at)).values.size();
      if (!axes_[at].values.empty())
        expressions_.setInput(axes_[at].input, axes_[at].values[combination % count]);
      combination /= count;
    }
    return judge();
  }

 private:
  using Id = BoundedExpressions::Id;

  struct Axis {
    Id input = 0;
    /// Empty if no line can be worked out with it.
    std::vector<BoundedExpressions::Value> values;
    BoundedExpressions::Value range;
  };

  struct Name {
    Id id = 0;
    /// The lines from this offset on can use it.
    qsizetype from = 0;
  };

  /// With a negative offset, it may name no let or tune.
  std::optional<Id> parse(const QByteArray& text, qsizetype offset) {
    return expressions_.add(tokenize(text), [&](const Token& token) -> std::optional<Id> {
      if (token.text == "simulated") return simulated_;
      const auto name = names_.constFind(token.bytes());
      return name != names_.constEnd() && name->from <= offset ? std::optional(name->id)
                                                               : std::nullopt;
    });
  }

  void declare(const Fragment& name, const Fragment& value, bool isMacro) {
    const auto swept = std::ranges::find(space_.axes, QString(name.text), &SweepAxis::name);
    std::optional<Id> id;
    if (swept != space_.axes.end()) {
      id = addAxis(axes_[swept - space_.axes.begin()], swept->values, isMacro);
    } else if (!isMacro) {
      id = parse(value.text, name.span.offset).value_or(expressions_.addInput());
    } else if (isOneOperand(value.text)) {
      id = parse(value.text, -1);
    }
    if (id) names_.insert(name.text, {*id, isMacro ? 0 : name.span.offset});
  }

  std::optional<Id> addAxis(Axis& axis, const QStringList& texts, bool isMacro) {
    std::vector<BoundedExpressions::Value> values;
    for (const QString& text : texts) {
      const qint64 before = expressions_.size();
      const std::optional<Id> id = parse(text.toUtf8(), -1);
      if (isMacro && !(id && isOneOperand(text))) return std::nullopt;
      values.push_back(id ? expressions_.valueOf(*id) : std::nullopt);
      expressions_.forgetFrom(before);
    }
    BoundedExpressions::Value range = values.front();
    for (const BoundedExpressions::Value& value : values) {
      if (!value) range.reset();
      if (range) range = {std::min(range->low, value->low), std::max(range->high, value->high)};
    }
    axis = {expressions_.addInput(range), values, range};
    return axis.input;
  }

  /// Whether all the lines hold, over the ranges as they now stand.
  Bounds judge() {
    expressions_.evaluate();
    stepsLeft_ -= expressions_.size();
    Bounds all{1, 1};
    for (const std::optional<Id>& condition : conditions_) {
      const BoundedExpressions::Value holds =
          condition ? expressions_.valueOf(*condition) : std::nullopt;
      if (holds && holds->isFalse()) return {0, 0};
      if (!holds || !holds->isTrue()) all.low = 0;
    }
    return all;
  }

  /// The `count` combinations from `first` on share their values up to this axis.
  Result<void> visit(size_t depth, qsizetype first, qsizetype count) {
    const Bounds holds = judge();
    if (holds.isFalse()) return {};
    if (holds.isTrue() || depth == axes_.size() || stepsLeft_ < 0)
      return keep(first, count, holds.isTrue());
    const Axis& axis = axes_[depth];
    const qsizetype values = space_.axes[static_cast<qsizetype>(depth)].values.size();
    const qsizetype each = count / values;
    for (qsizetype at = 0; at < values; ++at) {
      if (!axis.values.empty()) expressions_.setInput(axis.input, axis.values[at]);
      KERNELPAD_TRY(visit(depth + 1, first + at * each, each));
    }
    if (!axis.values.empty()) expressions_.setInput(axis.input, axis.range);
    return {};
  }

  Result<void> keep(qsizetype first, qsizetype count, bool certain) {
    allowed_ += certain ? count : 0;
    if (allowed_ > mostAllowed_) return tl::unexpected(tooManyCombinations());
    if (found_.combinations.size() + count > kMostCandidates) {
      return usageProblem("The where lines would have to be tried on more than " +
                              units::count(kMostCandidates) + " combinations, one by one.",
                          "Take some values out, or add a where line that limits a sum or a "
                          "product of the tunes.");
    }
    found_.certain = found_.certain && certain;
    for (qsizetype at = 0; at < count; ++at) found_.combinations.append(first + at);
    return {};
  }

  const SweepSpace space_;
  BoundedExpressions expressions_;
  Id simulated_ = 0;
  QHash<QByteArray, Name> names_;
  std::vector<Axis> axes_;
  /// Absent for a line that only the compiler can work out.
  std::vector<std::optional<Id>> conditions_;
  qint64 stepsLeft_ = kMostJudgingSteps;
  qsizetype mostAllowed_ = 0;
  qsizetype allowed_ = 0;
  SweepCandidates found_;
};

}  // namespace

Result<SweepCandidates> findCandidates(const Experiment& experiment, const SweepSpace& space,
                                       bool simulated) {
  return CandidateSearch(experiment, space, simulated).run(kMostSweptCombinations);
}

Result<SweepCandidates> findCandidatesToSearch(const Experiment& experiment,
                                               const SweepSpace& space, bool simulated,
                                               quint64 seed) {
  // Fewer would give no useful estimate of how many there are.
  constexpr qsizetype kSmallestSample = 1000;
  const auto lines = std::make_shared<CandidateSearch>(experiment, space, simulated);
  Result<SweepCandidates> all = lines->run(kMostCandidates);
  if (all) return all;
  SweepCandidates sample = lines->sample(seed);
  if (sample.combinations.size() < kSmallestSample)
    return usageProblem(
        "The where lines allow too many combinations to list, and too small a share of them all to "
        "find by chance.",
        "Take out the values that the where lines always refuse.");
  sample.mayAllowOthers = [lines, certain = sample.certain](qsizetype combination) {
    const Bounds holds = lines->judgeOne(combination);
    return certain ? holds.isTrue() : !holds.isFalse();
  };
  return sample;
}

Problem tooManyCombinations() {
  return {Problem::Cause::Usage,
          "A sweep may have " + units::count(kMostSweptCombinations) + " combinations at most.",
          "Search it with a budget, take some values out, or add a where line."};
}

}  // namespace kernelpad
