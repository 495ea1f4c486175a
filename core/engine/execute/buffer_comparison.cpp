#include "core/engine/execute/buffer_comparison.h"

namespace kernelpad {

BufferComparison::BufferComparison(Workspace& workspace, BufferSearch& search, const Buffer& buffer,
                                   DeviceAddress marks)
    : workspace_(workspace), search_(search), buffer_(buffer) {
  for (const Member& member : membersOf(buffer))
    members_.emplace_back(workspace, search, buffer, member, marks);
}

Attempt<void> BufferComparison::measure() {
  for (MemberComparison& member : members_) KERNELPAD_TRY(member.measure());
  return {};
}

Attempt<void> BufferComparison::settleDoubts(PerturbedRuns& runs) {
  for (MemberComparison& member : members_) {
    if (member.hasDoubts()) KERNELPAD_TRY(member.settleDoubts(runs));
  }
  return {};
}

QString BufferComparison::hintOn(const QString& name) const {
  for (const MemberComparison& member : members_) {
    if (QString hint = member.hintOn(name); !hint.isEmpty()) return hint;
  }
  return {};
}

Attempt<void> BufferComparison::markWrong(DeviceAddress out) {
  bool first = true;
  for (const MemberComparison& member : members_) {
    if (member.wrongCount() == 0) continue;
    layout::Search search = member.wrongElements();
    if (!std::exchange(first, false)) search.marks = out;
    KERNELPAD_TRY(search_.mark(search, out));
  }
  return {};
}

Attempt<Matches> BufferComparison::findWrong() {
  if (members_.size() == 1) return search_.find(members_.front().wrongElements(), kListedElements);
  const auto marks = workspace_.device().allocate({buffer_.count});
  KERNELPAD_TRY(marks);
  layout::Search marked = BufferSearch::describe(buffer_, layout::Test::MarkedWrong);
  marked.marks = (*marks)->span().address;
  KERNELPAD_TRY(markWrong(marked.marks));
  return search_.find(marked, kListedElements);
}

Attempt<WrongElement> BufferComparison::wrongElement(qint64 index) {
  const Attempt<ElementPair> pair = ElementPair::fetch(workspace_.device(), buffer_, index);
  KERNELPAD_TRY(pair);
  QHash<QString, layout::Allowance> wrong;
  QStringList names;
  for (const MemberComparison& member : members_) {
    if (member.member().name.isEmpty() || member.wrongCount() == 0) continue;
    layout::Search search = member.wrongElements();
    search.first = index;
    search.count = index + 1;
    const Attempt<Matches> found = search_.find(search);
    KERNELPAD_TRY(found);
    if (found->count > 0) wrong[names.emplace_back(member.member().name)] = search.allowance;
  }
  WrongElement element = pair->inWords(buffer_, [&](const Member& member, qint64 at) {
    const layout::ElementType type = typeOf(member, pair->got.size());
    const auto bitsIn = [&](const QByteArray& bytes) {
      return scalarAt(reinterpret_cast<quintptr>(bytes.constData()), type, 0, at);
    };
    return wrong.contains(member.name) &&
           !allows(wrong[member.name], bitsIn(pair->got), bitsIn(pair->wanted), type);
  });
  element.members = names;
  return element;
}

Attempt<QStringList> BufferComparison::warningsOn(const BufferCheck& check) {
  QStringList warnings;
  for (MemberComparison& member : members_) {
    const Attempt<QString> doubt = member.doubtOn(check);
    KERNELPAD_TRY(doubt);
    if (doubt->isEmpty()) continue;
    warnings << *doubt;
    break;
  }
  if (buffer_.firstUnfit)
    warnings << "The expect line's value for " + check.elementName(*buffer_.firstUnfit) +
                    " does not fit the buffer's type, so a kernel that overflows passes. Use a "
                    "wider type, or cast the value if it is meant to overflow.";
  return warnings;
}

Attempt<QStringList> BufferComparison::describe(BufferCheck& check) {
  // Such as a struct with a pointer, of which only the bytes can be compared.
  if (members_.empty()) {
    const Attempt<Matches> different =
        search_.find(BufferSearch::describe(buffer_, layout::Test::Different));
    KERNELPAD_TRY(different);
    check.compared = true;
    check.wrongCount = different->count;
    check.passed = different->count == 0;
    return QStringList();
  }
  MemberComparison& worst =
      *std::ranges::max_element(members_, {}, [](const MemberComparison& each) {
        return std::pair(each.wrongCount() > 0, each.errorSize());
      });
  KERNELPAD_TRY(worst.describe(check));
  check.compared = true;
  // The same elements may cancel in several members, so the largest count is the one that is sure.
  check.cancellingCount =
      std::ranges::max_element(members_, {}, &MemberComparison::cancellingCount)->cancellingCount();
  check.wrongCount = 0;
  check.passed = worst.wrongCount() == 0;
  check.firstWrong.clear();
  if (check.passed) return warningsOn(check);

  const Attempt<Matches> wrong = findWrong();
  KERNELPAD_TRY(wrong);
  check.wrongCount = wrong->count;
  for (const qint64 index : wrong->first) {
    const Attempt<WrongElement> element = wrongElement(index);
    KERNELPAD_TRY(element);
    check.firstWrong.append(*element);
  }
  return QStringList();
}

}  // namespace kernelpad
