#include "core/engine/debugger/shown_values.h"

#include <QRegularExpression>

#include "core/data/element_text.h"

namespace kernelpad::sim {
namespace {

using ptx::DebugType;

/// Of an array's elements, as rows of their own, and of all rows.
constexpr u64 kMostPartRows = 64;
constexpr qsizetype kMostValueRows = 1000;
/// In the text of one struct or array.
constexpr int kMostPartsInText = 8;

QString numberText(const Datum& number) {
  using kernelpad_layout::Scalar;
  const DebugType& type = *number.type;
  for (const auto& [name, bits] : type.enumerators)
    if (bits == (number.bits & lowBits(8 * type.bytes))) return plainName(name);
  if (type.kind == DebugType::Kind::Bool) return number.bits != 0 ? "true" : "false";
  if (type.kind == DebugType::Kind::Signed) return QString::number(static_cast<i64>(number.bits));
  if (type.kind == DebugType::Kind::Unsigned) return QString::number(number.bits);
  const auto bytes = static_cast<qint64>(type.bytes);
  return elementText(
      QByteArrayView(reinterpret_cast<const char*>(&number.bits), bytes),
      {type.kind == DebugType::Kind::Float ? Scalar::Float : Scalar::BrainFloat, bytes, 1, bytes});
}

QString rawText(const FrameView& view, const Datum& datum, int lane) {
  constexpr u64 kMostRawBytes = 16;
  const u64 count = datum.type->bytes;
  const std::optional<ByteView> bytes = view.bytesAt(datum.address.value_or(0), count, lane);
  if (!bytes || count == 0 || count > kMostRawBytes) return "…";
  QString text = "0x";
  for (u64 byte = count; byte-- > 0;)
    text += bytes->states[byte] == Written ? QString("%1").arg(bytes->data[byte], 2, 16, QChar('0'))
                                           : "??";
  return text;
}

QString boundedText(const FrameView& view, const Datum& datum, int lane, int depth, int& budget) {
  const DebugType& type = *datum.type;
  const bool isArray = type.kind == DebugType::Kind::Array;
  if (datum.state != ValueState::Known || (!isArray && type.kind != DebugType::Kind::Record)) {
    --budget;
    if (datum.state != ValueState::Known) return "?";
    if (type.kind == DebugType::Kind::Unknown) return rawText(view, datum, lane);
    return type.target != nullptr ? view.pointerText(datum.bits, type.target->bytes)
                                  : numberText(datum);
  }
  const Evaluator evaluator(view, lane);
  const std::vector<DebugType::Member> members = membersOf(type);
  const u64 count = isArray ? type.count : members.size();
  QStringList parts;
  for (u64 index = 0; index < count; ++index) {
    if (budget <= 0 || depth > kMostPartsInText || index >= kMostPartsInText) {
      parts << "…";
      break;
    }
    const Datum part =
        isArray ? Evaluator::element(datum, index) : evaluator.member(datum, members[index]);
    parts << boundedText(view, evaluator.read(part), lane, depth + 1, budget);
  }
  if (count == 0) --budget;
  return '{' + parts.join(", ") + '}';
}

/// So that a member or a subscript can follow it.
QString asPostfix(const QString& expression) {
  static const QRegularExpression plain(R"(^[\w@]+(\.\w+|->\w+|\[\w+\])*$)");
  return expression.contains(plain) ? expression : '(' + expression + ')';
}

class ValueLister {
  using Kind = ShownValue::Kind;

 public:
  ValueLister(const FrameView& view, const DebugQuery& query) : view_(view), query_(query) {}

  QList<ShownValue> list() {
    for (const QString& watch : query_.watches) add({Kind::Watch, watch, watch});
    const Plan& plan = view_.step().plan();

    std::vector<FrameView::Variable> all = view_.locals();
    std::erase_if(all, [](const FrameView::Variable& variable) { return !variable.declared; });
    const size_t locals = all.size();
    for (const SourceMap::Global* global : view_.code().globals)
      if (const auto variable = view_.variableOf(*global)) all.push_back(*variable);
    std::ranges::copy(view_.untypedShared(), std::back_inserter(all));
    // The latest declared come first, since the line mostly works with those.
    for (size_t index = all.size(); index-- > 0;)
      if (all[index].kind == Kind::Local) addVariable(all, index, locals);
    addIndices("threadIdx", plan.block);
    for (const Kind kind : {Kind::Shared, Kind::Parameter, Kind::Global}) {
      for (size_t index = 0; index < all.size(); ++index)
        if (all[index].kind == kind) addVariable(all, index, locals);
    }
    addIndices("blockIdx", plan.grid);
    return rows_;
  }

 private:
  void addIndices(const QString& vector, const Extent& extent) {
    const std::array<u64, 3> sizes = axesOf(extent);
    for (int axis = 0; axis < 3; ++axis) {
      const QString name = vector + '.' + "xyz"[axis];
      if (axis == 0 || sizes[axis] > 1) add({Kind::BuiltIn, name, name});
    }
  }

  void addVariable(const std::vector<FrameView::Variable>& all, size_t index, size_t locals) {
    const FrameView::Variable& variable = all[index];
    bool hidden = false;
    for (size_t other = 0; other < all.size(); ++other) {
      const bool hides = index < locals ? other > index && other < locals : other != index;
      if (!hides || all[other].name != variable.name) continue;
      // No expression could tell the two apart.
      if (all[other].line == variable.line || variable.line == 0) return;
      hidden = true;
    }
    const QString name = QString::fromStdString(variable.name);
    if (name == "this" && typeName(*variable.type) == "lambda*") {
      for (const DebugType::Member& capture : membersOf(*variable.type->target)) {
        const QString captured = QString::fromStdString(capture.name);
        add({Kind::Parameter, captured, "this->" + captured});
      }
      return;
    }
    const QString unique = hidden ? QString("%1@%2").arg(name).arg(variable.line) : name;
    add({variable.kind, unique, unique});
  }

  /// Gives its type, or null if it has an error.
  const DebugType* fill(ShownValue& row) const try {
    const Result<WatchExpression> expression = parseWatchExpression(row.expression);
    if (!expression) throw Meaningless{expression.error().message};
    Datum previous;
    QString text;
    for (int lane = 0; lane < kLanes; ++lane) {
      const Evaluator evaluator(view_, lane);
      const Datum datum = evaluator.evaluate(*expression);
      // All lanes see the same tile, which may be large.
      const bool same = lane > 0 && datum.address && datum.address == previous.address &&
                        datum.state == ValueState::Known && previous.state == ValueState::Known &&
                        layout::slotOf(*datum.address) == layout::kSharedSlot;
      if (!same) {
        previous = evaluator.read(datum);
        text = valueText(view_, previous, lane);
      }
      const ValueState presence = view_.presenceOf(lane);
      row.states << (presence == ValueState::Known ? previous.state : presence);
      row.texts << (presence == ValueState::Known ? text : QString());
    }
    return previous.type;
  } catch (const Meaningless& meaningless) {
    row.error = meaningless.sentence;
    row.states.clear();
    row.texts.clear();
    return nullptr;
  }

  void add(ShownValue row) {
    if (rows_.size() >= kMostValueRows) return;
    const DebugType* type = fill(row);
    if (type != nullptr) {
      row.type = typeName(*type);
      row.isArray = type->kind == DebugType::Kind::Array && type->count > 0;
      row.hasParts = row.isArray || !membersOf(*type).empty() ||
                     (type->kind == DebugType::Kind::Pointer && type->target->bytes > 0);
    }
    rows_.append(row);
    if (type == nullptr || !row.hasParts || !query_.expanded.contains(row.expression)) return;
    const QString whole = asPostfix(row.expression);
    const auto addPart = [&](const QString& name, const QString& expression) {
      add({row.kind, name, expression, {}, row.depth + 1});
    };
    for (u64 index = 0; index < std::min(type->count, kMostPartRows); ++index)
      addPart(QString("[%1]").arg(index), whole + QString("[%1]").arg(index));
    const bool points = type->kind == DebugType::Kind::Pointer;
    const std::vector<DebugType::Member> members = membersOf(points ? *type->target : *type);
    for (auto member = members.begin(); member != members.end(); ++member) {
      // That name would give the member which hides this one.
      if (std::ranges::find(member + 1, members.end(), member->name, &DebugType::Member::name) !=
          members.end())
        continue;
      addPart(member->name.c_str(), whole + (points ? "->" : ".") + member->name.c_str());
    }
    if (points && members.empty()) addPart("[0]", whole + "[0]");
  }

  const FrameView& view_;
  const DebugQuery& query_;
  QList<ShownValue> rows_;
};

}  // namespace

QString valueText(const FrameView& view, const Datum& datum, int lane) {
  int budget = kMostPartsInText;
  return datum.state == ValueState::Known ? boundedText(view, datum, lane, 0, budget) : QString();
}

QList<ShownValue> shownValues(const FrameView& view, const DebugQuery& query) {
  return ValueLister(view, query).list();
}

std::optional<ShownArray> shownArray(const FrameView& view, const QString& expression, int lane,
                                     u64& address) try {
  const Result<WatchExpression> parsed = parseWatchExpression(expression);
  if (!parsed) return std::nullopt;
  const Evaluator evaluator(view, lane);
  const Datum whole = evaluator.evaluate(*parsed);
  address = whole.address.value_or(0);
  ShownArray array{expression, typeName(*whole.type), view.sharedNear(address) != nullptr};
  const DebugType* element = whole.type;
  qint64 count = 1;
  for (; element->kind == DebugType::Kind::Array && element->bytes > 0 &&
         array.extents.size() < kernelpad_layout::kMostDimensions;
       element = element->target)
    count *= array.extents.emplace_back(element->count);
  if (array.extents.isEmpty()) return std::nullopt;
  for (qint64 index = 0; index < std::min(count, ShownArray::kMostElements); ++index) {
    const Datum value = evaluator.read({element, whole.state, address + index * element->bytes});
    array.states << value.state;
    array.texts << valueText(view, value, lane);
  }
  array.elementBytes = static_cast<qint64>(element->bytes);
  return array;
} catch (const Meaningless&) {
  return std::nullopt;
}

}  // namespace kernelpad::sim
