#pragma once

#include "core/source/conditional_headings.h"
#include "core/source/device_code.h"
#include "core/source/experiment.h"
#include "core/source/kernel_scanner.h"

namespace kernelpad {

/// The forms in which the user's text reaches the compiler.
///
/// Device code cannot launch a kernel, so it cannot have C++ pick an overload, deduce template
/// arguments or supply default ones. Where a `launch` line needs that, the kernel gets a selector:
/// a __device__ function with the same parameters, put straight after it, whose return type names
/// it.
class SourceRewrite {
 public:
  SourceRewrite(const QString& name, const DeviceCode& code, const Experiment& experiment);

  const SourceFile& file() const { return own_.file; }

  /// The file with every line and column in place.
  QByteArray whole(bool selects) const;

  /// The file without comments, layout or kernel bodies: the same while only those are edited.
  QByteArray skeleton() const;

  /// Those of the code's headers that get selectors.
  QMap<QByteArray, QByteArray> headersWithSelectors() const;

  /// The launch's arguments, with a buffer made into a PyTorch accessor where the kernel takes one.
  Fragment argumentsOf(const LaunchLine& launch, const Experiment& experiment) const;

  /// The launch's kernel with its selector's name put in, if it has one.
  std::optional<QByteArray> selectorFor(const LaunchLine& launch) const;

 private:
  struct ScannedFile {
    ScannedFile(const QString& name, const QByteArray& text)
        : file(name, text), kernels(scanKernels(file)), headings(file) {}
    Q_DISABLE_COPY_MOVE(ScannedFile)

    SourceFile file;
    QList<ScannedKernel> kernels;
    /// Refers to `file`.
    ConditionalHeadings headings;
  };

  void addDeclarations(const ScannedFile& scanned, const QByteArrayList& launched);
  /// With a name for every parameter, and the defaults that its prototypes give.
  std::optional<ScannedKernel> completed(ScannedKernel kernel) const;
  bool takesSelector(const QByteArray& name) const;
  QByteArray selectorAfter(const ScannedKernel& written) const;
  QByteArray withSelectors(const ScannedFile& scanned) const;

  ScannedFile own_;
  /// Those that may define a kernel that is launched, by the names that include them.
  std::map<QByteArray, ScannedFile> headers_;
  /// The file's and theirs. A launched one is there again for each other template line that an
  /// #if may give it.
  QList<ScannedKernel> allKernels_;
  QList<ScannedKernel> prototypes_;
  /// The file and all its headers, which may define macros.
  QByteArrayList texts_;
  bool makesAccessors_;
  /// The names of the kernels that get selectors.
  QByteArrayList selected_;
};

}  // namespace kernelpad
