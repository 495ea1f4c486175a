#include "core/engine/sim/checks/vector_clock.h"

namespace kernelpad::sim {

/// Of a binary trie with no chains. A leaf has a whole key, and `bit` is 0. The keys below any
/// other node agree above `bit`, which decides their side.
struct VectorClock::Node {
  u64 prefix = 0;
  u64 bit = 0;
  u32 time = 0;
  std::array<Tree, 2> sides;

  bool covers(u64 key) const { return bit == 0 ? key == prefix : (key ^ prefix) < 2 * bit; }
  size_t sideOf(u64 key) const { return (key & bit) != 0 ? 1 : 0; }
};

VectorClock::VectorClock(u64 key, u32 time) : root_(std::make_shared<Node>(Node{key, 0, time})) {}

u32 VectorClock::at(u64 key) const {
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = node->sides[node->sideOf(key)].get();
  return node != nullptr && node->prefix == key ? node->time : 0;
}

VectorClock::Tree VectorClock::joined(const Tree& a, const Tree& b) {
  if (a == nullptr || a == b) return b;
  if (a->bit < b->bit) return joined(b, a);
  if (!a->covers(b->prefix)) {
    Node fork{a->prefix, std::bit_floor(a->prefix ^ b->prefix)};
    fork.sides[fork.sideOf(a->prefix)] = a;
    fork.sides[fork.sideOf(b->prefix)] = b;
    return std::make_shared<Node>(std::move(fork));
  }
  if (a->bit == 0) return a->time > b->time ? a : b;
  std::array<Tree, 2> sides = a->sides;
  if (a->bit == b->bit) {
    for (const size_t side : {0, 1}) sides[side] = joined(sides[side], b->sides[side]);
    if (sides == b->sides) return b;
  } else {
    Tree& side = sides[a->sideOf(b->prefix)];
    side = joined(side, b);
  }
  return sides == a->sides ? a : std::make_shared<Node>(Node{a->prefix, a->bit, 0, sides});
}

}  // namespace kernelpad::sim
