#pragma once

#include <memory>
#include <vector>

#include "core/engine/sim/arithmetic/operation.h"

namespace kernelpad::sim {

struct Operand {
  enum class Bank : u8 { Constant, Register, Special };

  Bank bank = Bank::Constant;
  /// The declared width.
  u8 bits = 64;
  /// Constant 0 is zero.
  u32 index = 0;

  bool isRegister() const { return bank == Bank::Register; }
};

/// Holds the address of the running function's part of the stack.
constexpr Operand kStackRegister{Operand::Bank::Register, 64, 0};

/// Indices of special registers. The first four take three each, for x, y and z.
enum Special : u8 {
  ThreadIndex = 0,
  BlockIndex = 3,
  BlockSize = 6,
  GridSize = 9,
  WarpIndex = 12,
  DynamicSharedSize = 13,
  TotalSharedSize = 14,
  SpecialCount = 15,
};

/// What an instruction does, with its sources and results where they are not plain.
enum class Action : u8 {
  Nothing,
  /// Always four sources.
  Compute,
  ActiveMask,
  Clock,
  /// The address is the first source of each access.
  Load,
  Store,
  /// It has no result if nothing reads it. A variant of 1 is an exchange.
  Atomic,
  /// Sources: a texture or surface object, and three coordinates. See image_access.h.
  Image,
  /// Sources: shared address, global address, bytes to read.
  AsyncCopy,
  AsyncCommit,
  /// Its source is how many groups may stay pending.
  AsyncWait,
  /// Of a cluster, an mbarrier or a bulk copy: see async_operation.h.
  Async,
  Fence,
  Print,
  FailAssertion,
  Allocate,
  Free,
  /// A check of its own: see inspection.h.
  Inspect,
  Trap,
  /// The actions from here on decide where, or whether, lanes go on.
  Branch,
  Call,
  Return,
  Exit,
  /// Sources: barrier, thread count or 0, predicate.
  Barrier,
  /// Sources: member mask, then as in PTX.
  Collective,
  /// One of those in async_operation.h that may have to wait.
  AsyncMeeting,
  /// Moves the halves of 8 by 8 matrices between lanes. Its variant is a Dealing.
  DealMatrices,
  MultiplyMatrices,
};

/// How an access is ordered with those of other threads.
enum class Strength : u8 { Plain, Volatile, Atomic, CompareAndSwap };

/// PTX's qualifiers for the order of an access with those around it.
enum class Semantics : u8 { Unstated, Relaxed, Acquire, Release, AcquireRelease };

/// What becomes of the value that a load or an atomic finds.
enum class Use : u8 {
  Data,
  /// It decides a branch.
  Test,
  /// It decides whether a loop goes on.
  Wait,
};

struct Access {
  Space space = Space::Generic;
  Strength strength = Strength::Plain;
  Semantics semantics = Semantics::Unstated;
  /// Of a fence too: it is ordered only with threads of its own block.
  bool blockScope = false;
  /// Known only of volatile loads, atomics and waits at mbarriers.
  Use use = Use::Data;
  /// Of a vector load, a bit for each component that nothing reads.
  u8 unusedParts = 0;
  /// The check of shared memory takes it to publish the thread's earlier accesses.
  bool releases = false;
  /// Each lane has one row of a matrix.
  bool matrixRows = false;
  /// A load in a loop that stores nothing, and so may be waiting for a flag.
  bool waits = false;
  /// It is to a texture or a surface. A GPU keeps those in tiles, so its sectors are not counted.
  bool inImage = false;
  /// What the address must be a multiple of, if that is not its bytes.
  u8 alignment = 0;
  /// For one lane, all components together.
  u32 bytes = 0;
  Mask lanes = kAllLanes;
  u64 offset = 0;
};

enum class Collective : u8 {
  Sync,
  ShuffleUp,
  ShuffleDown,
  ShuffleButterfly,
  ShuffleIndex,
  All,
  Any,
  Uniform,
  Ballot,
  MatchAny,
  MatchAll,
  Reduce,
  /// These two are for barriers only, which may also be Sync, All or Any.
  Count,
  Arrive,
};

struct Edge {
  u32 target = 0;
  /// Of the lanes that could run, those of the lowest rank do. See flow.h.
  u32 rank = 0;
  bool backward = false;
};

/// A parameter's place in its function's part of the stack, or among a kernel's arguments.
struct Slot {
  u64 offset = 0;
  u64 bytes = 0;
};

struct CallSite {
  /// An index into the program's functions. With none, the source holds the callee's address.
  std::optional<u32> callee;
  std::vector<Slot> arguments;
  std::vector<Slot> results;
};

/// A lane keeps this component of a load only if a predicate has this value.
struct Gate {
  u8 part = 0;
  bool keptIf = true;
};

constexpr u32 kNoStatement = ~u32{0};

struct MatrixProduct;

/// One PTX instruction, or one of the steps that it is decoded into.
struct Instruction {
  Action action = Action::Nothing;
  /// True of exactly one step of each PTX instruction.
  bool counted = false;
  /// Of that step: it also counts as FP64 arithmetic, or as a conversion between float and double.
  bool doubleArithmetic = false;
  bool doubleConversion = false;
  bool guardNegated = false;
  /// The operation needs the host's rounding mode set.
  bool hostRounded = false;
  /// Of a barrier: all threads must reach this very instruction.
  bool aligned = false;
  Collective collective = Collective::Sync;
  /// The user's line, as an index into the program's sites. With 0 it is the caller's.
  u32 site = 0;
  /// Where that is the caller's: the site of its own place in a header of the user's, if any.
  u32 siteInHeader = 0;
  /// Among its function's statements of PTX. Steps that the decoder puts between those have none.
  u32 statement = kNoStatement;
  /// Of its basic block.
  u32 rank = 0;
  std::optional<Operand> guard;
  Mode mode;
  Arithmetic arithmetic;
  std::vector<Operand> sources;
  std::vector<Operand> results;
  Access access;
  /// Of a load: see speculated_loads.h. Their predicates are its sources after the address.
  std::vector<Gate> gates;
  /// Of an atomic or a reduction.
  Scalar update = nullptr;
  /// A branch's targets, then the way on if it has a guard.
  std::vector<Edge> edges;
  std::shared_ptr<const CallSite> call;
  std::shared_ptr<const MatrixProduct> product;

  bool endsBasicBlock() const {
    return action == Action::Branch ||
           (!guard && (action == Action::Return || action == Action::Exit));
  }
};

}  // namespace kernelpad::sim
