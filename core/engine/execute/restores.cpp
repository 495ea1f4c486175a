#include "core/engine/execute/restores.h"

#include <set>

#include "core/engine/device/own_launch.h"

namespace kernelpad {
namespace {

/// Changes are found to within 64 KiB.
constexpr int kPieceBits = 16;
/// An argument may point a little outside its buffer, as one for indices from 1 does.
constexpr DeviceAddress kPointerSlackBytes = 4096;

/// The addresses that launches start from to reach memory.
class StartingPoints {
 public:
  void add(const Launch& launch, const PointerSources& sources) {
    unknown_ = unknown_ || sources.anyUntraced();
    for (const View* view : launch.views) addresses_.insert(view->request().address);
    for (const qint64 position : sources.parameters) {
      for (const DeviceAddress address : launch.arguments.value(position).addresses())
        addresses_.insert(address);
    }
    for (const QByteArray& symbol : sources.variables) {
      if (const Attempt<DeviceSpan> variable = launch.module->variable(symbol))
        addresses_.insert(variable->address);
    }
  }

  bool unknown() const { return unknown_; }
  bool anyNear(DeviceSpan span) const {
    const auto next =
        addresses_.lower_bound(span.address - std::min(span.address, kPointerSlackBytes));
    return next != addresses_.end() && *next <= span.address + span.bytes;
  }

 private:
  std::set<DeviceAddress> addresses_;
  bool unknown_ = false;
};

/// Narrows the copy to the stretch from the first change to the last. It has no bytes if there is
/// none. `scratch` has 8 bytes.
Attempt<Restore> changedStretch(Workspace& workspace, const Restore& whole, DeviceSpan scratch) {
  struct Ends {
    quint32 first = ~0U;
    quint32 last = 0;
  };
  Device& device = workspace.device();
  KERNELPAD_TRY(device.upload(scratch.address, bytesOf(Ends())));
  KERNELPAD_TRY(device.execute(
      ownLaunch(device.info(), workspace.support(), "kernelpad_find_changes", whole.from.bytes / 16,
                whole.to, whole.from.address, whole.from.bytes, kPieceBits, scratch.address),
      workspace.pacing()));
  const Attempt<Ends> ends = device.download(scratch).map(fromBytes<Ends>);
  KERNELPAD_TRY(ends);
  if (ends->first > ends->last) return Restore();
  const qint64 start = qint64{ends->first} << kPieceBits;
  const qint64 end = std::min(whole.from.bytes, (qint64{ends->last} + 1) << kPieceBits);
  return Restore{whole.to + start, {whole.from.address + start, end - start}};
}

}  // namespace

Attempt<QList<Restore>> restoresFor(Workspace& workspace, qsizetype variant, CacheState cache) {
  StartingPoints reads;
  StartingPoints writes;
  for (const Launch& launch : workspace.workloadOf(variant).launches()) {
    reads.add(launch, launch.declared->traits.reads);
    writes.add(launch, launch.declared->traits.writes);
  }
  QList<Restore> candidates = workspace.variableRestores();
  for (const Buffer& buffer : workspace.buffers()) {
    if (buffer.initial) candidates.append({buffer.home->span().address, buffer.initial->span()});
  }
  const auto scratch = workspace.device().allocate({8});
  KERNELPAD_TRY(scratch);

  QList<Restore> restores;
  for (const Restore& whole : std::as_const(candidates)) {
    // If nothing known writes it, whatever changed it may read it too.
    const DeviceSpan live{whole.to, whole.from.bytes};
    if (!reads.unknown() && !reads.anyNear(live) && writes.anyNear(live)) continue;
    const Attempt<Restore> stretch = changedStretch(workspace, whole, (*scratch)->span());
    KERNELPAD_TRY(stretch);
    // Another run may change other parts. Where L2 is emptied anyway, covering them does no harm.
    if (stretch->from.bytes > 0) restores.append(cache == CacheState::Cold ? whole : *stretch);
  }
  return restores;
}

}  // namespace kernelpad
