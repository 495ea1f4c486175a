#include "core/engine/cuda/nvrtc.h"

#include <nvrtc.h>

#include <QFileInfo>
#include <QRegularExpression>
#include <QScopeGuard>

#include <algorithm>

#include "core/base/compiled_name.h"
#include "core/engine/cuda/search_paths.h"
#include "core/engine/cuda/shared_library.h"

namespace kernelpad::cuda {

struct Nvrtc::Api {
  SharedLibrary file;
  // Statuses are ints: a newer library's codes lie outside the header's enumeration.
  int (*version)(int*, int*) = file.required("nvrtcVersion");
  int (*countArchs)(int*) = file.required("nvrtcGetNumSupportedArchs");
  int (*listArchs)(int*) = file.required("nvrtcGetSupportedArchs");
  int (*create)(nvrtcProgram*, const char*, const char*, int, const char* const*,
                const char* const*) = file.required("nvrtcCreateProgram");
  int (*destroy)(nvrtcProgram*) = file.required("nvrtcDestroyProgram");
  int (*addName)(nvrtcProgram, const char*) = file.required("nvrtcAddNameExpression");
  int (*compile)(nvrtcProgram, int, const char* const*) = file.required("nvrtcCompileProgram");
  int (*loweredName)(nvrtcProgram, const char*,
                     const char**) = file.required("nvrtcGetLoweredName");

  struct Product {
    int (*size)(nvrtcProgram, size_t*) = nullptr;
    int (*get)(nvrtcProgram, char*) = nullptr;

    QByteArray from(nvrtcProgram program) const {
      size_t bytes = 0;
      if (size(program, &bytes) != NVRTC_SUCCESS || bytes == 0) return {};
      QByteArray product(static_cast<qsizetype>(bytes), '\0');
      return get(program, product.data()) == NVRTC_SUCCESS ? product : QByteArray();
    }
  };
  Product log{file.required("nvrtcGetProgramLogSize"), file.required("nvrtcGetProgramLog")};
  Product ptx{file.required("nvrtcGetPTXSize"), file.required("nvrtcGetPTX")};
  Product cubin{file.required("nvrtcGetCUBINSize"), file.required("nvrtcGetCUBIN")};

  /// Optional: Kernelpad's own table names the codes without it.
  const char* (*errorName)(int) = file.optional("nvrtcGetErrorString");

  Status status(int code) const {
    return nvrtcStatus(code, errorName != nullptr && code != kStubCode ? errorName(code) : nullptr);
  }

  static constexpr int kStubCode = 50;
};

namespace {

std::vector<const char*> pointersTo(const QByteArrayList& strings) {
  std::vector<const char*> pointers;
  for (const QByteArray& string : strings) pointers.push_back(string.constData());
  return pointers;
}

/// The front end and ptxas report it as they would an error in the code.
bool ranOutOfMemory(int code, const QByteArray& log) {
  static const QRegularExpression words(
      R"((?m)^(?:\S.*\): )?[Cc]atastrophic error: out of memory$|^ptxas fatal +: Memory allocation failure)");
  return code == NVRTC_ERROR_OUT_OF_MEMORY || QString::fromUtf8(log).contains(words);
}

/// NVRTC 12.8 and 12.9 say this of every target below 7.5, and have no option to stop that. It is
/// about the user's GPU, and not about the file.
QByteArray withoutDeprecationNotice(QByteArray log) {
  const qsizetype start = log.indexOf("nvrtc: warning: Architectures prior to");
  const qsizetype end = log.indexOf('\n', start);
  return start < 0 ? log : log.remove(start, (end < 0 ? log.size() : end + 1) - start);
}

}  // namespace

tl::expected<Nvrtc, QString> Nvrtc::open(const QString& name) {
  auto library = SharedLibrary::open(name);
  KERNELPAD_TRY(library);
  const Api api{*library};
  KERNELPAD_TRY(api.file.checkRequired());

  int major = 0;
  int minor = 0;
  int count = 0;
  int code = api.version(&major, &minor);
  if (code == NVRTC_SUCCESS) code = api.countArchs(&count);
  QList<int> capabilities(count);
  if (code == NVRTC_SUCCESS) code = api.listArchs(capabilities.data());
  if (code != NVRTC_SUCCESS) return tl::unexpected(api.status(code).text());
  std::ranges::sort(capabilities);

  // NVRTC asks the loader for its builtins by bare name, which finds them once they are loaded.
  const QString builtins = QString("libnvrtc-builtins.so.%1.%2").arg(major).arg(minor);
  const QString folder = QFileInfo(QFileInfo(library->path()).canonicalFilePath()).path();
  if (!SharedLibrary::open(folder + '/' + builtins) && !SharedLibrary::open(builtins)) {
    return tl::unexpected(builtins + " is not beside it");
  }

  Nvrtc nvrtc;
  nvrtc.api_ = std::make_shared<Api>(api);
  nvrtc.info_ = {{library->path(), major * 1000 + minor * 10},
                 capabilities,
                 includeFoldersFor(library->path(), major)};
  return nvrtc;
}

QList<Nvrtc> Nvrtc::findAll(QList<SkippedLibrary>& skipped) {
  const auto version = [](const Nvrtc& nvrtc) { return nvrtc.info_.library.version; };
  QList<Nvrtc> found;
  for (const QString& name :
       toolkitCandidates({"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"})) {
    const auto nvrtc = open(name);
    if (nvrtc && std::ranges::find(found, version(*nvrtc), version) == found.end()) {
      found.append(*nvrtc);
    } else if (!nvrtc && name.contains('/')) {
      skipped.append({name, nvrtc.error()});
    }
  }
  std::ranges::stable_sort(found, std::greater(), version);
  return found;
}

NvrtcOutput Nvrtc::compile(const NvrtcInput& input) const {
  QByteArrayList options;
  for (const QString& option : input.options) options.append(option.toUtf8());
  // Its cache starts the driver, and a hit leaves ptxas's figures out of the log.
  if (info_.library.version >= 12090) options.append("--no-cache");
  const QByteArrayList headerNames = input.headers.keys();
  const QByteArrayList headerTexts = input.headers.values();

  nvrtcProgram program = nullptr;
  int code = api_->create(&program, input.source.constData(),
                          compiledNameOf(input.name).toUtf8().constData(),
                          static_cast<int>(headerNames.size()), pointersTo(headerTexts).data(),
                          pointersTo(headerNames).data());
  if (code != NVRTC_SUCCESS) return {api_->status(code)};
  const auto destroy = qScopeGuard([&] { api_->destroy(&program); });

  for (const QByteArray& expression : input.nameExpressions) {
    if (code == NVRTC_SUCCESS) code = api_->addName(program, expression.constData());
  }
  if (code == NVRTC_SUCCESS) {
    code = api_->compile(program, static_cast<int>(options.size()), pointersTo(options).data());
  }
  // The log and the PTX end in a NUL, which constData() stops at.
  NvrtcOutput output{std::nullopt, withoutDeprecationNotice(api_->log.from(program).constData()),
                     api_->ptx.from(program).constData()};
  for (const QByteArray& expression : input.nameExpressions) {
    const char* symbol = nullptr;
    if (code == NVRTC_SUCCESS) code = api_->loweredName(program, expression.constData(), &symbol);
    output.symbols.append(symbol);
  }
  if (code == NVRTC_SUCCESS) {
    output.cubin = api_->cubin.from(program);
  } else {
    if (ranOutOfMemory(code, output.log)) throw std::bad_alloc();
    output.failure = api_->status(code);
  }
  return output;
}

}  // namespace kernelpad::cuda
