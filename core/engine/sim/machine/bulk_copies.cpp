#include <cmath>
#include <mutex>

#include "core/base/units.h"
#include "core/engine/sim/arithmetic/catalogue.h"
#include "core/engine/sim/checks/access_costs.h"
#include "core/engine/sim/code/async_operation.h"
#include "core/engine/sim/code/inspection.h"
#include "core/engine/sim/machine/asynchronous.h"
#include "core/engine/sim/machine/cluster_traffic.h"
#include "core/engine/sim/machine/definedness.h"
#include "core/engine/sim/machine/global_traffic.h"
#include "core/engine/sim/memory/tensor_map.h"

namespace kernelpad::sim {
namespace {

/// A bulk copy's addresses and size are multiples of this, and a swizzle moves such pieces.
constexpr u32 kBulkPiece = 16;
constexpr u32 kTileAlignment = 128;
/// More than any block has, and little enough that no size overflows.
constexpr u64 kLargestCopy = u64{1} << 20;

/// A tensor map's elements are of any type, but the hardware reduces only some.
bool hasReduction(Type type, Reduction reduction) {
  using enum Reduction;
  if (type.isFloat()) return reduction == Add || (type.bits == 16 && reduction <= Max);
  if (type.bits < 32) return false;
  if (reduction == Min || reduction == Max) return true;
  if (reduction == Inc || reduction == Dec) return type == kU32;
  return !type.isSigned() || type.bits == 32;
}

/// A NaN stays as it is, even one that signals.
u64 addKeepingNans(Operands x, Mode /*m*/) {
  const auto old = std::bit_cast<double>(x.a);
  const auto added = std::bit_cast<double>(x.b);
  if (std::isnan(added)) return x.b;
  return std::isnan(old) ? x.a : std::bit_cast<u64>(old + added);
}

Scalar reductionUpdate(const Step& step, Type type) {
  static constexpr std::array kNames{"", "add", "min", "max", "inc", "dec", "and", "or", "xor"};
  const auto reduction = static_cast<Reduction>(step.instruction.access.offset);
  if (reduction == Reduction::None) return nullptr;
  const char* name = kNames[step.instruction.access.offset];
  if (!hasReduction(type, reduction))
    step.fail(
        Fault::Kind::Other, firstLane(step.lanes),
        QString("asks a copy for the reduction .%1, which elements of this type lack.").arg(name));
  return type == kF64 ? addKeepingNans : atomicUpdate(name, type);
}

/// The access that a copy makes of global memory with each piece. Journals point to it.
const Instruction& pieceAccess(Type type, u32 bytes, Scalar update) {
  static std::mutex guard;
  static std::deque<Instruction> known;
  const std::scoped_lock lock(guard);
  for (const Instruction& each : known)
    if (each.mode.type == type && each.access.bytes == bytes && each.update == update) return each;
  return known.emplace_back(
      Instruction{.action = Action::Async,
                  .mode = {type},
                  .access = {.strength = update != nullptr ? Strength::Atomic : Strength::Plain,
                             .bytes = bytes},
                  .update = update});
}

/// Bytes that lie side by side at both ends of a copy, before any swizzle.
struct CopyRow {
  /// Generic.
  u64 address = 0;
  /// From the start of the tile.
  u32 offset = 0;
  u32 bytes = 0;
};

/// Which bytes of a tile in shared memory belong to which of global memory.
struct CopyShape {
  Type type = kU32;
  /// The parts of the tile that lie within the tensor.
  std::vector<CopyRow> rows;
  /// Of the whole box: its rows, their bytes, and their distance in the tile.
  u32 rowCount = 1;
  u32 rowBytes = 0;
  u32 pitch = 0;
  u32 swizzle = 0;
  u32 alignment = kBulkPiece;

  u32 unit() const { return static_cast<u32>(type.bytes()); }
  u32 tileBytes() const { return rowCount * pitch; }
};

/// One lane's copy. Its data moves at once, and the race check says who may look at it when.
class BulkCopy {
 public:
  explicit BulkCopy(const Step& step)
      : step_(step), lane_(firstLane(step.lanes)), what_(asyncOperationOf(step.instruction)) {}

  void run() {
    using enum AsyncOperation;
    shape_ = what_ == TensorLoad || what_ == TensorStore ? tensorShape() : plainShape();
    if (what_ == BulkStore || what_ == TensorStore) {
      storeTile();
    } else if (what_ == BulkBetweenBlocks) {
      copyToBlock();
    } else {
      loadTile();
    }
    step_.block.progressed = true;
  }

 private:
  /// Where a tile lies in the shared memory of a block.
  struct Tile {
    Block& owner;
    u64 address;
    u32 offset;
  };

  u64 operand(size_t index) const { return step_.source(index)[lane_]; }
  u64 sharedOperand(size_t index) const {
    return layout::kSharedWindow + static_cast<u32>(operand(index));
  }
  u64 globalOperand() const {
    const bool stores = what_ == AsyncOperation::BulkStore || what_ == AsyncOperation::TensorStore;
    return operand(stores ? CopyTo : CopyFrom);
  }

  [[noreturn]] void fail(Fault::Kind kind, const QString& what) const {
    step_.fail(kind, lane_, what);
  }

  Located locateRange(u64 address, const Reach& reach) const {
    Located located;
    locate(step_, broadcast(address), {reach.space, reach.bytes, reach.unit, reach.writes, 1},
           located);
    if (address % reach.alignment == 0) return located;
    const QString place = placeName(step_, address, reach.unit);
    fail(Fault::Kind::Misaligned,
         QString("starts a copy with %1, an address that is %2 past a multiple of %3.%4")
             .arg(place, units::counted(static_cast<i64>(address % reach.alignment), "byte"),
                  QString::number(reach.alignment),
                  located.shared == 0
                      ? QString()
                      : QString(" Declare it with __align__(%1).").arg(reach.alignment)));
  }

  CopyShape plainShape() const {
    const auto bytes = static_cast<u32>(operand(CopyExtent));
    if (bytes % kBulkPiece != 0 || bytes > kLargestCopy)
      fail(Fault::Kind::Misaligned,
           QString("starts a bulk copy of %1. Its size must be a multiple of 16, and fit in shared "
                   "memory.")
               .arg(units::counted(bytes, "byte")));
    return {.type = step_.instruction.access.offset != 0 ? step_.instruction.mode.type : kU32,
            .rows = {{globalOperand(), 0, bytes}},
            .rowBytes = bytes,
            .pitch = bytes};
  }

  TensorMap readMap() const {
    const u64 address = tag::removed(globalOperand());
    const u64 slot = layout::slotOf(address);
    if (slot == layout::kLocalSlot || slot == layout::kSharedSlot)
      fail(Fault::Kind::Other,
           "uses a copy of a tensor map. A map must be a parameter that is declared const "
           "__grid_constant__, and be passed on by reference, or else lie in global or constant "
           "memory.");
    const Located located = locateRange(address, {Space::Generic, sizeof(TensorMap), 1, false, 64});
    TensorMap map;
    std::memcpy(static_cast<void*>(&map), located.data(lane_), sizeof map);
    if (!map.isSound())
      fail(Fault::Kind::Other,
           "uses " + placeName(step_, address, sizeof map) +
               " as a tensor map, but it does not hold one. Make one with " +
               (step_.plan().inProgram
                    ? "cuTensorMapEncodeTiled."
                    : "a line such as: //> tensormap NAME = BUFFER, box(64, 64)"));
    const size_t given = step_.instruction.sources.size() - CopyExtent;
    if (given != map.lastDimension + 1)
      fail(Fault::Kind::Other, QString("gives %1 for a tensor map of %2.")
                                   .arg(units::counted(static_cast<i64>(given), "coordinate"),
                                        units::counted(map.lastDimension + 1, "dimension")));
    return map;
  }

  i64 coordinate(u32 dimension) const { return static_cast<int>(operand(CopyExtent + dimension)); }

  void checkCoordinates(const TensorMap& map) const {
    if (coordinate(0) * map.type().bytes() % kBulkPiece != 0)
      fail(Fault::Kind::Misaligned,
           QString("starts a tensor copy at element %1 of the innermost dimension, which is no "
                   "multiple of 16 bytes. That dimension's coordinate comes first.")
               .arg(coordinate(0)));
    for (u32 dimension = 0; dimension <= map.lastDimension; ++dimension)
      if (what_ == AsyncOperation::TensorStore && coordinate(dimension) < 0)
        fail(Fault::Kind::OutOfBounds,
             QString("stores a tile at the coordinate %1. Only loads may start before a tensor.")
                 .arg(coordinate(dimension)));
  }

  CopyShape tensorShape() const {
    const TensorMap map = readMap();
    checkCoordinates(map);
    CopyShape shape{.type = map.type(),
                    .rowBytes = map.boxRowBytes(),
                    .pitch = std::max(map.boxRowBytes(), map.swizzleBytes()),
                    .swizzle = map.swizzleBytes(),
                    .alignment = kTileAlignment};
    u64 rows = 1;
    for (u32 dimension = 1; dimension <= map.lastDimension; ++dimension) rows *= map.box[dimension];
    if (rows * shape.pitch > kLargestCopy)
      fail(Fault::Kind::OutOfBounds, "copies a box that is larger than shared memory.");
    shape.rowCount = static_cast<u32>(rows);
    const i64 first = std::max<i64>(coordinate(0), 0);
    // A store writes whole pieces, even past the end of a row.
    const u64 grain = what_ == AsyncOperation::TensorStore ? kBulkPiece / shape.unit() : 1;
    const i64 end =
        std::min(coordinate(0) + map.box[0], static_cast<i64>(alignUp(map.sizes[0], grain)));
    for (u32 row = 0; row < rows && first < end; ++row) {
      u64 address = map.address + first * shape.unit();
      bool inside = true;
      for (u32 dimension = 1, rest = row; dimension <= map.lastDimension; ++dimension) {
        const i64 index = coordinate(dimension) + rest % map.box[dimension];
        rest /= map.box[dimension];
        inside = inside && index >= 0 && index < i64{map.sizes[dimension]};
        address += static_cast<u64>(index) * map.strides[dimension - 1];
      }
      if (inside)
        shape.rows.push_back(
            {address, row * shape.pitch + static_cast<u32>(first - coordinate(0)) * shape.unit(),
             static_cast<u32>(end - first) * shape.unit()});
    }
    return shape;
  }

  Tile tileAt(u64 address, bool writes) const {
    // Without optimisation arrays lie elsewhere, so only the first pass can judge their alignment.
    const bool anyhow = step_.plan().program->symbols().secondPass() && shape_.swizzle == 0;
    const Located located = locateRange(address, {Space::Generic, shape_.tileBytes(), shape_.unit(),
                                                  writes, anyhow ? 1 : shape_.alignment});
    return {ownerOf(step_, address), address, located.offsets[lane_]};
  }

  u32 placeOf(const Tile& tile, u32 offset) const {
    return swizzled(tile.offset + offset, shape_.swizzle);
  }

  /// Visits the offset of each piece of the box, before any swizzle.
  template <class Visit>
  void forEachPiece(Visit visit) const {
    for (u32 row = 0; row < shape_.rowCount; ++row)
      for (u32 byte = 0; byte < shape_.rowBytes; byte += kBulkPiece)
        visit(row * shape_.pitch + byte);
  }

  void checkTile(const Tile& tile, const SharedStamp& stamp, bool writes) const {
    AgentAccess access(step_, tile.owner, stamp, writes, shape_.unit());
    forEachPiece([&](u32 offset) { access.add(placeOf(tile, offset), kBulkPiece); });
    access.report();
    noteVisitor(step_, tile.owner, {Visitor::Kind::Copy, stamp, tile.offset, shape_.unit()});
  }

  /// Visits the global side in batches, as if each lane of a warp had one piece of `width` bytes.
  /// `visit` also gets each piece's offset in the tile.
  template <class Visit>
  void forEachBatch(u32 width, bool writes, Visit visit) const {
    Located batch;
    Offsets inTile{};
    int count = 0;
    const auto flush = [&] {
      if (count == 0) return;
      batch.global = batch.allPieces[0].lanes = static_cast<Mask>(lowBits(std::exchange(count, 0)));
      countBatch(batch, writes);
      visit(batch, inTile);
    };
    batch.pieceCount = 1;
    batch.offsets = {};
    for (const CopyRow& row : shape_.rows) {
      if (row.bytes == 0) continue;
      const Located whole =
          locateRange(row.address, {Space::Global, row.bytes, shape_.unit(), writes, kBulkPiece});
      if (count != 0 && whole.pieceOf(lane_).region != batch.allPieces[0].region) flush();
      batch.allPieces[0] = whole.pieceOf(lane_);
      for (u32 byte = 0; byte < row.bytes; byte += width) {
        batch.addresses[count] = row.address + byte;
        batch.offsets[count] = whole.offsets[lane_] + byte;
        inTile[count] = row.offset + byte;
        if (++count == kLanes) flush();
      }
    }
    flush();
  }

  void countBatch(const Located& batch, bool writes) const {
    SiteCounts& counts = step_.counts();
    const GlobalCost cost = globalCost(batch.offsets, batch.global);
    ++counts[writes ? Counter::GlobalStoreRequests : Counter::GlobalLoadRequests];
    counts[writes ? Counter::GlobalStoreSectors : Counter::GlobalLoadSectors] += cost.sectors;
    counts[Counter::GlobalLines] += cost.lines;
  }

  /// Only a tensor's last elements may not fill a piece.
  u32 widestPiece() const {
    const auto ragged = [](const CopyRow& row) { return row.bytes % kBulkPiece != 0; };
    return std::ranges::any_of(shape_.rows, ragged) ? shape_.unit() : kBulkPiece;
  }

  Step asAccess(const Instruction& access) const {
    return {step_.block, step_.warp, step_.frame, access, step_.lanes, step_.site};
  }

  /// Moves bytes to a tile, with what is known of them.
  void put(const Tile& tile, u32 offset, ByteView from, u64 fromAddress, u32 bytes) const {
    const u32 place = placeOf(tile, offset);
    const ByteView to = tile.owner.shared.from(place);
    std::memmove(to.data, from.data, bytes);
    const bool defined = std::all_of(from.states, from.states + bytes, isWritten);
    for (u32 byte = 0; byte < bytes && !defined; byte += shape_.unit()) {
      const Taint taint =
          loadedTaint(step_, lane_, fromAddress + byte, from.states + byte, shape_.unit());
      std::fill_n(to.states + byte, shape_.unit(), Written);
      storeTaint(step_, lane_, tile.address + place - tile.offset + byte, to.states + byte,
                 shape_.unit(), taint);
    }
    if (defined) std::fill_n(to.states, bytes, Written);
  }

  static bool isWritten(u8 state) { return state == Written; }

  /// Those of a multicast, or else the one that the address names.
  std::vector<std::pair<u64, u64>> tilesAndBarriers() const {
    const u64 tile = sharedOperand(CopyTo);
    const u64 barrier = sharedOperand(CopyBarrier);
    if (step_.instruction.access.lanes == 0) {
      if (layout::rankIn(tile) != layout::rankIn(barrier))
        fail(Fault::Kind::Barrier,
             "starts a copy to one block that reports to an mbarrier of another. Both must be in "
             "the same block.");
      return {{tile, barrier}};
    }
    std::vector<std::pair<u64, u64>> all;
    for (const int rank : Lanes(static_cast<u16>(operand(CopyMulticast)))) {
      const auto there = [&](u64 address) {
        return std::cmp_equal(rank, step_.block.rank) ? layout::inOwnBlock(address)
                                                      : layout::inBlock(address, rank);
      };
      all.emplace_back(there(tile), there(barrier));
    }
    return all;
  }

  void loadTile() const {
    std::vector<Tile> tiles;
    for (const auto& [address, barrier] : tilesAndBarriers()) {
      const Tile& tile = tiles.emplace_back(tileAt(address, true));
      checkTile(tile, reportCopy(step_, barrier, shape_.rowCount * shape_.rowBytes), true);
      // What lies outside the tensor is read as zeros.
      forEachPiece([&](u32 offset) {
        const ByteView piece = tile.owner.shared.from(placeOf(tile, offset));
        std::fill_n(piece.data, kBulkPiece, 0);
        std::fill_n(piece.states, kBulkPiece, Written);
      });
    }
    const u32 width = widestPiece();
    const Step access = asAccess(pieceAccess(shape_.type, width, nullptr));
    forEachBatch(width, false, [&](const Located& batch, const Offsets& inTile) {
      readGlobal(access, batch, width);
      for (const Tile& tile : tiles)
        for (const int piece : Lanes(batch.global))
          put(tile, inTile[piece], {batch.data(piece), batch.states(piece)}, batch.addresses[piece],
              width);
    });
  }

  /// Reports an element of the tile that is wholly undefined, and leaves other bytes Unwritten.
  void checkStored(u64 address, u8* states, u32 bytes) const {
    for (u32 byte = 0; byte < bytes; byte += shape_.unit()) {
      const Taint taint = loadedTaint(step_, lane_, address + byte, states + byte, shape_.unit());
      if (taint.bits == lowBits(u64{8} * shape_.unit()))
        reportUndefined(step_, lane_, taint.origin, "for a result");
    }
    std::replace_if(states, states + bytes, std::not_fn(isWritten), Unwritten);
  }

  void storeTile() const {
    const Tile tile = tileAt(sharedOperand(CopyFrom), false);
    const u32 agent = agents::ofBulkCopies(step_.block.rank, step_.thread(lane_));
    checkTile(
        tile,
        agentStamp(step_, SharedStamp::By::GroupCopy, agent, asyncWarpOf(step_).bulkGroups[lane_]),
        false);
    const Scalar update = reductionUpdate(step_, shape_.type);
    const u32 width = update != nullptr ? shape_.unit() : widestPiece();
    const Step access = asAccess(pieceAccess(shape_.type, width, update));
    forEachBatch(width, true, [&](const Located& batch, const Offsets& inTile) {
      std::array<u8, size_t{kBulkPiece} * kLanes> data{};
      std::array<u8, size_t{kBulkPiece} * kLanes> states{};
      for (const int piece : Lanes(batch.global)) {
        const u32 place = placeOf(tile, inTile[piece]);
        const size_t at = size_t{width} * piece;
        std::copy_n(&tile.owner.shared.data[place], width, &data[at]);
        std::copy_n(&tile.owner.shared.states[place], width, &states[at]);
        if (!std::all_of(&states[at], &states[at] + width, isWritten))
          checkStored(tile.address + place - tile.offset, &states[at], width);
        if (step_.block.watcher != nullptr)
          step_.block.watcher->onBulkWrite(step_, batch.addresses[piece], width);
      }
      writeGlobal(access, batch, {data.data(), states.data()});
    });
  }

  void copyToBlock() const {
    const auto [address, barrier] = tilesAndBarriers().front();
    const Tile from = tileAt(sharedOperand(CopyFrom), false);
    const Tile to = tileAt(address, true);
    SharedStamp stamp = reportCopy(step_, barrier, shape_.rowBytes);
    checkTile(from, stamp, false);
    const Scalar update = reductionUpdate(step_, shape_.type);
    if (update != nullptr) stamp.strength = Strength::Atomic;
    checkTile(to, stamp, true);
    const u32 width = update != nullptr ? shape_.unit() : kBulkPiece;
    for (u32 offset = 0; offset < shape_.rowBytes; offset += width) {
      const ByteView source = from.owner.shared.from(from.offset + offset);
      u8* target = &to.owner.shared.data[to.offset + offset];
      if (update == nullptr)
        put(to, offset, source, from.address + offset, width);
      else
        writeBytes(target,
                   update({readBytes(target, width), readBytes(source.data, width)}, {shape_.type}),
                   width);
    }
  }

  const Step& step_;
  int lane_;
  AsyncOperation what_;
  CopyShape shape_;
};

}  // namespace

void copyInBulk(const Step& step) {
  for (const Operand source : step.instruction.sources) requireDefined(step, source, "in a copy");
  for (const int lane : Lanes(step.lanes)) {
    const Step one = step.with(laneBit(lane));
    BulkCopy(one).run();
  }
}

void storeToBlock(const Step& step) {
  const Instruction& instruction = step.instruction;
  const Access& access = instruction.access;
  const Type type = instruction.mode.type;
  const auto unit = static_cast<u32>(type.bytes());
  const Scalar update = reductionUpdate(step, type);
  Located barriers;
  Located to;
  locate(step, instruction.sources[0], 0, {access.space, 8, 8, true}, barriers);
  locate(step, instruction.sources[1], 0, {access.space, access.bytes, unit, true}, to);
  for (const int lane : Lanes(step.lanes)) {
    const Step one = step.with(laneBit(lane));
    const u64 address = to.addresses[lane];
    Block& owner = ownerOf(step, address);
    if (!hasLane(to.shared, lane) || &owner != &ownerOf(step, barriers.addresses[lane]))
      step.fail(
          Fault::Kind::Barrier, lane,
          "stores asynchronously outside the shared memory of the block that has the mbarrier.");
    SharedStamp stamp = reportCopy(one, barriers.addresses[lane], access.bytes);
    if (update != nullptr) stamp.strength = Strength::Atomic;
    AgentAccess check(one, owner, stamp, true, unit);
    check.add(to.offsets[lane], access.bytes);
    check.report();
    noteVisitor(step, owner, {Visitor::Kind::Copy, stamp, to.offsets[lane], unit});
    for (u32 byte = 0; byte < access.bytes; byte += unit) {
      const Operand source = instruction.sources[2 + byte / unit];
      u8* data = to.data(lane) + byte;
      const u64 value = step.read(source)[lane];
      writeBytes(data, update != nullptr ? update({readBytes(data, unit), value}, {type}) : value,
                 unit);
      if (update == nullptr) writeBytes(to.states(lane) + byte, kAllWritten, unit);
      storeTaint(step, lane, address + byte, to.states(lane) + byte, unit,
                 step.frame.taints.of(source, lane));
    }
  }
  step.block.progressed = true;
}

void commitBulkCopies(const Step& step) {
  for (const int lane : Lanes(step.lanes)) ++asyncWarpOf(step).bulkGroups[lane];
}

void awaitBulkCopies(const Step& step) {
  for (const int lane : Lanes(step.lanes)) {
    const u32 committed = asyncWarpOf(step).bulkGroups[lane];
    const auto mayStay = static_cast<u32>(step.source(0)[lane]);
    if (committed <= mayStay) continue;
    const u32 agent = agents::ofBulkCopies(step.block.rank, step.thread(lane));
    step.block.ordering.causality().acquire(
        step.warp.index, {agentKey(step.block.cluster->index, agent), committed - mayStay});
  }
}

}  // namespace kernelpad::sim
