#include "core/engine/execute/unwritten_members.h"

namespace kernelpad {

layout::Search UnwrittenMembers::searchOf(const Buffer& buffer, const Member& member) const {
  layout::Search search = BufferSearch::describe(buffer, layout::Test::MarkedOrPartlyPoisoned);
  search.element = typeOf(member, buffer.shape.element.bytes);
  if (!isSuspect(buffer)) return search;
  search.want = firstRuns_.at(buffer.index)->span().address;
  search.earlierPoison = std::exchange(search.poison, buffer.poison(true));
  return search;
}

Attempt<bool> UnwrittenMembers::suspects(const Buffer& buffer) {
  const layout::ElementType& element = buffer.shape.element;
  const bool hasParts =
      !buffer.declared.members.isEmpty() || (isFp8(element) && element.components > 1);
  if (!buffer.declared.expectLine || !hasParts) return false;
  for (const Member& member : membersOf(buffer)) {
    const Attempt<Matches> poisoned = search_.find(searchOf(buffer, member));
    KERNELPAD_TRY(poisoned);
    if (poisoned->count == 0) continue;
    auto copy = workspace_.allocateCopy(buffer);
    KERNELPAD_TRY(copy);
    KERNELPAD_TRY(workspace_.device().copy((*copy)->span().address, buffer.live->span()));
    firstRuns_[buffer.index] = std::move(*copy);
    return true;
  }
  return false;
}

Attempt<void> UnwrittenMembers::mark(const Buffer& buffer, DeviceAddress marks) {
  DeviceAddress earlier = 0;
  for (const Member& member : membersOf(buffer)) {
    layout::Search search = searchOf(buffer, member);
    search.marks = std::exchange(earlier, marks);
    KERNELPAD_TRY(search_.mark(search, marks));
  }
  return {};
}

Attempt<void> UnwrittenMembers::nameMissing(const Buffer& buffer, BufferCheck& check) {
  constexpr qsizetype kMostNamed = 4;
  if (!isSuspect(buffer) || check.firstUnwritten.isEmpty()) return {};
  const qint64 index = check.firstUnwritten.first();
  const qint64 bytes = buffer.shape.element.bytes;
  const auto elementIn = [&](const Allocation& memory) {
    return workspace_.device().download({memory.span().address + index * bytes, bytes});
  };
  const Attempt<QByteArray> first = elementIn(*firstRuns_.at(buffer.index));
  const Attempt<QByteArray> second = elementIn(*buffer.live);
  KERNELPAD_TRY(first);
  KERNELPAD_TRY(second);
  QStringList names;
  qint64 missing = 0;
  for (const Member& member : membersOf(buffer)) {
    layout::Search one = searchOf(buffer, member);
    one.want = reinterpret_cast<quintptr>(first->constData()) - index * bytes;
    one.got = reinterpret_cast<quintptr>(second->constData()) - index * bytes;
    one.element.components = 1;
    QStringList own;
    for (qint64 at = 0; at < member.scalars(); ++at, one.element.offset += member.scalarBytes) {
      if (isPartlyPoisoned(one, index)) own.append(member.nameOfScalar(at));
    }
    missing += own.size();
    names += own.size() == member.scalars() ? QStringList(member.name) : own;
  }
  if (missing < scalarsOf(membersOf(buffer))) check.unwrittenMembers = names.mid(0, kMostNamed);
  return {};
}

}  // namespace kernelpad
