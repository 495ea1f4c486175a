#pragma once

#include <QStringList>

#include <array>

namespace kernelpad {

/// A text, and what it takes to read it as the compiler does.
struct CodeFile {
  /// Its absolute path, or a bare name for text that has never been saved.
  QString name;
  QByteArray text;
  /// The user's, from the settings or a course.
  QStringList includeFolders;
  /// Such as "sm_90a". It decides which intrinsics there are.
  QString target;

  bool operator==(const CodeFile&) const = default;
};

/// clang's wrapper for CUDA includes these, which CUDA no longer has or its wheels lack. Empty ones
/// will do.
constexpr std::array<const char*, 2> kAbsentCudaHeaders{"texture_fetch_functions.h",
                                                        "curand_mtgp32_kernel.h"};

/// The flags with which clang reads the file's device code, with no CUDA toolkit. `cudaFolders` has
/// CUDA's headers, and last the absent ones.
QStringList clangFlagsFor(const CodeFile& file, const QStringList& cudaFolders);

}  // namespace kernelpad
