#include "core/assembly/difference.h"
#include "core/assembly/opcodes.h"
#include "core/assembly/ptx_outline.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"

namespace kernelpad::fuzz {
namespace {

void checkListings(const QList<Listing>& listings, AssemblyLanguage language) {
  for (const Listing& listing : listings) {
    int instructions = 0;
    for (const AssemblyLine& line : listing.lines) {
      ensure(!line.text.contains('\n'), "a listing's line is one line");
      ensure(line.sourceLine.value_or(1) >= 1, "lines count from 1");
      instructions += line.opcode.isEmpty() ? 0 : 1;
    }
    for (const GroupCount& group : mixOf(listing, language)) instructions -= group.instructions;
    ensure(instructions == 0, "the mix counts each instruction once");
  }
  if (listings.isEmpty()) return;
  const auto compared = compare(listings.first().lines, listings.last().lines);
  if (!compared) return;
  QList<AssemblyLine> after;
  for (const ComparedLine& line : *compared) {
    if (line.change != ComparedLine::Change::Removed) after.append(line.line);
  }
  ensure(after == listings.last().lines, "a comparison holds all of the later listing");
}

}  // namespace

void fuzzListings(const QByteArray& input) {
  const PtxOutline outline(input, "a.cu");
  for (const PtxEntry& entry : outline.entries())
    ensure(!entry.symbol.isEmpty() && entry.line.value_or(1) >= 1, "a kernel has a name and place");
  checkListings(readPtx(input, "a.cu"), AssemblyLanguage::Ptx);
  checkListings(readSass(input, "a.cu"), AssemblyLanguage::Sass);
}

}  // namespace kernelpad::fuzz
