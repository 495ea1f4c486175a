#include "core/engine/debugger/source_map.h"

#include <QDir>

#include "core/source/debug_markers.h"

namespace kernelpad::sim {
namespace {

bool isPlainJump(const ptx::Statement& statement) {
  return statement.opcode.starts_with("bra") && !statement.guard;
}

/// Whether a loop within the scope comes back to its very start, where nothing may be forgotten.
bool loopsToItsStart(const ptx::Function& function, ptx::StatementRange scope) {
  const auto& labels = function.scopes.front().labels;
  for (size_t index = scope.first; index < scope.end; ++index) {
    const ptx::Statement& statement = function.statements[index];
    if (!statement.opcode.starts_with("bra") || statement.operands.empty()) continue;
    const auto target = labels.find(statement.operands[0].name);
    if (target != labels.end() && target->second == scope.first) return true;
  }
  return false;
}

/// A scope that a macro opens may be said to start after its variables have been set. This widens
/// it to all that loads or stores the variable, and gives whether its start can be trusted.
bool mendScope(const ptx::Function& function, ptx::ScopedVariable& variable) {
  const auto isWithin = [&](u64 offset) { return offset - variable.offset < variable.type->bytes; };
  const ptx::StatementRange given = variable.scope;
  bool namedEarlier = false;
  for (size_t index = 0; index < function.statements.size(); ++index) {
    const std::vector<ptx::Term>& terms = function.statements[index].operands;
    const bool accesses = std::ranges::any_of(terms, [&](const ptx::Term& term) {
      return term.kind == ptx::Term::Kind::Address && term.name == "%SP" && isWithin(term.value);
    });
    const bool takesAddress =
        terms.size() == 3 && terms[1].name == "%SP" && isWithin(terms[2].value);
    namedEarlier = namedEarlier || (index < given.first && (accesses || takesAddress));
    if (accesses)
      variable.scope = {std::min(variable.scope.first, index),
                        std::max(variable.scope.end, index + 1)};
  }
  return !namedEarlier;
}

/// Where several returns meet, the code keeps the line of the last, which not all lanes have run.
void passOverSharedReturn(const ptx::Function& function,
                          std::vector<SourceMap::Statement>& statements) {
  std::set<size_t> blocks;
  for (const auto& [label, statement] : function.scopes.front().labels)
    if (label.find("BB") != std::string::npos && statement > 0) blocks.insert(statement);
  const std::vector<ptx::Statement>& code = function.statements;
  for (const size_t first : blocks) {
    size_t end = first;
    while (end < code.size() && code[end].location == code[first - 1].location &&
           (code[end].opcode.starts_with("ld.") || code[end].opcode.starts_with("st.param") ||
            code[end].opcode.starts_with("mov.") || code[end].opcode.starts_with("cvt.") ||
            code[end].opcode.starts_with("and.")))
      ++end;
    if (end == code.size() || code[end].opcode != "ret" ||
        code[end].location != code[first - 1].location)
      continue;
    for (size_t index = first; index <= end; ++index) statements[index].stops = false;
  }
}

/// A marker may share its line with the user's code, so only what sets it is no step.
void passOverMarkers(const ptx::Function& function, std::span<const ptx::ScopedVariable> variables,
                     std::vector<SourceMap::Statement>& statements) {
  std::set<u64> offsets;
  for (const ptx::ScopedVariable& variable : variables) {
    const bool marks =
        !markedName(variable).empty() || variable.name.starts_with(kTemplateMarkerPrefix);
    if (marks && !variable.symbol.empty()) offsets.insert(variable.offset);
  }
  bool setsMarker = false;
  for (size_t index = function.statements.size(); index-- > 0;) {
    const ptx::Statement& statement = function.statements[index];
    const bool stores = statement.opcode.starts_with("st.") && !statement.operands.empty() &&
                        statement.operands[0].name == "%SP" &&
                        offsets.contains(statement.operands[0].value);
    const bool leadsToIt =
        setsMarker && statement.location == function.statements[index + 1].location &&
        (statement.opcode.starts_with("mov.") || statement.opcode.starts_with("cvt"));
    setsMarker = stores || leadsToIt;
    if (setsMarker) statements[index].stops = false;
  }
}

QByteArray macroListingOf(const ptx::Module& module) {
  QByteArray text;
  for (const ptx::Variable& variable : module.variables) {
    if (variable.name.find(kMacroListingName) == std::string::npos) continue;
    for (const ptx::Term& byte : variable.initialiser)
      if (byte.value != 0) text += static_cast<char>(byte.value);
  }
  return text;
}

}  // namespace

std::string_view markedName(const ptx::ScopedVariable& variable) {
  const std::string_view name = variable.name;
  if (!name.starts_with(kSharedMarkerPrefix) ||
      variable.type->kind != ptx::DebugType::Kind::Pointer)
    return {};
  return name.substr(name.find('_', kSharedMarkerPrefix.size()) + 1);
}

SourceMap::SourceMap(const Program& program, const QString& name)
    : program_(&program),
      scopes_(ptx::readSourceScopes(program.syntax())),
      macros_(readMacroListing(macroListingOf(program.syntax()))),
      files_{name} {
  for (const auto& [index, function] : scopes_.functions) {
    for (const ptx::ScopedVariable& variable : function.variables)
      knownShared_.insert(QString::fromStdString(std::string(markedName(variable))));
  }
  findGlobals();
  for (u32 index = 0; index < program.syntax().functions.size(); ++index)
    code_.push_back(mapFunction(index));
}

void SourceMap::findGlobals() {
  // A shared variable that only one function uses is declared in that function's PTX.
  std::map<std::string_view, const ptx::Variable*> declared;
  for (const ptx::Variable& variable : program_->syntax().variables)
    declared[variable.name] = &variable;
  for (const ptx::Function& function : program_->syntax().functions)
    for (const ptx::Scope& scope : function.scopes)
      for (const auto& [name, variable] : scope.variables)
        if (variable.space == Space::Shared) declared[name] = &variable;
  const QSet<QString> marked = knownShared_;
  for (const ptx::ScopedVariable& variable : scopes_.globals) {
    const auto found = declared.find(variable.symbol);
    if (found == declared.end()) continue;
    const QString name = plainName(variable.symbol);
    const bool shared = found->second->space == Space::Shared;
    // Its marker knows its scope, and the type that it has there.
    if (shared && marked.contains(name) &&
        (found->second->external || variable.symbol.starts_with("_ZZ")))
      continue;
    if (shared) knownShared_.insert(name);
    globals_.push_back({name.toStdString(), &variable, found->second});
  }
}

CodeLine SourceMap::lineOf(int location) {
  const Symbols& symbols = program_->symbols();
  const u32 site = symbols.siteOf(location);
  const std::optional<PlaceInHeader> header = symbols.headerOf(site);
  if (!header) return {0, symbols.lineOf(site).value_or(0)};
  const QString file = QDir::cleanPath(header->file);
  if (!files_.contains(file)) files_.append(file);
  return {static_cast<int>(files_.indexOf(file)), header->line};
}

SourceMap::Code SourceMap::mapFunction(u32 index) {
  const ptx::Module& module = program_->syntax();
  const ptx::Function& function = module.functions[index];
  Code code{plainName(function.name).section('(', 0, 0)};
  std::span<ptx::ScopedVariable> variables;
  if (const auto known = scopes_.functions.find(index); known != scopes_.functions.end()) {
    code.name = QString::fromStdString(known->second.name);
    code.variables = variables = known->second.variables;
  }
  std::set<std::string_view> names;
  int previous = -1;
  for (const ptx::Statement& statement : function.statements) {
    const bool follows = std::exchange(previous, statement.location) == statement.location;
    const CodeLine at = follows && !code.statements.empty() ? code.statements.back().at
                                                            : lineOf(statement.location);
    code.statements.push_back({at, at.line > 0 &&
                                       !module.locations[statement.location].isPrologue &&
                                       !(follows && isPlainJump(statement))});
    if (code.first.line == 0) code.first = at;
    if (at.file == code.first.file) code.lastLine = std::max(code.lastLine, at.line);
    for (const ptx::Term& term : statement.operands) names.insert(term.name);
  }
  if (code.first.line == 0) return {code.name};
  passOverMarkers(function, code.variables, code.statements);
  passOverSharedReturn(function, code.statements);
  for (ptx::ScopedVariable& variable : variables) {
    if (variable.isParameter || !variable.symbol.starts_with("__local_depot") ||
        variable.scope.first >= variable.scope.end)
      continue;
    if (mendScope(function, variable) && !loopsToItsStart(function, variable.scope))
      code.statements[variable.scope.first].begun.push_back(&variable);
  }
  for (const Global& global : globals_)
    if (names.contains(global.variable->symbol)) code.globals.push_back(&global);
  return code;
}

std::optional<CodeLine> SourceMap::withCode(const SourceLine& line) const {
  auto file = static_cast<int>(files_.indexOf(line.file));
  if (file < 0) file = static_cast<int>(files_.indexOf(QDir::cleanPath(line.file)));
  std::optional<CodeLine> nearest;
  for (const Code& code : code_) {
    const bool around = code.first.file == file && code.first.line <= line.line;
    for (const Statement& statement : code.statements) {
      const CodeLine at = statement.at;
      if (statement.stops && at.file == file &&
          (around ? at.line >= line.line : at.line == line.line) &&
          (!nearest || at.line < nearest->line))
        nearest = at;
    }
  }
  return nearest;
}

const ptx::DebugType* SourceMap::arrayOf(const ptx::DebugType* element, u64 count) const {
  return &(made_[{element, count}] = {
               ptx::DebugType::Kind::Array, {}, count * element->bytes, element, count});
}

const ptx::DebugType* SourceMap::pointerTo(const ptx::DebugType* target) const {
  return &(made_[{target, std::nullopt}] = {ptx::DebugType::Kind::Pointer, {}, 8, target});
}

}  // namespace kernelpad::sim
