#include "core/source/proposal.h"

#include <map>

#include "core/source/host_loops.h"
#include "core/source/proposed_launch.h"

namespace kernelpad {
namespace {

/// With the rounds of loops as they are limited below, a variant stays under its 100,000 launches.
constexpr size_t kMostProposedLaunches = 32;
/// The most rounds of each loop, by how deep its loops nest.
constexpr std::array kMostProposedRounds{1000, 50, 14, 4, 2};

size_t nestingOf(const HostStep& step) {
  size_t inner = 0;
  for (const HostStep& each : step.body) inner = std::max(inner, nestingOf(each));
  return step.kind == HostStep::Kind::Loop ? inner + 1 : 0;
}

/// Whether the instance's name ends in these template arguments.
bool isInstance(const ProposalSubject& subject, const QByteArrayList& arguments) {
  return QByteArray(subject.name)
      .replace(' ', "")
      .endsWith('<' + arguments.join(',').replace(' ', "") + '>');
}

/// Null if no host code launches it.
const LaunchSite* siteOf(const SourceSet& set, const std::vector<LaunchSite>& sites,
                         const ProposalSubject& subject) {
  constexpr int kMostSitesTried = 64;
  const ScannedKernel* kernel = subject.definition.kernel;
  const LaunchSite* first = nullptr;
  int tried = 0;
  for (const LaunchSite& site : sites) {
    if (kernel == nullptr || !site.fits(*kernel) || ++tried > kMostSitesTried) continue;
    if (isInstance(subject, templateArgumentsAt(set, site, *kernel))) return &site;
    if (first == nullptr) first = &site;
  }
  return first;
}

/// Turns the steps of the host code into lines.
class ProgramProposer {
 public:
  ProgramProposer(const SourceSet& set, const HostSteps& host, const ProposalSubject& subject,
                  const LaunchSite& wanted, const QList<ProposalSubject>& kernels)
      : host_(host),
        subject_(subject),
        wanted_(wanted),
        kernels_(kernels),
        lines_(set, host.calls, host.steps.size() > 1 || host.steps[0].body.size() > 1) {}

  QStringList propose() {
    collect(host_.steps);
    std::vector<ProposedLaunch*> byRank;
    byRank.reserve(order_.size());
    for (const HostStep* step : order_) byRank.push_back(&launches_.at(step));
    // A size that one kernel squares must be small for all.
    std::ranges::stable_sort(byRank, std::greater(), &ProposedLaunch::rank);
    QByteArrayList sizes;
    for (const ProposedLaunch* launch : byRank) sizes += launch->sizeVariables();
    std::ranges::sort(sizes);
    sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());
    for (ProposedLaunch* launch : byRank) launch->declareSizes(sizes);
    add(host_.steps, 0);
    for (const auto& [place, swap] : swaps_) completeSwap(place, *swap);
    lines_.steps.removeIf([](const auto& step) { return step.first.isEmpty(); });
    for (const HostCall& call : host_.calls) {
      const Tokens variable = withoutCasts(call.argument(0).tokens);
      if (call.place.token->text.starts_with("cudaMemcpyToSymbol") && !variable.empty())
        leftOut_.append("a fill line for " + spell(variable).left(40));
    }
    leftOut_.removeDuplicates();
    if (!leftOut_.isEmpty())
      lines_.steps.last().second.append(
          "left out: " + leftOut_.first(std::min<qsizetype>(leftOut_.size(), 8)).join(", "));
    return lines_.lines();
  }

 private:
  /// The compiler's own account of a kernel is surer than its text, so it is used where it fits.
  std::optional<ProposalSubject> subjectAt(const LaunchSite& site) {
    QList<ProposalSubject> fitting = kernels_;
    fitting.removeIf([&](const ProposalSubject& kernel) {
      return kernel.definition.kernel == nullptr || !site.fits(*kernel.definition.kernel);
    });
    if (fitting.isEmpty())
      return site.place.token == wanted_.place.token ? std::optional(subject_) : std::nullopt;
    const ScannedKernel& kernel = *fitting[0].definition.kernel;
    if (kernel.templateParameters.isEmpty())
      return site.place.token == wanted_.place.token ? subject_ : fitting[0];
    const QByteArrayList arguments = templateArgumentsAt(lines_.set, site, kernel);
    const bool first = firstArguments_.try_emplace(&kernel, arguments).first->second == arguments;
    const auto same = std::ranges::find_if(
        fitting, [&](const ProposalSubject& each) { return isInstance(each, arguments); });
    if (same != fitting.end()) return *same;

    if (arguments.contains(QByteArray()) || (fitting.size() == 1 && first)) return fitting[0];
    return ProposalSubject{fitting[0].definition, {}, false, kernel.parameters};
  }

  void collect(const std::vector<HostStep>& steps) {
    for (const HostStep& step : steps) {
      if (step.kind == HostStep::Kind::Loop) {
        const std::optional<HostCounter> counter = HostCounter::of(step, lines_.host);
        // One that shrinks starts as the size of the problem.
        if (counter && counter->change != HostCounter::Change::Shrinks)
          counters_.append(counter->variable.key);
        collect(step.body);
      }
      if (step.kind != HostStep::Kind::Launch) continue;
      const bool isWanted = step.site.name->text == wanted_.name->text;
      const bool room = launches_.size() + 1 < kMostProposedLaunches || (isWanted && !hasWanted_);
      if (const std::optional<ProposalSubject> subject =
              room ? subjectAt(step.site) : std::nullopt) {
        launches_.try_emplace(&step, lines_, *subject, step.site, counters_);
        order_.push_back(&step);
        hasWanted_ = hasWanted_ || isWanted;
      } else {
        leftOut_.append(room ? step.site.name->bytes() : "later launches");
      }
    }
  }

  bool launchesAny(const HostStep& step) const {
    return launches_.contains(&step) ||
           std::ranges::any_of(step.body,
                               [this](const HostStep& each) { return launchesAny(each); });
  }

  /// `nesting` is that of the outermost loop around them, or 0.
  void add(const std::vector<HostStep>& steps, size_t nesting) {
    for (const HostStep& step : steps) {
      if (step.kind == HostStep::Kind::Swap && swaps_.size() < kMostProposedLaunches)
        swaps_.emplace_back(lines_.addStep({}), &step);
      if (!launchesAny(step)) continue;
      if (step.kind == HostStep::Kind::Launch) launches_.at(&step).add(step.remark);
      if (step.kind == HostStep::Kind::Loop) addLoop(step, std::max(nesting, nestingOf(step)));
    }
  }

  /// The simulator takes a few rounds. A GPU takes the host's, up to a limit.
  QString limited(const QString& rounds, size_t nesting, QStringList& remarks) {
    const int most = kMostProposedRounds.at(std::min(nesting, kMostProposedRounds.size()) - 1);
    const qint64 known = numberOf(rounds, lines_.set.macros()).value_or(0);
    if (guessedRounds_.contains(rounds)) return rounds;
    if (known > 0 && known <= std::min(10, most)) return rounds;
    if (known > most) remarks.append(QString("the host has %1 rounds").arg(known));
    const auto choice = [](int few, const QString& many) {
      return QString::number(few) == many ? many
                                          : QString("simulated ? %1 : %2").arg(few).arg(many);
    };
    if (known > 0) return choice(std::min(4, most), known > most ? QString::number(most) : rounds);
    return QString("min(int(%1), %2)")
        .arg(rounds, choice(std::min(10, most), QString::number(most)));
  }

  QString roundsOf(const std::optional<HostCounter>& counter, size_t nesting,
                   QStringList& remarks) {
    if (counter && counter->end)
      return counter->change == HostCounter::Change::Adds
                 ? limited(counter->rounds(), nesting, remarks)
                 : counter->rounds();
    remarks.prepend("the count is a guess");
    QString rounds = nesting > 2 ? "2" : "simulated ? 2 : 10";
    // The launches may be given the bound too.
    if (counter && counter->isPlain() && !counter->bound.key.isEmpty()) {
      rounds =
          lines_.declare(counter->bound.name == "repeat" ? "rounds" : counter->bound.name, rounds);
      guessedRounds_.append(rounds);
      lines_.host.renamed.insert(counter->bound.key, rounds.toUtf8());
    }
    return rounds;
  }

  void addLoop(const HostStep& loop, size_t nesting) {
    const std::optional<HostCounter> counter = HostCounter::of(loop, lines_.host);
    const HostVariable variable = counter ? counter->variable : HostVariable();
    QStringList remarks{loop.remark};
    const QString rounds = roundsOf(counter, nesting, remarks);
    const qsizetype place = lines_.addStep("repeat " + rounds);
    const qsizetype names = lines_.loopNames.size();
    const qsizetype pickedBefore = lines_.picked.size();
    const size_t swapsBefore = swaps_.size();
    const bool ownName = counter && counter->isPlain() && variable.name != "i";
    const QString name = lines_.freeName(ownName ? variable.name : "turn");
    lines_.loopNames.append(name);
    if (counter) lines_.host.renamed.insert(variable.key, counter->valueAfter(name).toUtf8());
    const NameSet followedBefore = std::exchange(lines_.host.followed, {});
    add(loop.body, nesting);
    addAlternation(pickedBefore);
    lines_.steps[place].second = remarks + remarksOnCarried(loop, variable.name, swapsBefore);
    lines_.host.followed.insert(followedBefore.begin(), followedBefore.end());
    const auto namesIt = [&](const auto& step) { return namesWord(step.first, name); };
    if (std::any_of(lines_.steps.cbegin() + place + 1, lines_.steps.cend(), namesIt))
      lines_.steps[place].first += " with " + name;
    lines_.addStep("end");
    lines_.loopNames.resize(names);
    lines_.host.renamed.remove(variable.key);
    if (!counter || !counter->outlivesLoop) return;
    // The host's allocations, before the loop, are still read with its first value.
    const bool shrinks = counter->change == HostCounter::Change::Shrinks;
    const QString last = shrinks ? counter->start : counter->valueAfter(rounds);
    if (!lines_.varies(last)) lines_.host.renamed.insert(variable.key, last.toUtf8());
  }

  QStringList remarksOnCarried(const HostStep& loop, const QByteArray& counter,
                               size_t swapsBefore) const {
    QStringList names;
    for (const std::string_view name : carriedBy(loop)) {
      const auto swapsIt = [&](const auto& swap) {
        return mentions(swap.second->first, {name}) || mentions(swap.second->second, {name});
      };
      const bool passed = std::ranges::any_of(loop.body, [&](const HostStep& step) {
        return std::ranges::any_of(step.site.arguments, [&](Tokens each) {
          return each.size() == 1 && each[0].text == name;
        });
      });
      if (name != viewOf(counter) && (passed || lines_.host.followed.contains(name)) &&
          std::ranges::none_of(std::span(swaps_).subspan(swapsBefore), swapsIt))
        names.append(bytesOf(name));
    }
    names.sort();
    return names.isEmpty() ? names
                           : QStringList{"the host changes " + names.join(", ") +
                                         " in each round, and these lines do not"};
  }

  /// A swap needs buffers of one type and size. Empty if they cannot be made so.
  static QString swapOf(ProposedBuffer& one, ProposedBuffer& other) {
    if (&one == &other || one.element != other.element) return {};
    if (one.extents.size() == 1 && other.extents.size() == 1 && one.extents != other.extents)
      one.extents[0] = largerOf(one.extents[0], other.extents[0]);
    if (one.extents.size() < other.extents.size()) one.extents = other.extents;
    other.extents = one.extents;
    return "swap " + one.name + ", " + other.name;
  }

  /// Host code that picks one of two buffers in each round, as with "grid[step % 2]", swaps them.
  void addAlternation(qsizetype pickedBefore) {
    std::map<QByteArray, std::vector<ProposedBuffer*>> groups;
    for (const auto& [group, buffer] : lines_.picked.mid(pickedBefore)) {
      if (std::ranges::count(groups[group], buffer) == 0) groups[group].push_back(buffer);
    }
    for (const auto& [key, group] : groups) {
      if (group.size() == 2) lines_.addStep(swapOf(*group[0], *group[1]));
    }
    lines_.picked.resize(pickedBefore);
  }

  /// Only once all launches are added is it known which variables are buffers.
  void completeSwap(qsizetype place, const HostStep& swap) {
    const HostVariable first = lines_.host.originOf({swap.first, swap.site.place});
    const HostVariable second = lines_.host.originOf({swap.second, swap.site.place});
    auto& [text, remarks] = lines_.steps[place];
    ProposedBuffer* one = lines_.bufferOf(first);
    ProposedBuffer* other = lines_.bufferOf(second);
    if (one != nullptr && other != nullptr) text = swapOf(*one, *other);
    if (lines_.viewOfHandle.contains(first.key) && lines_.viewOfHandle.contains(second.key) &&
        first.key != second.key)
      text = "swap " + lines_.viewOfHandle[first.key] + ", " + lines_.viewOfHandle[second.key];
    remarks.append(swap.remark);
    if (text.isEmpty() && (one != nullptr || other != nullptr))
      leftOut_.append("the swap of " + first.name + " and " + second.name);
  }

  const HostSteps& host_;
  const ProposalSubject& subject_;
  const LaunchSite& wanted_;
  const QList<ProposalSubject>& kernels_;
  ProposedLines lines_;
  std::map<const HostStep*, ProposedLaunch> launches_;
  std::vector<const HostStep*> order_;
  bool hasWanted_ = false;
  /// Of each template, those of its first launch.
  std::map<const ScannedKernel*, QByteArrayList> firstArguments_;
  /// The keys of the loops' variables.
  QByteArrayList counters_;
  /// Each with the place of its line, which is still empty.
  std::vector<std::pair<qsizetype, const HostStep*>> swaps_;
  /// The lets that stand for bounds which the host code does not show.
  QStringList guessedRounds_;
  QStringList leftOut_;
};

}  // namespace

QStringList proposeLines(const SourceSet& set, const ProposalSubject& subject,
                         const QList<ProposalSubject>& kernels) {
  const std::vector<LaunchSite> sites = findLaunchSites(set);
  if (const LaunchSite* site = siteOf(set, sites, subject)) {
    const HostSteps host = followHostCode(set, sites, *site, kernels.isEmpty());
    return ProgramProposer(set, host, subject, *site, kernels).propose();
  }
  ProposedLines lines(set, {}, false);
  ProposedLaunch launch(lines, subject, std::nullopt);
  launch.declareSizes({});
  launch.add({});
  return lines.lines();
}

}  // namespace kernelpad
