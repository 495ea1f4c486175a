#include "core/engine/sim/code/symbols.h"

#include <cxxabi.h>

#include <QFileInfo>

#include <algorithm>
#include <climits>
#include <memory>
#include <set>

#include "core/engine/sim/code/inspection.h"
#include "core/engine/sim/ptx/lexer.h"

namespace kernelpad::sim {
namespace {

constexpr u64 kReservedSharedBytes = 1024;
/// Leaves each shared variable 256 KiB.
constexpr int kFewestSharedSlotBits = 19;

/// The compiler may have put its working directory in front of the name that it was given.
bool namesSource(const std::string& file, const QString& sourceName) {
  const QString path = QString::fromStdString(file);
  return path == sourceName || path.endsWith('/' + sourceName);
}

/// Kernelpad's own headers are on no disk, and a fault in one of the toolkit's is its caller's.
bool isUsersFile(const QString& path) {
  return QFileInfo(path).isFile() &&
         !QFileInfo::exists(path.section("/include/", 0, 0) + "/include/cuda_runtime.h");
}

/// A submission and its headers are named as if they lay in a folder that is on no disk.
bool liesInImaginedFolderOf(const QString& sourceName, const QString& path) {
  const QString folder = QFileInfo(sourceName).path() + '/';
  return path.startsWith(folder) && !QFileInfo::exists(folder);
}

std::set<int> locationsOfAsyncWork(const ptx::Module& module) {
  std::set<int> locations;
  for (const ptx::Function& function : module.functions)
    for (const ptx::Statement& statement : function.statements)
      for (const char* start : {"mbarrier.", "cp.async.bulk.", "cp.reduce.", "wgmma.mma"})
        if (statement.opcode.starts_with(start)) locations.insert(statement.location);
  locations.erase(-1);
  return locations;
}

}  // namespace

QString plainName(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return QString::fromStdString(symbol);
  // The compiler appends "$0" or "_$_0" to the parts of a variable that it splits.
  std::string mangled = symbol.substr(0, std::min(symbol.find("_$"), symbol.find('$')));
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? QString::fromUtf8(text.get()).section("::", -1) : QString::fromStdString(symbol);
}

Symbols::Symbols(const ptx::Module& module, const QString& sourceName)
    : module_(&module),
      annotations_(ptx::readAnnotations(module)),
      variablesOf_(module.functions.size()) {
  if (secondPass()) sourceVariables_ = ptx::readSourceVariables(module);
  for (u32 index = 0; index < sourceVariables_.size(); ++index)
    variablesOf_[sourceVariables_[index].function].push_back(index + 1);
  shared_.push_back(
      {SharedVariable::Kind::Reserved, "cooperative_groups::scratch", 0, kReservedSharedBytes, 16});
  for (const ptx::Variable& variable : module.variables) {
    if (!variable.external || !variables_.contains(variable.name))
      variables_[variable.name] = &variable;
    addShared(variable, nullptr);
  }
  for (u32 index = 0; index < module.functions.size(); ++index) {
    const ptx::Function& function = module.functions[index];
    if (function.defined || !functions_.contains(function.name)) functions_[function.name] = index;
    for (const ptx::Scope& scope : function.scopes)
      for (const auto& [name, variable] : scope.variables) addShared(variable, &function);
  }
  placeShared();
  findSites(sourceName);
}

const ptx::Variable* Symbols::variable(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : found->second;
}

std::optional<u32> Symbols::function(std::string_view name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<u64> Symbols::address(std::string_view name) const {
  if (const auto index = function(name)) return layout::kFunctionBase + *index;
  const auto found = addresses_.find(variable(name));
  return found == addresses_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int> Symbols::lineOf(u32 site) const {
  return places_[site].line == 0 ? std::nullopt : std::optional(places_[site].line);
}

std::optional<PlaceInHeader> Symbols::headerOf(u32 site) const {
  const Place& place = places_[site];
  if (place.headerLine == 0) return std::nullopt;
  return PlaceInHeader{QString::fromStdString(module_->files.at(place.header)), place.headerLine};
}

Fault Symbols::placed(Fault fault, u32 site) const {
  fault.line = lineOf(site);
  fault.inHeader = headerOf(site);
  return fault;
}

ptx::Annotations::Resources Symbols::resourcesOf(const ptx::Function& function) const {
  const auto found = annotations_.resources.find(function.name);
  return found != annotations_.resources.end() ? found->second : ptx::Annotations::Resources();
}

u32 Symbols::variableNamed(const std::string& name, u64 line, u32 function) const {
  u32 nearest = kUnnamedVariable;
  u64 nearestLine = 0;
  for (const u32 number : variablesOf(function)) {
    const ptx::SourceVariable& variable = sourceVariables_[number - 1];
    if (variable.name == name && variable.line <= line && variable.line >= nearestLine)
      std::tie(nearest, nearestLine) = std::pair(number, variable.line);
  }
  return nearest;
}

void Symbols::addShared(const ptx::Variable& variable, const ptx::Function* owner) {
  if (variable.space != Space::Shared) return;
  sharedIndices_[&variable] = static_cast<u32>(shared_.size());
  shared_.push_back(
      {variable.external ? SharedVariable::Kind::Dynamic : SharedVariable::Kind::Static,
       plainName(variable.name), 0, variable.bytes, variable.alignment, owner, variable.order});
}

void Symbols::placeShared() {
  // Slot 0 stays empty, for null pointers, and all dynamic arrays have slot 1.
  sharedSlotBits_ = 31 - static_cast<int>(std::bit_width(shared_.size() + 1));
  if (sharedSlotBits_ < kFewestSharedSlotBits)
    throw ptx::SyntaxError("it has too many shared variables");
  u64 nextSlot = 2;
  for (SharedVariable& variable : shared_) {
    const u64 slot = variable.kind == SharedVariable::Kind::Dynamic ? 1 : nextSlot++;
    variable.address = (2 * slot + 1) << (sharedSlotBits_ - 1);
  }
}

void Symbols::findSites(const QString& sourceName) {
  std::map<u64, bool> isSource;
  std::map<u64, bool> isHeader;
  for (const auto& [number, file] : module_->files) {
    isSource[number] = namesSource(file, sourceName);
    const QString path = QString::fromStdString(file);
    isHeader[number] =
        !isSource[number] && (isUsersFile(path) || liesInImaginedFolderOf(sourceName, path));
  }
  std::vector<Place> places;
  bool inOwnFunction = false;
  for (const ptx::Location& location : module_->locations) {
    inSource_.push_back(isSource[location.file]);
    if (location.startsFunction) inOwnFunction = inSource_.back();
    // With -G, inlined code does not say where it was called, but follows that line.
    const bool follows = module_->debug && inOwnFunction && !location.startsFunction;
    const int line = location.line <= INT_MAX ? static_cast<int>(location.line) : 0;
    Place place;
    if (isSource[location.file] && line > 0)
      place.line = line;
    else if (location.caller >= 0 && !isSource[location.file])
      place = places[location.caller];
    else if (location.caller >= 0 || follows)
      place = places.back();
    if (isHeader[location.file] && line > 0) place = {place.line, line, location.file};
    places.push_back(place);
  }
  for (const int index : locationsOfAsyncWork(*module_)) {
    int caller = index;
    while (caller >= 0 && (!inSource_[caller] || places[caller].line == places[index].line))
      caller = module_->locations[caller].caller;
    if (caller >= 0) places[index].callerLine = places[caller].line;
  }
  places_ = places;
  places_.emplace_back();
  std::ranges::sort(places_);
  places_.erase(std::ranges::unique(places_).begin(), places_.end());
  for (const Place& place : places)
    sites_.push_back(static_cast<u32>(std::ranges::lower_bound(places_, place) - places_.begin()));
}

}  // namespace kernelpad::sim
