#include "core/engine/cuda/shared_library.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>

#include <QCoreApplication>
#include <QFile>
#include <QFileInfo>

#include "core/base/logging.h"

namespace kernelpad::cuda {
namespace {

// The loader says "No such file or directory" of a library for another processor.
bool isForAnotherProcessor(const QString& path) {
  const auto head = [](const QString& name) {
    QFile file(name);
    return file.open(QIODevice::ReadOnly) ? file.read(sizeof(Elf64_Ehdr)) : QByteArray();
  };
  const QByteArray theirs = head(path);
  const QByteArray ours = head(QCoreApplication::applicationFilePath());
  const auto differ = [&](qsizetype at, qsizetype bytes) {
    return theirs.mid(at, bytes) != ours.mid(at, bytes);
  };
  return theirs.startsWith(ELFMAG) &&
         (differ(EI_CLASS, 1) || differ(offsetof(Elf64_Ehdr, e_machine), 2));
}

}  // namespace

tl::expected<SharedLibrary, QString> SharedLibrary::open(const QString& name) {
  SharedLibrary library;
  library.handle_ = dlopen(QFile::encodeName(name).constData(), RTLD_LAZY | RTLD_LOCAL);
  if (library.handle_ == nullptr) {
    const QString reason = QString::fromLocal8Bit(dlerror()).remove(name + ": ");
    qCDebug(logging::cuda) << "not loaded:" << name << reason;
    return tl::unexpected(isForAnotherProcessor(name) ? "it is built for another processor"
                                                      : reason);
  }
  link_map* map = nullptr;
  dlinfo(library.handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  library.path_ = QFileInfo(QFile::decodeName(map->l_name)).absoluteFilePath();
  qCDebug(logging::cuda) << "loaded" << library.path_;
  return library;
}

SharedLibrary::Symbol SharedLibrary::optional(const char* name) const {
  return {dlsym(handle_, name)};
}

SharedLibrary::Symbol SharedLibrary::required(const char* name, const char* newer) {
  if (newer != nullptr && optional(newer).address != nullptr) return optional(newer);
  const Symbol symbol = optional(name);
  if (symbol.address == nullptr) missing_.append(name);
  return symbol;
}

tl::expected<void, QString> SharedLibrary::checkRequired() const {
  if (missing_.isEmpty()) return {};
  return tl::unexpected("it is too old, or another library: it lacks " +
                        missing_.mid(0, 3).join(", "));
}

}  // namespace kernelpad::cuda
