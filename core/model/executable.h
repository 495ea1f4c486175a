#pragma once

#include "core/model/compilation.h"

/// A whole program, with its main(), from its files to what nvcc made of them.
namespace kernelpad {

struct SourceText {
  /// As in a CompileRequest.
  QString name;
  QString text;

  KERNELPAD_FIELDS(name, text)
};

/// What makes a file into the code of its `call` lines, in place of a program with its own main().
struct CallGlue {
  /// The descriptor on which the program for the simulator takes its calls.
  static constexpr int kSocket = 102;

  /// Follows the file's text.
  QByteArray code;
  /// The same for two requests whose builds can stand for each other.
  QByteArray key;

  KERNELPAD_FIELDS(code, key)
};

struct BuildRequest {
  /// The first names the program, and its `options` lines hold for all.
  QList<SourceText> files;
  DeviceInfo device;
  /// These four are as in a CompileRequest for the first file.
  QString target;
  QStringList includeFolders;
  QStringList definitions;
  QList<HeaderText> headers;
  /// It will run on another machine, whose C++ library may be older.
  bool forAnotherMachine = false;
  /// With it, what is built for a GPU is a shared library.
  std::optional<CallGlue> calls;
  /// Its device code is compiled as for a CompileRequest that has this.
  bool forDebugger = false;

  KERNELPAD_FIELDS(files, device, target, includeFolders, definitions, headers, forAnotherMachine,
                   calls, forDebugger)
};

struct CodePlace {
  /// The absolute path of one of the program's files or headers.
  QString file;
  int line = 0;

  bool operator==(const CodePlace&) const = default;
  KERNELPAD_FIELDS(file, line)
};

/// A change to one line of one file.
struct FileEdit {
  QString file;
  /// What it replaces, so that it is never made in a text that has changed.
  QString old;
  Replacement replacement;

  bool operator==(const FileEdit&) const = default;
  KERNELPAD_FIELDS(file, old, replacement)
};

/// A name that the source gives a number, such as N in "const int N = 1 << 20".
struct SizeConstant {
  /// Only a number in the source can be edited.
  enum class Origin { Source, Argument, Input };

  QString name;
  /// 0 if it is not known.
  qint64 value = 0;
  /// It lacks only the new text.
  FileEdit edit;
  /// What is written is the logarithm of `value`, as LOG is in "1 << LOG".
  bool exponent = false;
  Origin origin = Origin::Source;
  /// Its index in argv, or 0 if that is not known.
  int argument = 0;

  bool operator==(const SizeConstant&) const = default;
  KERNELPAD_FIELDS(name, value, edit, exponent, origin, argument)
};

/// What the source shows of a launch, or of a call that allocates, copies or fills memory.
struct HostCallSite {
  static constexpr qint64 kMostRounds = qint64{1} << 30;

  CodePlace place;
  int lastLine = 0;
  /// The runtime's function, "launch", "call" for one of the program's own functions, or "library"
  /// for a statement that uses Thrust or CUB.
  QString function;
  /// The variable that each argument is, or else its text.
  QStringList arguments;
  /// The type that its pointers point to, if that is known to be more than a byte; else empty.
  QString elementType;
  /// 0 if it is unknown.
  qint64 elementBytes = 0;
  /// Its size as written, if no sizeof goes into that; else empty.
  QString sizeWithoutSizeof;
  /// Elsewhere the file multiplies that same size by a sizeof.
  bool sizeIsCount = false;
  /// How often the loops around it are sure to run it.
  qint64 rounds = 1;
  /// No condition in its function stands in the way, so the rounds of its callers count too.
  bool unconditional = true;
  /// Those that its size depends on, and those that `rounds` does, the largest first.
  QList<SizeConstant> sizes;
  QList<SizeConstant> roundCounts;

  KERNELPAD_FIELDS(place, lastLine, function, arguments, elementType, elementBytes,
                   sizeWithoutSizeof, sizeIsCount, rounds, unconditional, sizes, roundCounts)
};

/// Which of the user's lines the host's machine code comes from.
struct LineTable {
  QStringList files;
  /// Each row holds from its address up to the next. Its line is 0 in code that is not the user's.
  QList<qint64> addresses;
  QList<int> fileIndices;
  QList<int> lines;

  std::optional<CodePlace> placeOf(quint64 address) const;
  KERNELPAD_FIELDS(files, addresses, fileIndices, lines)
};

/// The device code of one .cu file.
struct DeviceModule {
  QString file;
  QByteArray ptx;

  KERNELPAD_FIELDS(file, ptx)
};

struct Executable {
  QString path;
  /// In the order in which they register.
  QList<DeviceModule> modules;
  int capability = 0;
  LineTable lines;
  QList<HostCallSite> sites;
  QStringList allowedRaces;

  KERNELPAD_FIELDS(path, modules, capability, lines, sites, allowedRaces)
};

struct ProgramBuild {
  /// Its diagnostics, kernels, target and problem, and the text of the local headers.
  Compilation compilation;
  std::optional<Executable> executable;
  /// Each file compiled, so any errors are the linker's, and other files might mend them.
  bool compiled = false;
  /// Nothing had changed since an earlier build.
  bool reused = false;

  KERNELPAD_FIELDS(compilation, executable, compiled, reused)
};

}  // namespace kernelpad
