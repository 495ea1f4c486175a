#include "core/report/warp_text.h"

#include <QMap>
#include <QRegularExpression>

#include <map>
#include <set>

#include "core/base/units.h"
#include "core/data/element_text.h"
#include "core/report/phrases.h"

namespace kernelpad {
namespace {

/// Of the words of a declaration's type. It has no components if they name no plain one.
BufferInfo typeNamedBy(const QStringList& words) {
  using layout::Scalar;
  static const QRegularExpression plain(
      R"(^_*(?:nv_)?(u?)(float|double|half|bfloat16|char|short|int|long|longlong|bool)(8_t|16_t|32_t|64_t|[1-4])?$)");
  static const QHash<QString, std::pair<Scalar, qint64>> kinds = {
      {"float", {Scalar::Float, 4}},     {"double", {Scalar::Float, 8}},
      {"half", {Scalar::Float, 2}},      {"bfloat16", {Scalar::BrainFloat, 2}},
      {"char", {Scalar::Signed, 1}},     {"short", {Scalar::Signed, 2}},
      {"int", {Scalar::Signed, 4}},      {"long", {Scalar::Signed, 8}},
      {"longlong", {Scalar::Signed, 8}}, {"bool", {Scalar::Unsigned, 1}}};
  const bool isUnsigned = words.contains("unsigned");
  for (const QString& word : words + QStringList{isUnsigned ? "int" : ""}) {
    const QRegularExpressionMatch match = plain.match(word);
    if (!match.hasMatch()) continue;
    auto [scalar, bytes] = kinds[match.captured(2)];
    const bool sized = match.captured(3).endsWith("_t");
    const qint64 components = sized ? 1 : std::max(1, match.captured(3).toInt());
    if (sized) bytes = match.captured(3).chopped(2).toInt() / 8;
    return {.scalar = isUnsigned || match.capturedLength(1) > 0 ? Scalar::Unsigned : scalar,
            .components = components,
            .elementBytes = components * bytes};
  }
  return {};
}

QString laneCount(quint32 mask) { return units::counted(std::popcount(mask), "lane"); }

QString sharedCostOf(const WarpAccess& access) {
  qsizetype widest = 0;
  for (const QList<BankWord>& bank : banksOf(access)) {
    for (const BankWord& word : bank) widest = std::max(widest, word.lanes.size());
  }
  QString text = units::counted(access.wavefronts, "wavefront");
  const qint64 conflicts = access.wavefronts - access.fewestWavefronts;
  text += conflicts > 0
              ? QString(" where %1 would do, from bank conflicts.").arg(access.fewestWavefronts)
              : ", with no bank conflict.";
  if (widest < 2 || access.bytes < kBankWordSize) return text;
  if (access.kind == WarpAccess::Kind::Load)
    return text + QString(" One word is broadcast to %1 lanes.").arg(widest);
  return text + QString(" %1 lanes %2 the same word.")
                    .arg(widest)
                    .arg(access.kind == WarpAccess::Kind::Store ? "write" : "take turns on");
}

}  // namespace

ArrayTypes::ArrayTypes(const QList<BufferInfo>& buffers, const SourceFile& file) {
  const Tokens tokens = file.tokens();
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].isAnyOf({"__shared__", "__constant__"})) continue;
    BufferInfo type;
    QStringList words;
    for (const Tokens declarator :
         splitAtCommas(tokens.subspan(at, findOutsideBrackets(tokens, ";", at) - at), true)) {
      const Tokens head = declarator.first(
          std::min(findOutsideBrackets(declarator, "["), findOutsideBrackets(declarator, "=")));
      if (head.empty()) continue;
      for (const Token& token : head.first(head.size() - 1)) words.append(token.bytes());
      if (!words.contains("*") && !words.contains("<")) type = typeNamedBy(words);
      // Two kernels may each have one of this name.
      const QString name = head.back().bytes();
      const BufferInfo known = arrays_.value(name, type);
      arrays_[name] = known.scalar == type.scalar && known.elementBytes == type.elementBytes
                          ? type
                          : BufferInfo();
    }
  }
  for (const BufferInfo& buffer : buffers) buffers_[buffer.name] = buffer;
}

BufferInfo ArrayTypes::infoOf(const WarpAccess& access, const WarpAccess::Lane& lane) const {
  const QString& name = access.arrays[lane.array];
  BufferInfo info =
      access.space == WarpAccess::Space::Global ? buffers_.value(name) : arrays_.value(name);
  info.name = name;
  return info;
}

layout::ElementType ArrayTypes::typeOfShared(const QString& array) const {
  const BufferInfo info = arrays_.value(array);
  if (info.components == 0) return {layout::Scalar::Opaque, 0, 0, kBankWordSize};
  return {info.scalar, info.elementBytes / info.components, info.components, info.elementBytes};
}

QString ArrayTypes::nameOf(const WarpAccess& access, const WarpAccess::Lane& lane) const {
  const BufferInfo info = infoOf(access, lane);
  if (info.elementBytes == 0)
    return QString("%1, byte %2").arg(info.name, QString::number(lane.offset));
  const qint64 index = lane.offset / info.elementBytes;
  return info.dimensions.isEmpty() ? QString("%1[%2]").arg(info.name, QString::number(index))
                                   : BufferCheck{info.name, info.dimensions}.elementName(index);
}

QString ArrayTypes::valueOf(const WarpAccess& access, const WarpAccess::Lane& lane) const {
  if (lane.value.isEmpty()) return {};
  const BufferInfo info = infoOf(access, lane);
  const qint64 declared = info.components > 0 ? info.elementBytes / info.components : 0;
  // A float instruction knows better than a declaration that was cast away.
  const bool byDeclaration =
      declared > 0 && access.bytes % declared == 0 && isInteger(access.scalar);
  if (!byDeclaration && access.scalar == layout::Scalar::Unsigned) {
    QByteArray bits = lane.value;
    std::ranges::reverse(bits);
    return "0x" + bits.toHex();
  }
  const qint64 each = byDeclaration ? declared : access.scalarBytes;
  return elementText(lane.value, {byDeclaration ? info.scalar : access.scalar, each,
                                  access.bytes / each, access.bytes});
}

QList<TouchedSector> sectorsOf(const WarpAccess& access) {
  std::map<std::pair<qint64, qint64>, quint32> used;
  for (const WarpAccess::Lane& lane : access.lanes) {
    for (qint64 byte = lane.offset; byte < lane.offset + access.bytes; ++byte)
      used[{lane.array, byte / kSectorSize}] |= 1U << byte % kSectorSize;
  }
  QList<TouchedSector> sectors;
  for (const auto& [place, bytes] : used) sectors.append({place.first, place.second, bytes});
  return sectors;
}

QList<QList<BankWord>> banksOf(const WarpAccess& access) {
  QList<QList<BankWord>> banks(kSharedBanks);
  for (const WarpAccess::Lane& lane : access.lanes) {
    for (qint64 word = lane.sharedOffset / kBankWordSize;
         word * kBankWordSize < lane.sharedOffset + access.bytes; ++word) {
      QList<BankWord>& bank = banks[word % kSharedBanks];
      const auto known = std::ranges::find(bank, word, &BankWord::index);
      (known != bank.end() ? *known : bank.emplace_back(BankWord{word})).lanes.append(lane.lane);
    }
  }
  return banks;
}

namespace phrases {

QString index(qint64 flat, const Extent& extent) {
  if (extent.y == 1 && extent.z == 1) return QString::number(flat);
  const QString z = extent.z > 1 ? QString(", %1").arg(flat / extent.x / extent.y) : QString();
  return QString("(%1, %2%3)").arg(flat % extent.x).arg(flat / extent.x % extent.y).arg(z);
}

QString deed(const WarpAccess& access) {
  using Kind = WarpAccess::Kind;
  static const QMap<Kind, QString> verbs = {
      {Kind::Load, "Loads "}, {Kind::Store, "Stores to "}, {Kind::Atomic, "Updates "}};
  static const QMap<WarpAccess::Space, QString> spaces = {
      {WarpAccess::Space::Shared, "shared "}, {WarpAccess::Space::Constant, "constant "}};
  return verbs[access.kind] + spaces[access.space] + access.arrays.join(" and ") +
         (access.kind == Kind::Atomic ? " atomically" : "");
}

QString cost(const WarpAccess& access) {
  const QString text = deed(access) + ": ";
  if (access.space == WarpAccess::Space::Shared) return text + sharedCostOf(access);
  if (access.space == WarpAccess::Space::Constant) {
    std::set<std::pair<qint64, qint64>> addresses;
    for (const WarpAccess::Lane& lane : access.lanes) addresses.insert({lane.array, lane.offset});
    return text + (addresses.size() == 1
                       ? "one address, broadcast to all."
                       : QString("%1 addresses, served one after another.").arg(addresses.size()));
  }
  const QList<TouchedSector> sectors = sectorsOf(access);
  qint64 used = 0;
  for (const TouchedSector& sector : sectors) used += std::popcount(sector.used);
  const qint64 moved = sectors.size() * kSectorSize;
  return text + QString("%1, %2 of %3 bytes used (%4).")
                    .arg(units::counted(sectors.size(), "sector"), units::count(used),
                         units::count(moved),
                         units::percent(static_cast<double>(used) / static_cast<double>(moved)));
}

QString narration(const WarpStep& step) {
  QStringList sentences;
  const quint32 waiting = step.live & ~step.active;
  if (step.resumed) sentences << "The call has returned.";
  if (step.rejoined) sentences << "The lanes reconverge: they run together again.";
  if (waiting != 0)
    sentences << QString("%1 active, %2 waiting.")
                     .arg(laneCount(step.active))
                     .arg(std::popcount(waiting));
  if (step.access) sentences << cost(*step.access);
  if (step.access && step.access->build == WarpAccess::Build::DebugOnly)
    sentences << "Only the debug build does this here, so it is not counted.";
  if (step.access && step.access->build == WarpAccess::Build::Debug)
    sentences << "That is in the debug build, and optimised code may differ.";
  if (step.branching != 0)
    sentences << QString("The warp diverges: %1 one way, %2 the other, and they take turns.")
                     .arg(laneCount(step.branching))
                     .arg(std::popcount(step.active & ~step.branching));
  if (step.barrier) {
    const qsizetype missing = step.warps.count(WarpState::Running);
    sentences << (missing > 0 ? "The warp waits at the barrier for " +
                                    units::counted(missing, "more warp") + '.'
                              : "It is the last warp to reach the barrier, so all go on.");
  }
  return sentences.isEmpty() ? laneCount(step.active) + " active." : sentences.join(' ');
}

}  // namespace phrases
}  // namespace kernelpad
