#include "core/engine/sim/code/registers.h"

namespace kernelpad::sim {
namespace {

struct Lifetime {
  bool seen = false;
  bool read = false;
  /// Its value may come from outside the basic block that reads it.
  bool kept = false;
  size_t basicBlock = 0;
  size_t lastUse = 0;
  std::optional<u32> place;
};

/// Visits the registers that an instruction reads, then those that it writes.
template <class Visit>
void forEachRegister(Instruction& instruction, Visit visit) {
  forEachRead(instruction, [&](Operand& operand) { visit(operand, true); });
  for (Operand& result : instruction.results) visit(result, false);
}

std::vector<Lifetime> findLifetimes(Function& function) {
  std::vector<Lifetime> lives(function.registers);
  lives[kStackRegister.index].kept = true;
  size_t basicBlock = 0;
  for (size_t index = 0; index < function.code.size(); ++index) {
    Instruction& instruction = function.code[index];
    forEachRegister(instruction, [&](const Operand& operand, bool reads) {
      Lifetime& life = lives[operand.index];
      if (life.seen ? life.basicBlock != basicBlock : reads || instruction.guard) life.kept = true;
      life.seen = true;
      life.read = life.read || reads;
      life.basicBlock = basicBlock;
      life.lastUse = index;
    });
    if (instruction.endsBasicBlock()) ++basicBlock;
  }
  return lives;
}

}  // namespace

void compactRegisters(Function& function) {
  std::vector<Lifetime> lives = findLifetimes(function);
  u32 count = 0;
  for (Lifetime& life : lives)
    if (life.kept) life.place = count++;
  function.keptRegisters = count;

  std::vector<u32> vacant;
  for (size_t index = 0; index < function.code.size(); ++index) {
    Instruction& instruction = function.code[index];
    if (instruction.action == Action::Atomic && !instruction.results.empty() &&
        !lives[instruction.results[0].index].read)
      instruction.results.clear();
    std::set<u32> ending;
    forEachRegister(instruction, [&](Operand& operand, bool /*reads*/) {
      Lifetime& life = lives[operand.index];
      if (!life.place) {
        if (vacant.empty()) vacant.push_back(count++);
        life.place = vacant.back();
        vacant.pop_back();
      }
      if (!life.kept && life.lastUse == index) ending.insert(*life.place);
      operand.index = *life.place;
    });
    vacant.insert(vacant.end(), ending.begin(), ending.end());
  }
  function.registers = count;
}

}  // namespace kernelpad::sim
