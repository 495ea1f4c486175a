#pragma once

#include <QSet>

#include <span>

#include "core/engine/sim/code/program.h"
#include "core/engine/sim/ptx/source_scopes.h"
#include "core/model/debugging.h"
#include "core/source/macro_listing.h"

namespace kernelpad::sim {

/// A line of one of a SourceMap's files. Code that is not the user's has line 0.
struct CodeLine {
  int file = 0;
  int line = 0;

  bool operator==(const CodeLine&) const = default;
};

/// What a module's statements of PTX are in the user's source.
class SourceMap {
 public:
  struct Statement {
    CodeLine at;
    /// A step may start here. None does where arguments are taken in, or at a jump that only
    /// follows its line in the PTX.
    bool stops = false;
    /// Those whose scope starts here, and which are therefore not set.
    std::vector<const ptx::ScopedVariable*> begun;
  };

  /// A __device__, __constant__ or __shared__ variable that no function's scope holds.
  struct Global {
    std::string name;
    const ptx::ScopedVariable* variable = nullptr;
    const ptx::Variable* declared = nullptr;
  };

  struct Code {
    QString name;
    /// Empty for a library's function.
    std::vector<Statement> statements;
    std::span<const ptx::ScopedVariable> variables;
    /// Those that it names.
    std::vector<const Global*> globals;
    CodeLine first;
    int lastLine = 0;
  };

  /// The program must outlive it. `name` is that of the file that was compiled. Throws SyntaxError.
  SourceMap(const Program& program, const QString& name);
  Q_DISABLE_COPY_MOVE(SourceMap)
  ~SourceMap() = default;

  const Code& codeOf(const Function& function) const { return code_[function.index]; }
  /// Null in a library, and for a step that the decoder has added.
  const Statement* statementOf(const Function& function, const Instruction& instruction) const {
    const std::vector<Statement>& all = code_[function.index].statements;
    return instruction.statement < all.size() ? &all[instruction.statement] : nullptr;
  }
  SourceLine named(CodeLine line) const { return {files_[line.file], line.line}; }
  /// The line itself, or the next of its function that has code. Absent outside all functions.
  std::optional<CodeLine> withCode(const SourceLine& line) const;

  const std::vector<Global>& globals() const { return globals_; }
  const ListedMacros& macros() const { return macros_; }
  const std::deque<ptx::DebugType>& types() const { return scopes_.types; }
  /// Whether the debug information has a shared variable of this name.
  bool knowsShared(const QString& name) const { return knownShared_.contains(name); }
  /// The map owns them.
  const ptx::DebugType* arrayOf(const ptx::DebugType* element, u64 count) const;
  const ptx::DebugType* pointerTo(const ptx::DebugType* target) const;

 private:
  void findGlobals();
  Code mapFunction(u32 index);
  CodeLine lineOf(int location);

  const Program* program_;
  ptx::SourceScopes scopes_;
  ListedMacros macros_;
  QStringList files_;
  QSet<QString> knownShared_;
  std::vector<Global> globals_;
  std::vector<Code> code_;
  /// By their elements and counts; a pointer has none.
  mutable std::map<std::pair<const ptx::DebugType*, std::optional<u64>>, ptx::DebugType> made_;
};

/// The name of the shared variable that a local one is the marker of, or empty.
std::string_view markedName(const ptx::ScopedVariable& variable);

}  // namespace kernelpad::sim
