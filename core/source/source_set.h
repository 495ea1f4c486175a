#pragma once

#include <QFileInfo>
#include <QHash>
#include <QSet>

#include <deque>

#include "core/base/files.h"
#include "core/model/header_text.h"
#include "core/source/declarations.h"
#include "core/source/kernel_scanner.h"

namespace kernelpad {

struct Include {
  enum class Kind {
    /// The user's own, which is one of the set's sources.
    Local,
    /// One of CUDA's or a library's that NVRTC can compile.
    Device,
    /// The standard library's, the system's, or one of CUDA's for host code.
    Host,
    Missing,
    Unreadable,
    /// Only the compiler can follow it, as when a macro names it.
    Opaque
  };

  Kind kind = Kind::Opaque;
  /// The whole # line.
  SourceSpan span;
  /// Without its quotes. For one that is unreadable, the reason.
  QString name;
  /// The index of a local one.
  size_t source = 0;
  /// It stands within an #if.
  bool conditional = false;
};

struct Source {
  SourceFile file;
  /// From codeTokens().
  std::vector<Token> code;
  /// Those outside `#if 0`.
  std::vector<std::vector<Token>> hashLines;
  QList<Include> includes;
  Outline outline;
  QList<ScannedKernel> kernels;

  /// The declaration that holds the byte at `offset`, or null.
  const Declaration* declarationAt(qsizetype offset) const;
};

/// Both are null for a kernel that a macro writes.
struct KernelDefinition {
  const Source* source = nullptr;
  const ScannedKernel* kernel = nullptr;

  /// That of its name.
  int line() const { return source->file.lineAt(kernel->nameSpan.offset); }
  int firstLine() const;
};

struct IncludeFolders {
  /// Absolute.
  QStringList user;
  QStringList cuda;
};

/// A file and the local headers that it reaches, as they are on disk now.
class SourceSet {
 public:
  /// Those of `kept` are taken in place of what is on disk.
  SourceSet(const SourceFile& file, IncludeFolders folders, const QList<HeaderText>& kept = {});
  Q_DISABLE_COPY_MOVE(SourceSet)
  ~SourceSet() = default;

  /// The file itself is the first.
  const std::deque<Source>& sources() const { return sources_; }
  const MacroTable& macros() const { return macros_; }
  const IncludeFolders& folders() const { return folders_; }
  /// Those of the user's folders that a library's headers were found in.
  const QStringList& libraryFolders() const { return libraryFolders_; }
  /// Whether an #include <...> was found in the file's own folder, where only -I. has nvcc look.
  bool needsOwnFolderAsInclude() const { return needsOwnFolderAsInclude_; }
  /// The headers that were read, and the places where missing ones would be found.
  const QList<FileStamp>& dependencies() const { return dependencies_; }
  QList<HeaderText> headerTexts() const;
  /// The names of the headers of this kind, each once.
  QStringList included(Include::Kind kind) const;

 private:
  void read(size_t index);
  Include resolve(const std::vector<Token>& line, const QString& folder);
  void load(const QFileInfo& header, const QString& folder, Include& include);

  IncludeFolders folders_;
  QStringList libraryFolders_;
  bool needsOwnFolderAsInclude_ = false;
  /// By clean, absolute path.
  QHash<QString, QString> kept_;
  std::deque<Source> sources_;
  QHash<QString, size_t> indexOfPath_;
  QList<FileStamp> dependencies_;
  QSet<QString> absentPaths_;
  MacroTable macros_;
};

}  // namespace kernelpad
