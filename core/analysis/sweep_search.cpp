#include "core/analysis/sweep_search.h"

#include <QSet>

#include <cmath>
#include <map>
#include <ranges>

#include "core/analysis/sweep_forest.h"

namespace kernelpad {
namespace {

/// The first tries are drawn at random.
constexpr size_t kFirstTries = 32;
/// A round has some tries beside the best so far, one at random, and the most promising of the
/// rest.
constexpr size_t kTriesInARound = 8;
constexpr size_t kNearbyTries = 3;
/// How many of the newest tries a round does not wait for.
constexpr size_t kUnheededTries = 16;
/// Of how many of the best the neighbours are looked at, and how many others.
constexpr size_t kBestLookedAround = 8;
constexpr size_t kOthersLookedAt = 1000;
/// These bound the time that a round takes, since the window waits for it.
constexpr size_t kMostLearntFrom = 1024;
constexpr qsizetype kMostNeighboursOnAnAxis = 32;
constexpr double kFailedCost = std::numeric_limits<double>::infinity();

qsizetype triesFor(const SearchBudget& budget, double combinations) {
  constexpr double kMostUnasked = 2000;
  if (budget.tries || budget.seconds) return budget.tries.value_or(kMostSweptCombinations);
  return static_cast<qsizetype>(std::clamp<double>(combinations / 10, kFirstTries, kMostUnasked));
}

/// Numbers lie by their logarithms, so that the sum of two places stands for a product, such as a
/// block's threads. Other values lie in the order of their line.
std::vector<float> placesOn(const SweepAxis& axis) {
  constexpr double kStepsToDouble = 4096;
  std::vector<float> places;
  for (const QString& value : axis.values) {
    const double place = std::log2(std::clamp(magnitudeOf(value), 0.5, 1e18));
    places.push_back(static_cast<float>(std::round(kStepsToDouble * place)));
  }
  if (QSet<float>(places.begin(), places.end()).size() < axis.values.size())
    std::iota(places.begin(), places.end(), 0.0F);
  return places;
}

}  // namespace

SweepSearch::SweepSearch(SweepSpace space, SweepCandidates candidates, SearchBudget budget,
                         quint64 seed)
    : space_(std::move(space)),
      candidates_(std::move(candidates)),
      seconds_(budget.seconds),
      random_(seed) {
  for (const SweepAxis& axis : std::as_const(space_.axes)) places_.push_back(placesOn(axis));
  std::map<qsizetype, Size> bySize;
  for (const qsizetype combination : std::as_const(candidates_.combinations))
    bySize[space_.problemOf(combination)].candidates.push_back(combination);
  for (auto& [problem, size] : bySize) {
    const qsizetype count = std::ssize(size.candidates);
    size.triesLeft =
        std::min({triesFor(budget, static_cast<double>(count) / candidates_.share),
                  std::max<qsizetype>(1, kMostSweptCombinations / std::ssize(bySize)), count});
    sizes_.push_back(std::move(size));
  }
}

qsizetype SweepSearch::planned() const {
  qsizetype tries = 0;
  for (const Size& size : sizes_) tries += size.triesLeft + static_cast<qsizetype>(size.started);
  return tries - refused_;
}

std::optional<qsizetype> SweepSearch::next(double seconds) {
  for (; current_ < sizes_.size(); ++current_, since_ = seconds) {
    Size& size = sizes_[current_];
    const auto sizesLeft = static_cast<double>(sizes_.size() - current_);
    if (seconds_ && size.started > 0 && seconds >= since_ + (*seconds_ - since_) / sizesLeft)
      continue;
    // A refusal would give a try back.
    if (size.triesLeft == 0 && !candidates_.certain && size.awaited > 0) return std::nullopt;
    if (size.triesLeft == 0) continue;
    if (size.started == size.chosen.size() && !chooseRound(size)) return std::nullopt;
    if (size.started == size.chosen.size()) continue;
    --size.triesLeft;
    ++size.awaited;
    sizeOfTry_.insert(size.chosen[size.started], current_);
    return size.chosen[size.started++];
  }
  return std::nullopt;
}

void SweepSearch::record(qsizetype combination, std::optional<double> cost) {
  costs_[combination] = cost.value_or(kFailedCost);
  --sizes_[sizeOfTry_.take(combination)].awaited;
}

void SweepSearch::refuse(qsizetype combination) {
  ++sizes_[sizeOfTry_.value(combination)].triesLeft;
  ++refused_;
  record(combination, std::nullopt);
}

bool SweepSearch::choose(Size& size, qsizetype combination) {
  if (costs_.contains(combination)) return false;
  costs_.insert(combination, std::nullopt);
  size.chosen.push_back(combination);
  return true;
}

void SweepSearch::chooseAtRandom(Size& size) {
  std::vector<qsizetype>& all = size.candidates;
  while (size.drawn < all.size()) {
    std::swap(all[size.drawn], all[size.drawn + random_() % (all.size() - size.drawn)]);
    if (choose(size, all[size.drawn++])) return;
  }
}

/// Those that are allowed, and differ from one of `combinations` in one value.
std::vector<qsizetype> SweepSearch::neighboursOf(std::span<const qsizetype> combinations) {
  std::vector<qsizetype> neighbours;
  qsizetype stride = 1;
  for (const SweepAxis& axis : std::views::reverse(std::as_const(space_.axes))) {
    const qsizetype count = axis.values.size();
    for (const qsizetype combination : combinations.first(axis.isSize ? 0 : combinations.size())) {
      const qsizetype first = combination - combination / stride % count * stride;
      const auto start = static_cast<qsizetype>(random_() % static_cast<quint64>(count));
      for (qsizetype at = start; at < start + std::min(count, kMostNeighboursOnAnAxis); ++at)
        neighbours.push_back(first + at % count * stride);
    }
    stride *= count;
  }
  std::erase_if(neighbours, [this](qsizetype each) { return !candidates_.mayAllow(each); });
  return neighbours;
}

std::vector<float> SweepSearch::placeOf(qsizetype combination) const {
  std::vector<float> place;
  place.reserve(places_.size());
  for (auto axis = std::ssize(places_); axis-- > 0;) {
    const std::vector<float>& places = places_[static_cast<size_t>(axis)];
    if (places.size() > 1 && !space_.axes[axis].isSize)
      place.push_back(places[static_cast<size_t>(combination) % places.size()]);
    combination /= std::ssize(places);
  }
  return place;
}

bool SweepSearch::chooseRound(Size& size) {
  if (size.chosen.size() < kFirstTries || size.chosen.size() == size.candidates.size()) {
    chooseAtRandom(size);
    return true;
  }
  std::vector<std::pair<double, qsizetype>> known;
  for (const qsizetype tried : std::span(size.chosen).first(size.chosen.size() - kUnheededTries)) {
    const std::optional<double> cost = costs_.value(tried);
    if (!cost) return false;
    known.emplace_back(*cost, tried);
  }
  std::ranges::stable_sort(known, {}, &std::pair<double, qsizetype>::first);
  // Of a long search, the best and an even spread of the rest.
  const size_t gap = std::max<size_t>(1, 2 * known.size() / kMostLearntFrom);
  std::vector<SweepForest::Example> examples;
  std::vector<qsizetype> best;
  for (size_t at = 0; at < known.size(); at += at < kMostLearntFrom / 2 ? 1 : gap) {
    const auto [cost, tried] = known[at];
    // Its square has the trees tell the fast points apart, sooner than the slow ones.
    const double speed = cost > 0 && cost < kFailedCost ? known[0].first / cost : 0;
    examples.push_back({placeOf(tried), speed * speed});
    if (at < kBestLookedAround) best.push_back(tried);
  }
  const SweepForest forest(std::move(examples), random_);
  const auto chooseAmong = [&](const std::vector<qsizetype>& combinations, size_t until) {
    std::vector<std::pair<double, qsizetype>> ranked;
    for (const qsizetype each : combinations) {
      if (!costs_.contains(each)) ranked.emplace_back(-forest.promiseOf(placeOf(each)), each);
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<double, qsizetype>::first);
    for (size_t at = 0; at < ranked.size() && size.chosen.size() < until; ++at)
      choose(size, ranked[at].second);
  };
  const size_t before = size.chosen.size();
  chooseAmong(neighboursOf(best), before + kNearbyTries);
  chooseAtRandom(size);
  std::vector<qsizetype> others(kOthersLookedAt);
  for (qsizetype& other : others) other = size.candidates[random_() % size.candidates.size()];
  chooseAmong(others, before + kTriesInARound);
  return true;
}

}  // namespace kernelpad
