#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/engine/sim/ptx/type.h"

/// PTX as it is written, before any instruction is given a meaning.
namespace kernelpad::sim::ptx {

/// An operand, or one value of an initialiser.
struct Term {
  enum class Kind : u8 { Name, Integer, Single, Double, Address, Vector, Arguments, Pair };

  Kind kind = Kind::Integer;
  /// Of a name, or of an address's base.
  std::string name;
  /// A number's bits, or the offset from the name.
  u64 value = 0;
  /// Written `!name`.
  bool negated = false;
  /// Written `generic(name)`.
  bool generic = false;
  /// Written `0xff00(name)`: the byte of the address that is wanted.
  u64 byteMask = 0;
  /// Of an address: the coordinates in `[object, {x, y}]`.
  std::vector<Term> items;
};

struct Variable {
  std::string name;
  Space space = Space::Other;
  Type type;
  u64 alignment = 1;
  u64 bytes = 0;
  bool external = false;
  /// The N of `%r<N>`, which declares %r0 up to %r(N-1).
  std::optional<u64> range;
  std::vector<Term> initialiser;
  /// It rises from each declaration to the next.
  size_t order = 0;
  bool managed = false;
};

/// A pair of braces. Its names hide those of its parent.
struct Scope {
  int parent = -1;
  std::map<std::string, Variable, std::less<>> variables;
  /// The index of the statement after each label.
  std::map<std::string, size_t, std::less<>> labels;
  std::map<std::string, std::vector<std::string>, std::less<>> jumpTables;
};

struct Statement {
  /// With its modifiers: "ld.global.f32".
  std::string opcode;
  std::optional<Term> guard;
  std::vector<Term> operands;
  /// The operands are in a form that the parser does not know.
  bool unreadable = false;
  int scope = 0;
  /// An index into Module::locations, or -1.
  int location = -1;
};

/// From .reqnctapercluster, .maxclusterrank and .explicitcluster.
struct ClusterRules {
  std::optional<std::array<u64, 3>> size;
  std::optional<u64> mostBlocks;
  bool needed = false;
};

struct Function {
  std::string name;
  bool kernel = false;
  bool defined = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  /// From .maxntid or .reqntid.
  std::optional<u64> maxThreads;
  ClusterRules clusters;
  std::vector<Scope> scopes;
  std::vector<Statement> statements;
};

struct Location {
  u64 file = 0;
  u64 line = 0;
  /// The earlier location that this one was inlined at, or -1.
  int caller = -1;
  bool startsFunction = false;
  /// It has no column, as is so of the code that takes in a function's arguments.
  bool isPrologue = false;
};

/// The data of a .section.
struct Section {
  std::vector<u8> bytes;
  /// The names whose addresses it holds, by their positions. The bytes there are the offsets.
  std::map<u64, std::string> symbols;
};

struct Module {
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::vector<Location> locations;
  std::map<u64, std::string> files;
  /// Of its target, such as 90.
  int capability = 0;
  /// It was compiled with -G.
  bool debug = false;
  /// Only those that describe variables, by their names.
  std::map<std::string, Section> sections;
  /// Those outside functions, without their quotes.
  std::vector<std::string> pragmas;
};

}  // namespace kernelpad::sim::ptx
