#pragma once

#include "core/source/source_set.h"

namespace kernelpad {

/// What a kernel's words suggest of the launch that it was written for.
class KernelHabits {
 public:
  /// It views the set.
  KernelHabits(const SourceSet& set, KernelDefinition definition);

  /// In its body, or in a macro or a device function that the body names.
  bool uses(std::string_view word) const;
  /// Along how many axes it reads `index`, such as "threadIdx": 0 to 3.
  int axesOf(std::string_view index) const;
  /// False if the pointer is only ever written through.
  bool reads(const QByteArray& pointer) const;
  /// As in "row * width".
  bool multipliesBy(const QByteArray& name) const;
  /// False for a kernel that gives each block a row, and not each thread an element.
  bool numbersThreadsAcrossBlocks() const;
  /// The "rows" of "r < rows", where r is made from blockIdx along `axis`, such as "y"; else empty.
  QByteArray boundAlong(std::string_view axis) const;
  /// The 3 of "pixel * 3", or 1.
  int elementsPerIndex() const;
  /// The N of "if (i < N)", where it is a macro or a constant of the file's; else empty.
  QByteArray constantBound() const;
  /// The sizes of the first __shared__ array that has a cell for each thread, in the order x, y.
  QByteArrayList tileSizes() const;
  bool hasDynamicShared() const;
  /// The type and the extents of its first __shared__ array that has extents, or nothing.
  std::pair<QByteArray, QByteArrayList> sharedTile() const;
  /// As in "i < n".
  bool comparesWith(const QByteArray& name) const;
  /// Whether any number of blocks would do.
  bool stridesOverGrid() const;
  bool synchronisesGrid() const;
  bool usesClusters() const;
  /// Those of its __cluster_dims__, or none.
  QByteArrayList clusterDimensions() const;
  /// That of its first tensor copy, or 2.
  int tensorRank() const;

  struct Fetch {
    /// Such as "tex2D". Empty if there is none.
    QByteArray function;
    /// What it gives or takes, or empty.
    QByteArray type;
    int rank = 0;
    /// It names the handle.
    bool direct = false;
  };

  /// A call that names the handle, or else any. `kind` is "tex" or "surf".
  Fetch fetchThrough(const QByteArray& handle, std::string_view kind) const;

 private:
  bool isConstant(const Token& token) const;
  QByteArray typeOf(Tokens value) const;

  const SourceSet& set_;
  /// What stands before the body.
  Tokens head_;
  Tokens body_;
  /// The body, and then what it names.
  std::vector<Token> reached_;
};

}  // namespace kernelpad
