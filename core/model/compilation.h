#pragma once

#include "core/base/files.h"
#include "core/model/device_info.h"
#include "core/model/diagnostic.h"
#include "core/model/header_text.h"
#include "core/model/program.h"
#include "core/model/target.h"
#include "core/model/term.h"

namespace kernelpad {

enum class CompileGoal {
  /// The kernels and every diagnostic.
  Code,
  /// Likewise but sooner: the //> lines are checked, and their machine code is made meanwhile.
  Diagnostics,
  /// Only the kernels: the //> lines instantiate them, but are not checked.
  Kernels,
  /// All that a run needs.
  Program
};

enum class CompilerChoice {
  /// NVRTC, and nvcc where that fails. Only a CompileClient goes on to nvcc.
  Auto,
  Nvrtc,
  Nvcc
};

/// "auto", "nvrtc" or "nvcc".
QString compilerKey(CompilerChoice compiler);
std::optional<CompilerChoice> compilerOfKey(const QString& key);

struct CompileRequest {
  /// The file's absolute path, or a bare name for text that has never been saved.
  QString name;
  /// Every line end is "\n".
  QString text;
  DeviceInfo device;
  /// Overrides the file's -arch and the device's own target, unless it is empty.
  QString target;
  QStringList includeFolders;
  /// Each as after -D.
  QStringList definitions;
  /// Each as after --set.
  QStringList assignments;
  CompileGoal goal = CompileGoal::Code;
  /// Which kernel to propose //> lines for: the one of this name, or else the one at this line.
  QString kernel;
  std::optional<int> line;
  /// Taken in place of the files on disk, so that an earlier run can be compiled as it was.
  QList<HeaderText> headers;
  /// Only PTX is wanted, unoptimised and with what the simulator's second pass needs.
  bool secondPass = false;
  CompilerChoice compiler = CompilerChoice::Auto;
  /// False where only the `launch` lines will run, so that nobody waits for nvcc.
  bool buildsCalls = true;
  /// With `secondPass`: nothing is inlined, and every variable stays in memory. NVRTC may keep this
  /// for all later compiles, so the worker must serve nothing else.
  bool forDebugger = false;

  KERNELPAD_FIELDS(name, text, device, target, includeFolders, definitions, assignments, goal,
                   kernel, line, headers, secondPass, compiler, buildsCalls, forDebugger)
};

struct KernelParameter {
  /// Empty where the source does not show it.
  QString name;
  QString type;

  KERNELPAD_FIELDS(name, type)
};

/// As ptxas reports them. Bytes of stack and spills are for one thread.
struct KernelResources {
  qint64 registers = 0;
  qint64 staticSharedBytes = 0;
  qint64 stackBytes = 0;
  qint64 spillStoreBytes = 0;
  qint64 spillLoadBytes = 0;
  qint64 barriers = 0;

  KERNELPAD_FIELDS(registers, staticSharedBytes, stackBytes, spillStoreBytes, spillLoadBytes,
                   barriers)
};

struct KernelInfo {
  /// With its namespaces and template arguments.
  QString name;
  /// Empty for a template that nothing instantiates, which has no code.
  QByteArray symbol;
  /// Absent for a kernel in a header.
  std::optional<int> line;
  QList<KernelParameter> parameters;
  /// Absent for a compute_ target, and with no code.
  std::optional<KernelResources> resources;
  /// From its __launch_bounds__.
  std::optional<qint64> mostThreads;

  KERNELPAD_FIELDS(name, symbol, line, parameters, resources, mostThreads)
};

/// What a `launch` line comes to.
struct LaunchInfo {
  QString variant;
  QByteArray symbol;
  int line = 0;
  qint64 blocks = 0;
  qint64 threadsPerBlock = 0;
  qint64 dynamicSharedBytes = 0;

  KERNELPAD_FIELDS(variant, symbol, line, blocks, threadsPerBlock, dynamicSharedBytes)
};

/// From one character up to another, counted as in a Diagnostic.
struct TextRange {
  int line = 1;
  int column = 1;
  int endLine = 1;
  int endColumn = 1;

  bool operator==(const TextRange&) const = default;
  KERNELPAD_FIELDS(line, column, endLine, endColumn)
};

/// A guess at how to run a kernel of a file that does not say.
struct Proposal {
  QString kernel;
  /// Each starts with "//>".
  QStringList lines;
  /// The line that they are best put before.
  int line = 1;

  KERNELPAD_FIELDS(kernel, lines, line)
};

struct Compilation {
  /// Set if the compiler could not be put to work at all.
  std::optional<Problem> problem;
  QString target;
  /// NVRTC's.
  int compilerVersion = 0;
  double milliseconds = 0;
  QList<Diagnostic> diagnostics;
  QList<KernelInfo> kernels;
  QByteArray ptx;
  QByteArray cubin;
  /// The file's host code, which was set aside.
  QList<TextRange> setAside;
  /// The headers as they were read, and the places where missing ones would be found.
  QList<FileStamp> dependencies;
  /// The file's own names, if diagnostics were the goal.
  QList<Term> terms;
  /// Which of the two the request's device loads, if either.
  std::optional<ImageKind> loadable;
  /// Empty if the lines cannot be worked out without their buffers.
  QList<LaunchInfo> launches;
  /// They are still being compiled: the same request will soon give them.
  bool launchesPending = false;
  /// If a program was wanted and the file compiled, one of these is set.
  std::optional<Program> program;
  std::optional<Proposal> proposal;
  std::optional<Problem> whyNotRunnable;
  /// Asking for a program would give a proposal.
  bool bare = false;
  /// The local headers of a program.
  QList<HeaderText> headers;
  /// 0 unless the code or the verdict is nvcc's.
  int nvccVersion = 0;
  /// NVRTC failed or found no kernel, where nvcc may do better.
  bool needsNvcc = false;
  /// What a CompileClient still has to build for `call` lines: BuildRequests as CBOR, for the file
  /// and then for each of its program's cases.
  QByteArrayList callBuilds;

  CompilerChoice compiler() const {
    return nvccVersion > 0 ? CompilerChoice::Nvcc : CompilerChoice::Nvrtc;
  }
  /// "NVRTC 13.0" or "nvcc 13.0".
  QString compilerText() const;
  QByteArray image() const { return loadable == ImageKind::Cubin ? cubin : ptx; }
  bool ok() const { return !problem && !hasErrors(diagnostics); }
  KERNELPAD_FIELDS(problem, target, compilerVersion, milliseconds, diagnostics, kernels, ptx, cubin,
                   setAside, dependencies, terms, loadable, launches, launchesPending, program,
                   proposal, whyNotRunnable, bare, headers, nvccVersion, needsNvcc, callBuilds)
};

Problem whyNoProgram(const Compilation& compilation);

/// A source file for nvcc, with a main() that does what the //> lines say.
struct ExportedProgram {
  Compilation compilation;
  /// Empty if there is none.
  QString text;

  Result<QString> textOrWhyNot() const;
  KERNELPAD_FIELDS(compilation, text)
};

}  // namespace kernelpad
