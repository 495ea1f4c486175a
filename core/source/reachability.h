#pragma once

#include "core/source/library_headers.h"
#include "core/source/source_set.h"

namespace kernelpad {

/// The declarations that device code needs: those marked as device code, and what they name, and
/// so on. It goes by names alone, so it may keep too much but not too little.
class Reachability {
 public:
  /// `roots` is further code whose names count as reached. With `everythingIsDevice`, functions
  /// and variables need no mark. The set and the roots must outlive this.
  Reachability(const SourceSet& set, const QByteArrayList& roots, bool everythingIsDevice);

  bool keeps(const Declaration& declaration) const { return kept_.contains(&declaration); }
  /// A header that is included within a declaration holds a piece of one, and is left whole.
  bool isFragment(size_t source) const { return fragments_.contains(source); }
  const UsedNames& used() const { return used_; }
  /// Of the functions that are marked as device code.
  const NameSet& deviceFunctions() const { return deviceFunctions_; }
  bool launchesFromDevice() const { return launchesFromDevice_; }
  /// As in "{.x = 1}".
  bool designatesMembers() const { return designatesMembers_; }
  bool hasUnmarkedFunction() const { return hasUnmarkedFunction_; }

 private:
  void index(const Source& source);
  void keep(const Declaration& declaration);
  void use(Tokens tokens, const NameSet& hidden = {});
  void spread();
  void enter(std::string_view space);
  bool isWanted(const Declaration& declaration) const;
  bool servesTheHost(const Declaration& function) const;
  bool writesHostTypes(const Declaration& declaration) const;

  const SourceSet& set_;
  bool everythingIsDevice_;
  std::unordered_multimap<std::string_view, const Declaration*> byName_;
  std::unordered_set<const Declaration*> kept_;
  std::unordered_set<size_t> fragments_;
  std::vector<std::string_view> pending_;
  /// The namespaces that device code is in or names, and by their namespaces the declarations
  /// whose names it uses, but cannot mean until then.
  NameSet entered_{""};
  std::unordered_multimap<std::string_view, const Declaration*> waiting_;
  UsedNames used_;
  NameSet deviceFunctions_;
  NameSet namespaces_{"std", "cuda", "cub", "nvcuda", "thrust", "cooperative_groups", "wmma"};
  bool launchesFromDevice_ = false;
  bool hasUnmarkedFunction_ = false;
  bool designatesMembers_ = false;
};

}  // namespace kernelpad
