#include "core/source/host_steps.h"

namespace kernelpad {
namespace {

using HostStepList = std::vector<HostStep>;

/// With `wanted` null, any launch will do.
bool holdsLaunch(const HostStepList& steps, const Token* wanted = nullptr) {
  return std::ranges::any_of(steps, [&](const HostStep& step) {
    return step.kind == HostStep::Kind::Launch
               ? wanted == nullptr || step.site.place.token == wanted
               : holdsLaunch(step.body, wanted);
  });
}

bool launchesKernel(const HostStepList& steps, std::string_view name) {
  return std::ranges::any_of(steps, [&](const HostStep& step) {
    return step.kind == HostStep::Kind::Launch ? step.site.name->text == name
                                               : launchesKernel(step.body, name);
  });
}

bool allocates(const HostCall& call) { return call.place.token->text.starts_with("cudaMalloc"); }

/// For "if (odd) k(a, b); else k(b, a);", the swap that does the same in a loop.
std::optional<HostStep> swapBetween(const HostStepList& one, const HostStepList& other) {
  if (one.size() != 1 || other.size() != 1 || one[0].site.name == nullptr ||
      other[0].site.name == nullptr)
    return std::nullopt;
  const LaunchSite& a = one[0].site;
  const LaunchSite& b = other[0].site;
  if (a.name->text != b.name->text || a.arguments.size() != b.arguments.size()) return std::nullopt;
  std::vector<size_t> differing;
  for (size_t at = 0; at < a.arguments.size(); ++at) {
    if (spell(a.arguments[at]) != spell(b.arguments[at])) differing.push_back(at);
  }
  if (differing.size() != 2 || spell(a.arguments[differing[0]]) != spell(b.arguments[differing[1]]))
    return std::nullopt;
  return HostStep{
      HostStep::Kind::Swap, {a.place}, a.arguments[differing[0]], a.arguments[differing[1]]};
}

/// Reads statements. Of several branches it takes one that launches the wanted kernel, or else one
/// that launches any.
class HostWalker {
 public:
  HostWalker(const SourceSet& set, const std::vector<LaunchSite>& sites, const LaunchSite& wanted,
             bool alone)
      : set_(set), wanted_(wanted.place.token), kernel_(wanted.name->text) {
    for (const LaunchSite& site : sites) {
      if (!alone || site.place.token == wanted_) sites_.emplace(site.place.token, &site);
    }
  }

  HostSteps walkFrom(const Source& source, const Declaration& function) {
    HostSteps found;
    // Each try after the first is of a smaller part.
    tokensLeft_ = kMostTokens / ++tries_;
    walkAll(function.body, {&source, function.body.data()}, found.steps);
    found.calls = std::exchange(calls_, {});
    return found;
  }

 private:
  void walkAll(Tokens code, const HostPlace& frame, HostStepList& steps) {
    while (!code.empty() && tokensLeft_ > 0) code = walkStatement(code, frame, steps);
  }

  /// Returns what follows the first statement.
  Tokens walkStatement(Tokens code, const HostPlace& frame, HostStepList& steps) {
    if (code.empty() || depth_ > kDeepest) return {};
    --tokensLeft_;
    ++depth_;
    Tokens rest;
    if (code[0].text == "{") {
      walkAll(insideBrackets(code, 0), frame, steps);
      rest = after(code, closingBracket(code, 0));
    } else if (code[0].isAnyOf({"for", "while", "do"})) {
      rest = walkLoop(code, frame, steps);
    } else if (code[0].text == "if") {
      rest = walkIf(code, frame, steps);
    } else if (code[0].text == "switch") {
      rest = walkSwitch(code, frame, steps);
    } else if (code[0].text == "try") {
      rest = code.subspan(1);
    } else if (code[0].text == "catch") {
      rest = after(code, closingBracket(code, findOutsideBrackets(code, "{")));
    } else {
      const size_t end = findOutsideBrackets(code, ";");
      findSwap(code, frame, steps);
      walkCalls(code.first(end), frame, steps);
      rest = after(code, end);
    }
    --depth_;
    return rest;
  }

  static Tokens after(Tokens code, size_t at) {
    return code.subspan(std::min(code.size(), at + 1));
  }

  /// Returns what the first round brackets hold, and leaves `code` with what follows them.
  static Tokens takeHead(Tokens& code) {
    const size_t open = findOutsideBrackets(code, "(");
    const Tokens head = open < code.size() ? insideBrackets(code, open) : Tokens();
    code = after(code, closingBracket(code, open));
    return head;
  }

  Tokens walkLoop(Tokens code, const HostPlace& frame, HostStepList& steps) {
    HostStep loop{HostStep::Kind::Loop, {frame.at(code[0])}};
    const bool testsLast = code[0].text == "do";
    const bool counts = code[0].text == "for";
    code = code.subspan(1);
    if (!testsLast) loop.first = takeHead(code);
    if (counts) {
      const Tokens tail = after(loop.first, findOutsideBrackets(loop.first, ";"));
      loop.first = tail.first(findOutsideBrackets(tail, ";"));
      if (!loop.first.empty()) loop.site.place = frame.at(loop.first[0]);
    }
    const Token* start =
        counts && !loop.first.empty() ? loop.first.data() + loop.first.size() : code.data();
    const auto callsBefore = std::ssize(calls_);
    ++loops_;
    Tokens rest = walkStatement(code, frame, loop.body);
    --loops_;
    loop.second = {start, rest.empty() ? code.data() + code.size() : rest.data()};
    if (testsLast) loop.first = takeHead(rest);
    if (!holdsLaunch(loop.body)) return rest;
    const std::span calls(calls_.begin() + callsBefore, calls_.end());
    if (std::ranges::any_of(calls, allocates)) {
      loop.body[0].remark = "the first round of a loop that makes new buffers each time";
      std::ranges::move(loop.body, std::back_inserter(steps));
      return rest;
    }
    if (!calls.empty())
      loop.remark = "the loop's " + calls[0].place.token->bytes() + " is left out";
    steps.push_back(std::move(loop));
    return rest;
  }

  Tokens walkIf(Tokens code, const HostPlace& frame, HostStepList& steps) {
    const HostPlace place = frame.at(code[0]);
    const Tokens condition = takeHead(code);
    walkCalls(condition, frame, steps);
    std::vector<HostStepList> branches(2);
    Tokens rest = walkStatement(code, frame, branches[0]);
    if (!rest.empty() && rest[0].text == "else")
      rest = walkStatement(rest.subspan(1), frame, branches[1]);
    if (const auto swap = loops_ > 0 ? swapBetween(branches[0], branches[1]) : std::nullopt) {
      steps.insert(steps.end(), {branches[holdsLaunch(branches[1], wanted_) ? 1 : 0][0], *swap});
      return rest;
    }
    if (branches[0].empty() && branches[1].empty()) return rest;
    tokensLeft_ -= kCostOfAValue;
    const QByteArray value = HostValues(set_).valueOf({condition, place}).value_or("");
    const bool holds = value == "true" || value == "1";
    const bool fails = value == "false" || value == "0";
    if ((holds || fails) && !holdsLaunch(branches[holds ? 1 : 0], wanted_)) {
      std::ranges::move(branches[holds ? 0 : 1], std::back_inserter(steps));
    } else {
      const std::optional<qint64> number = numberOf(value, set_.macros());
      const QString text = QString(spell(condition)).left(kLongestCondition);
      takeBranch(branches,
                 {"the host does this only if " + text, "the host does this unless " + text}, steps,
                 number ? &branches[*number != 0 ? 0 : 1] : nullptr);
    }
    return rest;
  }

  Tokens walkSwitch(Tokens code, const HostPlace& frame, HostStepList& steps) {
    const QString chooser = QString(spell(takeHead(code))).left(kLongestCondition);
    if (code.empty() || code[0].text != "{") return code;
    std::vector<HostStepList> branches(1);
    for (Tokens body = insideBrackets(code, 0); !body.empty() && tokensLeft_ > 0;) {
      if (body[0].isAnyOf({"case", "default"})) {
        size_t colon = findOutsideBrackets(body, ":");
        while (colon + 1 < body.size() && body[colon + 1].text == ":")
          colon = findOutsideBrackets(body, ":", colon + 2);
        body = after(body, colon);
        branches.emplace_back();
      } else {
        body = walkStatement(body, frame, branches.back());
      }
    }
    takeBranch(branches, {"one of the host's cases of " + chooser}, steps);
    return after(code, closingBracket(code, 0));
  }

  /// The last of `remarks` serves for all later branches. `likely` is the one that the host's
  /// values point to, or null.
  void takeBranch(std::vector<HostStepList>& branches, const QStringList& remarks,
                  HostStepList& steps, const HostStepList* likely = nullptr) const {
    const auto taken = std::ranges::max_element(branches, {}, [&](const HostStepList& branch) {
      return std::tuple(launchesKernel(branch, kernel_), holdsLaunch(branch), &branch == likely,
                        holdsLaunch(branch, wanted_), !branch.empty());
    });
    if (!taken->empty() && taken->front().remark.isEmpty())
      taken->front().remark = remarks.value(taken - branches.begin(), remarks.last());
    std::ranges::move(*taken, std::back_inserter(steps));
  }

  /// "t = a; a = b; b = t;"
  static void findSwap(Tokens code, const HostPlace& frame, HostStepList& steps) {
    std::array<std::pair<Tokens, Tokens>, 3> sides;
    const HostPlace place = frame.at(code[0]);
    for (auto& [left, right] : sides) {
      const Tokens statement = code.first(findOutsideBrackets(code, ";"));
      const size_t equals = findOutsideBrackets(statement, "=");
      if (equals == 0 || equals + 1 >= statement.size()) return;
      left = statement.first(equals);
      right = withoutCasts(statement.subspan(equals + 1));
      code = after(code, statement.size());
    }
    if (spell(sides[0].first.last(1)) == spell(sides[2].second) &&
        spell(sides[0].second) == spell(sides[1].first) &&
        spell(sides[1].second) == spell(sides[2].first))
      steps.push_back({HostStep::Kind::Swap, {place}, sides[0].second, sides[1].second});
  }

  void walkCalls(Tokens code, const HostPlace& frame, HostStepList& steps) {
    for (size_t at = 0; at < code.size() && --tokensLeft_ > 0; ++at) {
      const HostPlace place = frame.at(code[at]);
      if (code[at].text == "{") {
        // A lambda counts as run once, where it stands.
        walkStatement(code.subspan(at), frame, steps);
        at = closingBracket(code, at);
      } else if (const auto site = sites_.find(&code[at]); site != sites_.end()) {
        steps.push_back({HostStep::Kind::Launch, *site->second});
        steps.back().site.place = place;
      } else if (const std::optional<HostCall> call = callAt(place)) {
        for (const Tokens argument : call->arguments) tokensLeft_ -= std::ssize(argument);
        walkCall(*call, at > 0 && code[at - 1].text == ".", steps);
      } else if (code[at].text == "<") {
        tokensLeft_ -= std::ssize(code) / 16;  // its match was looked for
      }
    }
  }

  void walkCall(const HostCall& call, bool isMethod, HostStepList& steps) {
    const QByteArray name = call.place.token->bytes();
    if (name.toLower().contains("swap") && call.arguments.size() == 2) {
      steps.push_back({HostStep::Kind::Swap, {call.place}, call.arguments[0], call.arguments[1]});
    } else if (name == "swap" && isMethod && call.arguments.size() == 1) {
      steps.push_back(
          {HostStep::Kind::Swap, {call.place}, {call.place.token - 2, 1}, call.arguments[0]});
    } else if (allocates(call) || name.startsWith("cudaMemcpy") || name.startsWith("cudaMemset") ||
               (name.startsWith("cudaCreate") && name.endsWith("Object")) ||
               encodesTensorMap(call)) {
      if (calls_.size() < kMostCalls) calls_.push_back(call);
    } else if (const std::optional<HostPlace> body = enter(set_, call)) {
      for (const HostPlace* open = &call.place; open != nullptr; open = open->caller.get()) {
        if (open->function() == body->function()) return;
      }
      walkStatement(body->function()->body, *body, steps);
    }
  }

  /// Calls can double the work at each level, and the stack is finite.
  static constexpr qsizetype kMostTokens = 200'000;
  static constexpr qsizetype kCostOfAValue = 200;
  static constexpr size_t kMostCalls = 500;
  static constexpr int kDeepest = 100;
  static constexpr qsizetype kLongestCondition = 60;

  const SourceSet& set_;
  const Token* wanted_;
  std::string_view kernel_;
  std::unordered_map<const Token*, const LaunchSite*> sites_;
  std::vector<HostCall> calls_;
  qsizetype tokensLeft_ = 0;
  int tries_ = 0;
  int depth_ = 0;
  int loops_ = 0;
};

}  // namespace

bool encodesTensorMap(const HostCall& call) {
  return call.arguments.size() == 12 &&
         spell(call.arguments[8]).contains("CU_TENSOR_MAP_INTERLEAVE");
}

HostSteps followHostCode(const SourceSet& set, const std::vector<LaunchSite>& sites,
                         const LaunchSite& wanted, bool alone) {
  // The launch's function, and then a caller of each, up to main().
  constexpr size_t kMostCallers = 8;
  std::vector<HostPlace> chain{wanted.place};
  while (chain.size() <= kMostCallers && chain.back().function() != nullptr) {
    const std::vector<HostCall> calls = callsOf(set, *chain.back().function());
    if (calls.empty()) break;
    chain.push_back(calls[0].place);
  }
  HostWalker walker(set, sites, wanted, alone);
  for (; !chain.empty(); chain.pop_back()) {
    if (chain.back().function() == nullptr) continue;
    HostSteps found = walker.walkFrom(*chain.back().source, *chain.back().function());
    if (launchesKernel(found.steps, wanted.name->text)) return found;
  }
  return {{{HostStep::Kind::Launch, wanted}}};
}

}  // namespace kernelpad
