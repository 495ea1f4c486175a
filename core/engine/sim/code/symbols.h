#pragma once

#include <QString>

#include "core/engine/sim/ptx/annotations.h"
#include "core/engine/sim/ptx/debug_info.h"
#include "core/model/fault.h"

namespace kernelpad::sim {

struct SharedVariable {
  enum class Kind : u8 { Static, Dynamic, Reserved };

  Kind kind = Kind::Static;
  QString name;
  /// In the lower half of the 32-bit shared space, where variables lie as far apart as they can. A
  /// kernel's own copy adds its offset in the block's memory, and so is aligned as on a GPU.
  u64 address = 0;
  u64 bytes = 0;
  u64 alignment = 1;
  /// The function that declares it, if one does.
  const ptx::Function* owner = nullptr;
  /// Of its declaration.
  size_t order = 0;
};

/// A variable's name as it stands in the source, without its scope.
QString plainName(const std::string& symbol);

/// What the names and locations in a module stand for. The module must outlive it.
class Symbols {
 public:
  /// The part of shared memory that cooperative groups use for tiles of several warps.
  static constexpr u32 kReservedShared = 0;

  Symbols(const ptx::Module& module, const QString& sourceName);

  const ptx::Variable* variable(std::string_view name) const;
  /// An index into the module's functions: of the definition, if there is one.
  std::optional<u32> function(std::string_view name) const;
  bool isDefined(u32 function) const { return module_->functions[function].defined; }

  void place(const ptx::Variable& variable, u64 address) { addresses_[&variable] = address; }
  /// Of a function, or of a global or constant variable that has been placed.
  std::optional<u64> address(std::string_view name) const;

  u32 sharedIndex(const ptx::Variable& variable) const { return sharedIndices_.at(&variable); }
  const SharedVariable& shared(u32 index) const { return shared_[index]; }
  /// Shared addresses that agree above this many bits belong to one variable.
  int sharedSlotBits() const { return sharedSlotBits_; }

  /// Sites number the user's lines that have code, from 1 and in order. A line has one more for
  /// each line of the user's headers that is inlined there, and a header's own kernel has no line.
  u32 siteOf(int location) const { return location < 0 ? 0 : sites_[location]; }
  size_t siteCount() const { return places_.size(); }
  std::optional<int> lineOf(u32 site) const;
  std::optional<PlaceInHeader> headerOf(u32 site) const;
  /// The line that calls the user's function in which the site stands, or 0. Only mbarriers, bulk
  /// copies and wgmma have one, as kernels wrap these in small functions that serve many lines.
  int callerOf(u32 site) const { return places_[site].callerLine; }
  /// Gives the fault the site's line and header.
  Fault placed(Fault fault, u32 site) const;
  /// Whether the code stands in the user's file itself, and not in a header.
  bool isInSource(int location) const { return location >= 0 && inSource_[location]; }

  const ptx::Annotations& annotations() const { return annotations_; }
  bool secondPass() const { return annotations_.secondPass; }
  bool fusesProducts() const { return !module_->debug && !annotations_.unfused; }
  /// All zero if ptxas said nothing of the function.
  ptx::Annotations::Resources resourcesOf(const ptx::Function& function) const;

  /// Only the second pass has any. The others give their numbers, as inspection.h has them.
  const std::vector<ptx::SourceVariable>& sourceVariables() const { return sourceVariables_; }
  const std::vector<u32>& variablesOf(u32 function) const { return variablesOf_[function]; }
  /// The last of that name that is declared up to the line.
  u32 variableNamed(const std::string& name, u64 line, u32 function) const;

 private:
  struct Place {
    int line = 0;
    /// The line in a header and that file's number, or zeros.
    int headerLine = 0;
    u64 header = 0;
    /// See callerOf.
    int callerLine = 0;

    auto operator<=>(const Place&) const = default;
  };

  void addShared(const ptx::Variable& variable, const ptx::Function* owner);
  void placeShared();
  void findSites(const QString& sourceName);

  const ptx::Module* module_;
  ptx::Annotations annotations_;
  std::vector<ptx::SourceVariable> sourceVariables_;
  std::vector<std::vector<u32>> variablesOf_;
  std::map<std::string_view, const ptx::Variable*> variables_;
  std::map<std::string_view, u32> functions_;
  std::map<const ptx::Variable*, u64> addresses_;
  std::map<const ptx::Variable*, u32> sharedIndices_;
  std::vector<SharedVariable> shared_;
  int sharedSlotBits_ = 0;
  std::vector<u32> sites_;
  std::vector<bool> inSource_;
  /// By site.
  std::vector<Place> places_;
};

}  // namespace kernelpad::sim
