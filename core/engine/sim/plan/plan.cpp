#include "core/engine/sim/plan/plan.h"

namespace kernelpad::sim {
namespace {

QString indexText(u64 index, const Extent& extent) {
  const auto [x, y, z] = coordinates(index, extent);
  if (extent.z > 1) return QString("(%1, %2, %3)").arg(x).arg(y).arg(z);
  return extent.y > 1 ? QString("(%1, %2)").arg(x).arg(y) : QString::number(x);
}

}  // namespace

QString Plan::threadName(int thread) const { return "thread " + indexText(thread, block); }
QString Plan::blockName(u64 index) const { return "block " + indexText(index, grid); }

QString Plan::who(int thread, u64 blockIndex) const {
  return threadName(thread) + " of " + blockName(blockIndex);
}

QString Plan::onLine(u32 site) const {
  const auto line = lineOf(site);
  const auto header = program->symbols().headerOf(site);
  const QString name = header ? header->file.section('/', -1) : QString();
  if (!line) return header ? QString(" on line %1 of %2").arg(header->line).arg(name) : QString();
  QStringList remarks;
  if (header) remarks.append(name + ':' + QString::number(header->line));
  if (const int caller = program->symbols().callerOf(site); caller != 0)
    remarks.append(QString("called from line %1").arg(caller));
  return QString(" on line %1").arg(*line) +
         (remarks.isEmpty() ? QString() : " (" + remarks.join(", ") + ')');
}

Fault Plan::faultAt(Fault::Kind kind, const QString& text, u32 site, u32 otherSite) const {
  return program->symbols().placed({kind, sentence(text), {}, lineOf(otherSite)}, site);
}

Fault Plan::warningAt(Fault::Kind kind, const QString& text, u32 site, u32 otherSite) const {
  Fault fault = faultAt(kind, text, site, otherSite);
  fault.warning = true;
  return fault;
}

const SharedPlacement& Plan::sharedAt(u64 offset) const {
  auto after = std::ranges::upper_bound(kernel->shared, offset, {}, &SharedPlacement::offset);
  return after == kernel->shared.begin() ? *after : *--after;
}

u64 Plan::blockOf(u64 clusterIndex, u32 rank) const {
  if (blocksTogether() == 1) return clusterIndex;
  const auto [x, y, z] =
      coordinates(clusterIndex, {grid.x / cluster.x, grid.y / cluster.y, grid.z / cluster.z});
  const auto [dx, dy, dz] = coordinates(rank, cluster);
  return ((z * cluster.z + dz) * grid.y + y * cluster.y + dy) * grid.x + x * cluster.x + dx;
}

std::array<u64, 3> axesOf(const Extent& extent) {
  return {static_cast<u64>(extent.x), static_cast<u64>(extent.y), static_cast<u64>(extent.z)};
}

std::array<u64, 3> coordinates(u64 index, const Extent& extent) {
  return {index % extent.x, index / extent.x % extent.y, index / extent.x / extent.y};
}

QString elementName(const QString& array, i64 offset, u64 unit) {
  const auto size = static_cast<i64>(unit);
  const i64 index = offset / size - (offset % size < 0 ? 1 : 0);
  return QString("%1[%2]").arg(array).arg(index);
}

QString elementName(const Region& region, u64 address, u64 accessBytes) {
  return elementName(region.name, static_cast<i64>(address - region.base),
                     region.elementBytes != 0 ? region.elementBytes : accessBytes);
}

QString sentence(QString text) {
  text[0] = text[0].toUpper();
  return text;
}

}  // namespace kernelpad::sim
