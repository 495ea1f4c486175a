// ProposedLaunch: how large the problem is, and the lets that say so.

#include <QRegularExpression>

#include "core/source/proposed_launch.h"

namespace kernelpad {

/// Such as a stride of 2 or a window of 5, which says nothing of how large the problem is.
bool ProposedLaunch::isSmall(qsizetype parameter) const {
  constexpr qint64 kSmallestSize = 9;
  return numberOf(lines_.valueOf(given(parameter)).value_or(""), lines_.set.macros())
             .value_or(kSmallestSize) < kSmallestSize;
}

HostExpression ProposedLaunch::findSharedSize() const {
  constexpr qint64 kMostLeftAlone = 1 << 14;
  const auto namesBehind = [this](const HostExpression& value) {
    HostValues host(lines_.set);
    return host.valueOf(value) ? host.followed : NameSet();
  };
  const NameSet ofGrid = namesBehind({site_->configuration[0], site_->place});
  NameSet ofBuffers;
  for (qsizetype index = 0; index < subject_.parameters.size(); ++index) {
    if (const HostCall* made = lines_.allocationOf(lines_.host.originOf(given(index))))
      ofBuffers.merge(namesBehind(made->argument(1)));
  }
  for (const Token& name : site_->place.codeBefore()) {
    if (!ofGrid.contains(name.text) || ofBuffers.erase(name.text) == 0) continue;
    const HostExpression variable{{&name, 1}, site_->place};
    if (numberOf(HostValues(lines_.set).valueOf(variable).value_or(""), lines_.set.macros()) >
        kMostLeftAlone)
      return variable;
  }
  return {};
}

/// A variable that only copies another stands for that one, by which the buffers may be sized.
HostVariable ProposedLaunch::sizeVariable(HostExpression value) const {
  if (value.tokens.size() == 1) {
    const Tokens copied = lastAssigned(value.place.codeBefore(), {value.tokens[0].text});
    if (copied.size() == 1 && copied[0].isIdentifier() &&
        lines_.set.macros().find(copied[0].text) == nullptr)
      value.tokens = copied;
  }
  return lines_.host.variableOf(value);
}

QByteArrayList ProposedLaunch::sizeVariables() const {
  QByteArrayList keys;
  for (const qsizetype index : sizeParameters_) keys.append(sizeVariable(given(index)).key);
  keys.append(sizeVariable(sharedSize_).key);
  keys.removeAll(QByteArray());
  return keys;
}

/// The host's grid with "__size" for each size, or empty.
QString ProposedLaunch::gridOfSizes() const {
  if (!site_) return {};
  HostValues sizes(lines_.set);
  for (const QByteArray& key : sizeVariables()) sizes.renamed.insert(key, "__size");
  return sizes.valueOf({site_->configuration[0], site_->place}).value_or("");
}

/// Whether the code is plainly written for sizes that are multiples of its blocks.
bool ProposedLaunch::needsWholeBlocks() const {
  const bool bounded = std::ranges::any_of(sizeParameters_, [this](qsizetype index) {
    return habits_.comparesWith(subject_.parameters[index].name);
  });
  if (habits_.uses("load_matrix_sync")) return true;
  if (!bounded && habits_.uses("^")) return true;  // it pairs elements up, as a bitonic sort does
  // The ceil() of a quotient of integers rounds nothing up.
  const QString grid = gridOfSizes().remove("ceil(0.0 + ");
  if (grid.contains("__size") && matchesPattern(grid, "/|>>"))
    return !matchesPattern(grid, R"([+%]|ceil|\d\.|float|double)");
  if (sizeParameters_.isEmpty()) return habits_.constantBound().isEmpty();
  return (rank_ > 1 || habits_.usesClusters()) && !bounded;
}

/// A size for the simulator and one for a GPU, which give buffers of a like size at every rank. If
/// they may, they leave the last block partly empty, which shows a missing test of the bounds.
std::pair<QString, QString> ProposedLaunch::usualSizes() const {
  using Sizes = std::pair<const char*, const char*>;
  constexpr Sizes kWhole[] = {{"4096", "1 << 20"}, {"128", "1024"}, {"32", "128"}, {"16", "64"}};
  // Vectors of four still fit, and a tensor map's rows are whole 16 bytes.
  constexpr Sizes kOdd[] = {{"4004", "1000004"}, {"100", "1004"}, {"30", "130"}, {"14", "62"}};
  constexpr Sizes kForMaps[] = {{"4016", "1000016"}, {"208", "1008"}, {"48", "112"}, {"16", "48"}};
  const auto isMap = [this](const ScannedParameter& each) {
    return handleKind(each) == ViewKind::TensorMap;
  };
  const Sizes* odd = std::ranges::any_of(subject_.parameters, isMap) ? kForMaps : kOdd;
  const bool whole = needsWholeBlocks();
  const auto [small, large] = (whole ? kWhole : odd)[rank_ - 1];
  static const QRegularExpression quotient(R"(__size ?/ ?(\w+)\b(?![.(]))");
  const QString block = whole ? quotient.match(gridOfSizes()).captured(1) : QString();
  const auto inBlocks = [&](const QString& size) {
    const qint64 known = numberOf(block, lines_.set.macros()).value_or(0);
    const bool fits = block.isEmpty() || (known > 0 && numberOf(size, {}).value_or(0) % known == 0);
    return fits ? size : QString("ceil_div(%1, %2) * %2").arg(size, block);
  };
  // All the blocks of a cooperative launch must fit on the device at once.
  return {inBlocks(small), inBlocks(isCooperative() && !habits_.stridesOverGrid() ? small : large)};
}

QString ProposedLaunch::declareUsualSize(const QString& name) {
  const auto [small, large] = usualSizes();
  return lines_.declare(name,
                        small == large ? small : QString("simulated ? %1 : %2").arg(small, large));
}

/// Whether a smaller value for the host's variable would take the whole launch with it.
bool ProposedLaunch::scalesWith(const HostVariable& variable) const {
  HostValues marked(lines_.set);
  marked.renamed.insert(variable.key, "__size");
  const auto grid = marked.valueOf({site_->configuration[0], site_->place});
  const bool fixedInKernel = habits_.uses(viewOf(variable.name)) &&
                             lines_.set.macros().find(viewOf(variable.name)) != nullptr;
  return !fixedInKernel && (!grid || grid->contains("__size") || habits_.stridesOverGrid());
}

QString ProposedLaunch::declareSize(const QString& name, const HostExpression& value) {
  const HostVariable variable = sizeVariable(value);
  if (lines_.host.renamed.contains(variable.key)) return lines_.host.renamed[variable.key];
  std::optional<QString> host = lines_.valueOf(value);
  const QString small = usualSizes().first;
  if (host && !variable.key.isEmpty() && scalesWith(variable)) {
    const std::optional<qint64> known = numberOf(*host, lines_.set.macros());
    const std::optional<qint64> least = numberOf(small, lines_.set.macros());
    if (known && least) {
      if (*known > *least) host = QString("simulated ? %1 : %2").arg(small, *host);
    } else {
      host = QString("simulated && (%2) > %1 ? %1 : %2").arg(small, *host);
    }
  }
  QString let = host ? lines_.declare(name, *host) : declareUsualSize(name);
  if (!variable.key.isEmpty()) lines_.host.renamed.insert(variable.key, let.toUtf8());
  return let;
}

void ProposedLaunch::declareSizes(const QByteArrayList& others) {
  if (!sharedSize_.tokens.empty())
    sizes_.append(declareSize(sharedSize_.tokens[0].bytes(), sharedSize_));
  for (const qsizetype index : std::as_const(sizeParameters_)) {
    const HostExpression value = given(index);
    QByteArrayList keys = others;
    keys.removeOne(sizeVariable(value).key);
    if (dependsOn(value, keys)) continue;
    const QByteArray& name = subject_.parameters[index].name;
    sizeOf_.insert(name, declareSize(name, value));
  }
}

QString ProposedLaunch::sizeAlong(int axis) const {
  constexpr const char* kNames[] = {"width|col|^n?x$|^[nw]$", "height|row|^n?y$|^[mh]$",
                                    "depth|^n?z$|batch|chan"};
  const QByteArray bound = habits_.boundAlong(std::string_view("xyz").substr(axis, 1));
  if (sizeOf_.contains(bound)) return sizeOf_[bound];
  const auto named = std::ranges::find_if(
      sizes_, [&](const QString& size) { return matchesPattern(size, kNames[axis]); });
  return named != sizes_.end() ? *named : sizes_[std::min<qsizetype>(axis, sizes_.size() - 1)];
}

QString ProposedLaunch::rowCount() const {
  const auto rows = std::ranges::find_if(
      sizes_, [this](const QString& size) { return !habits_.multipliesBy(sizeOf_.key(size)); });
  return rows == sizes_.end() ? sizes_[0] : *rows;
}

}  // namespace kernelpad
