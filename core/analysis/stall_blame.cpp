#include "core/analysis/stall_blame.h"

#include <QRegularExpression>

#include "core/hardware/occupancy.h"

namespace kernelpad {
namespace {

using Code = QList<MeasuredInstruction>;

/// How many instructions before a stall are searched for its reason.
constexpr qsizetype kSearchedInstructions = 512;

bool loadsFromAfar(const MeasuredInstruction& each) {
  return each.is({"LDG", "LDL", "LD", "ATOMG", "ATOM", "TEX", "TLD", "TLD4", "SULD"});
}

/// The general registers that it names, in order.
QList<int> registersOf(const MeasuredInstruction& each) {
  static const QRegularExpression name(R"(\bR(\d+))");
  QList<int> numbers;
  for (const QRegularExpressionMatch& match : name.globalMatch(each.code.text))
    numbers.append(match.captured(1).toInt());
  return numbers;
}

bool writesAnyOf(const MeasuredInstruction& load, const QList<int>& registers) {
  const int first = registersOf(load).value(0, -1);
  int count = load.code.opcode.contains(".64") ? 2 : 1;
  if (load.code.opcode.contains(".128")) count = 4;
  return std::ranges::any_of(registers,
                             [&](int each) { return each >= first && each < first + count; });
}

/// Where each branch goes, or -1.
QList<qsizetype> targetsOf(const Code& code) {
  QHash<QString, qsizetype> labels;
  for (qsizetype at = 0; at < code.size(); ++at) {
    if (!code[at].code.offset) labels.insert(code[at].code.text.chopped(1), at);
  }
  QList<qsizetype> targets(code.size(), -1);
  for (qsizetype at = 0; at < code.size(); ++at) {
    if (code[at].is({"BRA"})) targets[at] = labels.value(code[at].code.text.section(' ', -1), -1);
  }
  return targets;
}

/// The place of the branch that closes the innermost loop round `place`, or -1.
qsizetype loopEndOf(const Code& code, const QList<qsizetype>& targets, qsizetype place) {
  for (qsizetype at = place; at < code.size(); ++at) {
    if (targets[at] >= 0 && targets[at] <= place && code[at][Counter::Instructions] > 0) return at;
  }
  return -1;
}

/// The last instruction to run before `place` that fits, or -1. It goes round the innermost loop
/// once, before it looks above that.
template <class Fits>
qsizetype lastBefore(const Code& code, const QList<qsizetype>& targets, qsizetype place,
                     Fits fits) {
  const auto among = [&](qsizetype last, qsizetype first) -> qsizetype {
    for (qsizetype at = last; at >= std::max(first, last - kSearchedInstructions); --at) {
      if (code[at].counts[Counter::Instructions] != 0 && fits(code[at])) return at;
    }
    return -1;
  };
  const qsizetype end = loopEndOf(code, targets, place);
  if (end < 0) return among(place - 1, 0);
  qsizetype found = among(place - 1, targets[end]);
  if (found < 0) found = among(end, place);
  return found < 0 ? among(targets[end], 0) : found;
}

/// Shares the samples out among all instructions, by weight. False if none has any.
template <class Weight>
bool spread(const Code& code, double samples, QList<double>& blamed, Weight weightOf) {
  double total = 0;
  for (const MeasuredInstruction& each : code) total += weightOf(each);
  for (qsizetype at = 0; total > 0 && at < code.size(); ++at)
    blamed[at] += samples * weightOf(code[at]) / total;
  return total > 0;
}

double lanesOf(const MeasuredInstruction& each) {
  return each[Counter::Instructions] > 0 ? each[Counter::ActiveLanes] / each[Counter::Instructions]
                                         : 0;
}

}  // namespace

QList<double> blamedSamples(const Code& code) {
  using enum Counter;
  const QList<qsizetype> targets = targetsOf(code);
  QList<double> blamed(code.size());
  double onGlobalQueue = 0;
  double onSharedQueue = 0;
  for (qsizetype at = 0; at < code.size(); ++at) {
    const MeasuredInstruction& waiter = code[at];
    blamed[at] += waiter[Samples];
    const auto pass = [&](Counter stall, const auto& fits) {
      const qsizetype reason = waiter[stall] > 0 ? lastBefore(code, targets, at, fits) : -1;
      if (reason < 0) return false;
      blamed[at] -= waiter[stall];
      blamed[reason] += waiter[stall];
      return true;
    };
    const QList<int> used = waiter[Samples] > 0 ? registersOf(waiter) : QList<int>();
    if (!pass(StallLongScoreboard, [&](const MeasuredInstruction& each) {
          return loadsFromAfar(each) && writesAnyOf(each, used);
        }))
      pass(StallLongScoreboard, [](const MeasuredInstruction& each) {
        return loadsFromAfar(each) || each[GlobalSectors] + each[LocalSectors] > 0;
      });
    pass(StallShortScoreboard, [&](const MeasuredInstruction& each) {
      return each.is({"LDS", "LDSM", "LDC", "ATOMS", "MUFU", "F2F", "F2I", "I2F", "SHFL"}) &&
             writesAnyOf(each, used);
    });
    if (!waiter.is({"BAR"}))
      pass(StallBarrier, [](const MeasuredInstruction& each) { return each.is({"BAR"}); });
    onGlobalQueue += waiter[StallMemoryThrottle];
    onSharedQueue += waiter[StallMioThrottle];
  }
  // A full queue holds up whichever access comes next, and is the fault of those that fill it.
  const auto requeue = [&](Counter stall, double samples, const auto& weightOf) {
    if (!spread(code, samples, blamed, weightOf)) return;
    for (qsizetype at = 0; at < code.size(); ++at) blamed[at] -= code[at][stall];
  };
  requeue(StallMemoryThrottle, onGlobalQueue,
          [](const MeasuredInstruction& each) { return each[GlobalSectors] + each[LocalSectors]; });
  requeue(StallMioThrottle, onSharedQueue, [](const MeasuredInstruction& each) {
    return each[SharedWavefronts] +
           (each.is({"LDC", "MUFU", "F2F", "F2I", "I2F", "SHFL"}) ? each[Instructions] : 0);
  });
  return blamed;
}

QList<qsizetype> splittingBranches(const Code& code) {
  // Fewer lanes than this share of a branch's own show that it split the warp.
  constexpr double kClearlyFewer = 0.9;
  const QList<qsizetype> targets = targetsOf(code);
  const auto splits = [](const MeasuredInstruction& each) {
    return each[Counter::DivergentBranches] > 0 ||
           (each.is({"EXIT"}) && each.code.text.contains('@'));
  };
  QList<qsizetype> branches(code.size(), -1);
  for (qsizetype at = 0; at < code.size(); ++at) {
    const double lanes = lanesOf(code[at]);
    if (lanes == 0 || lanes > kClearlyFewer * kWarpThreads) continue;
    // The branch that loses most lanes on the way here: the first with nearly a whole warp, going
    // back, unless a loop round here is entered by many more lanes than stay in it.
    const qsizetype end = loopEndOf(code, targets, at);
    for (qsizetype before = at - 1; before >= 0 && branches[at] < 0; --before) {
      if (end >= 0 && before < targets[end] && splits(code[end]) &&
          lanes < kClearlyFewer * lanesOf(code[before])) {
        branches[at] = end;
      } else if (splits(code[before]) && lanes < kClearlyFewer * lanesOf(code[before])) {
        branches[at] = before;
      }
    }
  }
  return branches;
}

}  // namespace kernelpad
