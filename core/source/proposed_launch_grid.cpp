// ProposedLaunch: the grid, the block and the cluster.

#include "core/source/proposed_launch.h"

namespace kernelpad {
namespace {

/// More would only keep the simulator busy, in a kernel that works with any number.
constexpr qint64 kMostFixedBlocks = 64;

QString asDim3(const QString& extent) {
  return extent.startsWith("dim3") ? extent : "dim3(" + extent + ')';
}

QString threadsAlong(char axis, const QString& grid, const QString& block, bool blockIsDim3) {
  const auto factor = [](const QString& value) {
    return matchesPattern(value, R"(^\w+$)") ? value : '(' + value + ')';
  };
  QString threads = blockIsDim3 ? block + '.' + axis : factor(block);
  if (grid == "1") return threads;
  return (axis != 'x' || grid.contains("dim3") ? asDim3(grid) + '.' + axis : factor(grid)) + " * " +
         threads;
}

}  // namespace

std::optional<QString> ProposedLaunch::hostConfiguration(size_t index) const {
  if (!site_ || index >= site_->configuration.size()) return std::nullopt;
  const Tokens value = site_->configuration[index];
  if (value.empty() || value[0].text != "{") return lines_.valueOf({value, site_->place});
  const std::optional<QString> parts = lines_.valueOf({insideBrackets(value, 0), site_->place});
  return parts ? std::optional("dim3(" + *parts + ')') : std::nullopt;
}

QString ProposedLaunch::blockByHabit() const {
  const int threadAxes = habits_.axesOf("threadIdx");
  const QByteArrayList tile = habits_.tileSizes();
  if (threadAxes == 0 && habits_.uses("blockIdx")) return "1";
  if (threadAxes == 3) return "dim3(8, 8, 4)";
  if (threadAxes == 2) return "dim3(" + (tile.isEmpty() ? "16, 16" : tile.join(", ")) + ')';
  if (!threadsByTemplate_.isEmpty()) return threadsByTemplate_;
  // An array of 32 has a cell for each warp.
  if (tile.size() == 1 && tile[0] != "32" && numberOf(tile[0], lines_.set.macros()) <= 1024)
    return tile[0];
  return QString::number(
      subject_.mostThreads.value_or(threadAxes == 0 && sizes_.isEmpty() ? 32 : 256));
}

/// For a kernel with no size among its parameters.
void ProposedLaunch::declareImpliedSize(const std::optional<QString>& grid, const QString& block,
                                        bool isDim3) {
  const bool takesData =
      std::ranges::any_of(subject_.parameters, [](const ScannedParameter& parameter) {
        return !isIntegerType(parameter.type) && !isRealType(parameter.type);
      });
  if (!takesData) return;
  const QString bound = habits_.constantBound();
  const QString blocks = grid.value_or(habits_.uses("blockIdx") ? "" : "1");
  if (!bound.isEmpty() || blocks.isEmpty() || lines_.varies(blocks + ' ' + block)) {
    sizes_.append(bound.isEmpty() ? declareUsualSize("n") : lines_.declare("n", bound));
  } else {
    for (const char axis : QByteArray("xyz").left(axes()))
      sizes_.append(lines_.declare(axes() == 1 ? "n" : QString("n") + axis,
                                   threadsAlong(axis, blocks, block, isDim3)));
  }
}

QString ProposedLaunch::gridByHabit(const QString& block, bool isDim3) const {
  const int blockAxes = habits_.axesOf("blockIdx");
  if (blockAxes == 0) return "1";
  if (isCooperative() && habits_.stridesOverGrid()) return "sm_count";
  if (sizes_.isEmpty()) return "2";
  if (!isDim3 && rank_ > 1 && !habits_.numbersThreadsAcrossBlocks()) return rowCount();
  if (!isDim3)
    return block == "1" ? sizeAlong(0) : QString("ceil_div(%1, %2)").arg(sizeAlong(0), block);
  QStringList parts;
  for (int axis = 0; axis < std::max(1, blockAxes); ++axis)
    parts.append(QString("ceil_div(%1, %2.%3)").arg(sizeAlong(axis), block, QChar("xyz"[axis])));
  return "dim3(" + parts.join(", ") + ')';
}

/// Empty for a launch without clusters.
QStringList ProposedLaunch::clusterSize() {
  if (const QByteArrayList fixed = habits_.clusterDimensions(); !fixed.isEmpty())
    return instantiated(fixed.join('\n')).split('\n');
  QStringList sizes;
  const bool hostHasOne = site_ && site_->cluster;
  for (const Tokens size : hostHasOne ? *site_->cluster : std::vector<Tokens>())
    sizes.append(lines_.valueOf({size, site_->place}).value_or(""));
  if (!sizes.isEmpty() && !sizes.contains(QString())) {
    while (sizes.size() > 1 && sizes.last() == "1") sizes.removeLast();
    return sizes;
  }
  if (!hostHasOne && !habits_.usesClusters()) return {};
  const bool plain = !hostHasOne && site_ && site_->place.token->text != "cudaLaunchKernelEx" &&
                     site_->place.token->text != "cudaLaunchKernelExC";
  remarks_.append(plain ? "the host gives no cluster size, so each block is a cluster"
                        : "the cluster's size is a guess");
  return plain ? QStringList() : QStringList{"2"};
}

QString ProposedLaunch::inWholeClusters(const QString& grid, const QStringList& cluster) {
  const auto roundUp = [](const QString& blocks, const QString& size) {
    const int known = blocks.toInt();
    if (size == "1") return blocks;
    if (known > 0 && size.toInt() > 0)
      return QString::number((qint64{known} + size.toInt() - 1) / size.toInt() * size.toInt());
    return QString("ceil_div(%1, %2) * %3").arg(blocks, size, bracketed(size.toUtf8()));
  };
  if (cluster.isEmpty()) return grid;
  if (!grid.contains("dim3") && cluster.size() == 1) return roundUp(grid, cluster[0]);
  const QString blocks = lines_.declare("blocks", asDim3(grid));
  QStringList parts;
  for (int axis = 0; axis < 3; ++axis)
    parts.append(roundUp(blocks + '.' + "xyz"[axis], cluster.value(axis, "1")));
  return "dim3(" + parts.join(", ") + ')';
}

QString ProposedLaunch::configure(const QStringList& cluster) {
  // An earlier launch may have had the same variable with another value.
  const QHash<QByteArray, QByteArray> renamed = lines_.host.renamed;
  const std::optional<QString> hostBlock = hostConfiguration(1);
  QString block = hostBlock.value_or(blockByHabit());
  const bool isDim3 = block.contains("dim3") || axes() > 1;
  if (isDim3) block = lines_.declare("block", asDim3(block));
  if (isDim3 && hostBlock && hostBlock->startsWith("dim3") && !lines_.varies(block) &&
      site_->configuration[1].size() == 1)
    lines_.host.renamed.insert(lines_.host.variableOf({site_->configuration[1], site_->place}).key,
                               block.toUtf8());
  if (site_ && !hostBlock && site_->configuration[1].size() == 1)
    lines_.host.renamed.insert(lines_.host.variableOf({site_->configuration[1], site_->place}).key,
                               block.toUtf8());
  const std::optional<QString> hostGrid = hostConfiguration(0);
  lines_.host.renamed = renamed;
  if (hostGrid && !lines_.varies(*hostGrid + ' ' + block) &&
      std::ranges::none_of(sizes_,
                           [&](const QString& size) { return namesWord(*hostGrid, size); }) &&
      !sizes_.isEmpty() && axes() == 1) {
    fixedThreads_ = threadsAlong('x', *hostGrid, block, isDim3);
  }
  if (sizes_.isEmpty()) declareImpliedSize(hostGrid, block, isDim3);
  QString grid = hostGrid ? *hostGrid : gridByHabit(block, isDim3);
  if (habits_.stridesOverGrid() && numberOf(grid, lines_.set.macros()) > kMostFixedBlocks)
    grid = "simulated ? 8 : " + grid;
  if (site_ && (!hostGrid || !hostBlock))
    remarks_.append(hostBlock ? "the grid is a guess" : "the block is a guess");
  const bool hostShares = site_ && site_->configuration.size() > 2 &&
                          !site_->configuration[2].empty() && hostConfiguration(2) != "0";
  const QString shared = hostShares || habits_.hasDynamicShared()
                             ? ", " + hostConfiguration(2).value_or("16 << 10")
                             : "";
  return inWholeClusters(grid, cluster) + ", " + block + shared;
}

}  // namespace kernelpad
