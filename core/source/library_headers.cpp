#include "core/source/library_headers.h"

#include <QDateTime>
#include <QDir>
#include <QDirIterator>
#include <QRegularExpression>

#include <set>

#include "core/base/csv.h"

namespace kernelpad {
namespace {

/// The header of each name in namespace std. It is empty where the global name serves.
const QHash<QString, QString>& standardNames() {
  static const QHash<QString, QString> headers = [] {
    QHash<QString, QString> found;
    for (const auto& row : csv::resourceTable("source/standard_names.csv")) {
      for (const QString& name : row["names"].split(' ')) found.insert(name, row["header"]);
    }
    return found;
  }();
  return headers;
}

QString textOf(std::string_view name) { return bytesOf(name); }

class StandIns {
 public:
  explicit StandIns(const QStringList& cudaFolders) : cudaFolders_(cudaFolders) {}

  bool include(const QString& header) {
    const bool found = std::ranges::any_of(cudaFolders_, [&](const QString& folder) {
      return QFileInfo(QDir(folder), header).isFile();
    });
    if (found) includes_.insert("#include <" + header + ">\n");
    return found;
  }

  void borrow(const char* space, const QString& name) {
    static const QRegularExpression shorthand("_[tv]$");
    const auto& known = standardNames();
    const auto header =
        known.contains(name) ? known.find(name) : known.find(QString(name).remove(shorthand));
    if (header == known.end()) return;
    const bool own = *header == "kernelpad";
    if (!own && !header->isEmpty() && !include(*header)) return;
    // libcu++ has put these into std, for structured bindings.
    if (QByteArray(space) == "std" && (name == "tuple_size" || name == "tuple_element")) return;
    const QString home = own ? "::__kp_std" : QString(header->isEmpty() ? "" : "::cuda::std");
    aliases_.insert(QString("namespace %1 { using %2::%3; }\n").arg(space, home, name));
  }

  /// BlockRadixSortStrategy is in block/block_radix_sort.cuh.
  void includeCubHeaderOf(const QString& name) {
    static const QRegularExpression collective("^(Block|Warp|Thread)[A-Z]");
    static const QRegularExpression wordStart("(?<=[a-z])(?=[A-Z])");
    if (!collective.match(name).hasMatch()) return;
    QStringList words = name.split(wordStart);
    while (words.size() > 1 &&
           !include(QString("cub/%1/%2.cuh").arg(words[0], words.join('_')).toLower()))
      words.removeLast();
  }

  /// The functions that nvcc gives device code with no header, such as for dependent launches.
  void includeDeviceRuntimeFor(const QString& name) {
    static const QRegularExpression pattern(
        "^cuda(?:GridDependencySynchronize|TriggerProgrammaticLaunchCompletion|GetError(?:Name|"
        "String)|(?:Get|PeekAt)LastError)$");
    // Without the macro, it warns of the internal header that it includes.
    if (name.contains(pattern) && include("cuda_device_runtime_api.h"))
      includes_.insert("#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__\n");
  }

  /// The rarer names of <stdint.h>, which the prelude leaves out.
  void includeIntegersFor(const QString& name) {
    static const QRegularExpression integer(
        "^(?:u?int_(?:fast|least)\\d+_t|U?INT(?:8|16|MAX)_C|INT32_C|"
        "(?:U?INT(?:PTR|MAX|_FAST\\d+|_LEAST\\d+)|PTRDIFF)_M(?:AX|IN))$");
    if (name.contains(integer)) include("cuda/std/cstdint");
  }

  void define(const char* declaration) { aliases_.insert(declaration); }

  QByteArray text() const {
    QString all;
    for (const QString& line : includes_) all += line;
    for (const QString& line : aliases_) all += line;
    return all.toUtf8();
  }

 private:
  const QStringList& cudaFolders_;
  // In order, so that the same code gives the same text, and its precompiled headers stay.
  std::set<QString> includes_;
  std::set<QString> aliases_;
};

/// The headers that have these cannot serve, because they are full of host functions.
void defineNamesOfHostHeaders(const UsedNames& used, StandIns& standIns) {
  static constexpr std::pair<const char*, const char*> kNames[] = {
      {"CUtexObject", "typedef unsigned long long CUtexObject;\n"},
      {"CUsurfObject", "typedef unsigned long long CUsurfObject;\n"},
      {"CUdeviceptr", "typedef unsigned long long CUdeviceptr;\n"},
      {"cudaGraphSetConditional",
       "extern \"C\" __device__ void cudaGraphSetConditional(unsigned long long, unsigned);\n"},
      {"cuuint32_t", "typedef unsigned cuuint32_t;\n"},
      {"cuuint64_t", "typedef unsigned long cuuint64_t;\n"},
      {"u_int8_t", "typedef uint8_t u_int8_t;\n"},
      {"u_int16_t", "typedef uint16_t u_int16_t;\n"},
      {"u_int64_t", "typedef uint64_t u_int64_t;\n"},
      {"u_short", "typedef unsigned short u_short;\n"},
      {"u_long", "typedef unsigned long u_long;\n"},
      {"off_t", "typedef long off_t;\n"},
      {"float_t", "typedef float float_t;\n"},
      {"double_t", "typedef double double_t;\n"},
      {"__builtin_inff", "#define __builtin_inff() INFINITY\n"},
      {"__builtin_huge_valf", "#define __builtin_huge_valf() INFINITY\n"},
      {"__builtin_memcpy", "#define __builtin_memcpy memcpy\n"},
      {"__builtin_memset", "#define __builtin_memset memset\n"},
      {"FILE", "struct FILE;\n"},
      {"time_t", "typedef long time_t;\n"},
      {"timeval", "struct timeval { long tv_sec, tv_usec; };\n"},
      {"cublasHandle_t", "typedef struct cublasContext* cublasHandle_t;\n"},
      {"cudnnHandle_t", "typedef struct cudnnContext* cudnnHandle_t;\n"},
      {"cusparseHandle_t", "typedef struct cusparseContext* cusparseHandle_t;\n"},
      {"cufftHandle", "typedef int cufftHandle;\n"},
      // <cuda/barrier> declares it by these two names.
      {"CUtensorMap",
       "typedef struct alignas(64) CUtensorMap_st { unsigned long long opaque[16]; } "
       "CUtensorMap;\n"}};
  for (const auto& [name, declaration] : kNames) {
    if (used.all.contains(name) && !used.declared.contains(name)) standIns.define(declaration);
  }
}

/// Libraries such as cuBLAS and PyTorch bring these along.
void includeTypesOfLibraries(const UsedNames& used, StandIns& standIns) {
  static const std::pair<QRegularExpression, const char*> kTypes[] = {
      {QRegularExpression("^(half2?$|__half|__float2half|__floats2half)"), "cuda_fp16.h"},
      {QRegularExpression("^(nv_bfloat16|__nv_bfloat16|__float2bfloat16)"), "cuda_bf16.h"},
      {QRegularExpression("^__nv_fp8"), "cuda_fp8.h"},
      {QRegularExpression("^(make_)?cu(fft)?(Float|Double)?Complex$"), "cuComplex.h"},
  };
  for (const std::string_view name : used.all) {
    for (const auto& [pattern, header] : kTypes) {
      if (!used.declared.contains(name) && pattern.match(textOf(name)).hasMatch())
        standIns.include(header);
    }
  }
}

bool namesTorch(const UsedNames& used) {
  static const QRegularExpression pattern(
      "^(?:(?:at|c10|torch)$|gpuAtomic|C10_|WARP_(?:SHFL|BALLOT)|CUDA_KERNEL_(?:ASSERT|LOOP))");
  return std::ranges::any_of(used.all,
                             [&](std::string_view name) { return textOf(name).contains(pattern); });
}

}  // namespace

bool isSystemHeader(const QString& name) {
  static const QRegularExpression pattern(
      R"(^(?:[a-z_]+|(?:sys|bits|linux|arpa|netinet|thrust|cub|nvtx3)/.*|)"
      R"((?:assert|complex|conio|ctype|dirent|dlfcn|errno|fcntl|fenv|float|getopt|inttypes|io|limits|locale|malloc|math|)"
      R"(memory|omp|pthread|signal|std(?:arg|bool|def|int|io|lib)|strings?|time|unistd|wchar|[wW]indows|[a-z]*intrin|)"
      R"(cuda|cuda_(?:runtime|runtime_api|profiler_api|gl_interop)|cublas\w*|cudnn|cufft\w*|curand|cusolver\w*|cusparse\w*|)"
      R"(device_(?:functions|launch_parameters|atomic_functions)|vector_(?:types|functions)|nvToolsExt\w*)\.h)$)");
  return pattern.match(name).hasMatch() || isTorchHeader(name);
}

bool isTorchHeader(const QString& name) {
  static const QRegularExpression pattern("^(?:torch|ATen|c10|THC)/");
  return name.contains(pattern);
}

bool isLibraryHeader(const QString& folder, const QString& name) {
  // The exceptions have host functions.
  static const QRegularExpression pattern(
      "^(?:cute/(?!arch/cluster_sm100)|cutlass/(?!util/|cluster_launch))");
  return name.contains(pattern) && QDir(folder).exists("cutlass/cutlass.h");
}

QByteArray stampOfLibraries(const QStringList& folders) {
  size_t stamp = 0;
  for (const QString& folder : folders) {
    for (const char* part : {"/cute", "/cutlass"}) {
      for (QDirIterator files(folder + part, QDir::Files, QDirIterator::Subdirectories);
           files.hasNext();) {
        const QFileInfo file = files.nextFileInfo();
        stamp += qHashMulti(0, file.size(), file.lastModified().toMSecsSinceEpoch());
      }
    }
  }
  return folders.isEmpty() ? QByteArray() : "// " + QByteArray::number(quint64{stamp}) + '\n';
}

bool isDeviceHeader(const QString& name) {
  static const QRegularExpression pattern(
      R"(^(?:cuda/.*|nv/.*|cooperative_groups.*|cub/(?:block|warp|thread|iterator)/.*|thrust/iterator/.*|)"
      R"(cub/(?:config|version|util_(?:arch|macro|math|namespace|ptx|type))\.cuh|)"
      R"((?:cuda_(?:fp\d+|bf16|pipeline\w*|awbarrier\w*)|mma|cuComplex|math_constants|)"
      R"(curand_(?:kernel|normal|uniform|philox4x32_x|mtgp32_kernel))\.h(?:pp)?)$)");
  return pattern.match(name).hasMatch();
}

QByteArray standInsFor(const UsedNames& used, const QStringList& leftOut,
                       const QStringList& cudaFolders) {
  StandIns standIns(cudaFolders);
  for (const std::string_view name : used.ofStd) standIns.borrow("std", textOf(name));
  for (const std::string_view name : used.ofThrust) standIns.borrow("thrust", textOf(name));
  const bool cub = !leftOut.filter(QRegularExpression("^cub/")).isEmpty();
  if (cub) {
    for (const char* header :
         {"cub/util_type.cuh", "cub/util_ptx.cuh", "cub/thread/thread_operators.cuh"})
      standIns.include(header);
  }
  for (const std::string_view name : used.all) {
    if (cub) standIns.includeCubHeaderOf(textOf(name));
    if (used.declared.contains(name)) continue;
    if (name.starts_with("cuda")) standIns.includeDeviceRuntimeFor(textOf(name));
    standIns.includeIntegersFor(textOf(name));
    // A short word is far likelier to be a variable of the user's.
    if (used.usesNamespaceStd && (name.find('_') != std::string_view::npos || name == "swap" ||
                                  name == "pair" || name == "complex"))
      standIns.borrow("std", textOf(name));
  }
  static const QRegularExpression standardOnly(
      R"(^(?:[a-z_]+|sys/.*|(?!cu(?!da_runtime))\w+\.h)$)");
  const auto isLibrary = [](const QString& name) {
    return !isSystemHeader(name) || !standardOnly.match(name).hasMatch();
  };
  if (std::ranges::any_of(leftOut, isLibrary)) includeTypesOfLibraries(used, standIns);
  defineNamesOfHostHeaders(used, standIns);
  const bool torch = std::ranges::any_of(leftOut, isTorchHeader) && namesTorch(used);
  if (torch && used.all.contains("numeric_limits"))
    standIns.define("#define KERNELPAD_NAMES_LIMITS\n");
  if (torch && used.all.contains("philox")) standIns.define("#define KERNELPAD_NAMES_PHILOX\n");
  return standIns.text() +
         (torch ? QByteArray("#include \"") + kTorchStandIn + "\"\n" : QByteArray());
}

}  // namespace kernelpad
