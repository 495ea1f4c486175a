#include "core/engine/cuda/search_paths.h"

#include <QCoreApplication>
#include <QDir>
#include <QRegularExpression>
#include <QSet>
#include <QStandardPaths>

#include <optional>

namespace kernelpad::cuda {
namespace {

QStringList foldersIn(const char* variable) {
  return qEnvironmentVariable(variable).split(QDir::listSeparator(), Qt::SkipEmptyParts);
}

QStringList subfolders(const QString& folder, const QString& pattern) {
  QStringList found;
  for (const QFileInfo& entry : QDir(folder).entryInfoList(
           {pattern}, QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name | QDir::Reversed)) {
    found.append(entry.filePath());
  }
  return found;
}

bool searchIsReplaced() { return qEnvironmentVariableIsSet("KERNELPAD_CUDA_PATH"); }

/// Toolkits, conda prefixes and folders of installed wheels.
QStringList installations() {
  if (searchIsReplaced()) return foldersIn("KERNELPAD_CUDA_PATH");
  QStringList found = foldersIn("CUDA_HOME") + foldersIn("CUDA_PATH");
  if (const QString nvcc = QStandardPaths::findExecutable("nvcc"); !nvcc.isEmpty()) {
    found.append(QFileInfo(nvcc).canonicalFilePath() + "/../..");
  }
  found << "/usr/local/cuda" << subfolders("/usr/local", "cuda-*") << "/opt/cuda" << "/usr";
  // Each command that wheelRemedy gives fills a subfolder of its own.
  const QString wheels =
      QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/kernelpad/cuda";
  found << QCoreApplication::applicationDirPath() + "/../cuda" << wheels << subfolders(wheels, "*");
  for (const QString& prefix : foldersIn("CONDA_PREFIX") + foldersIn("VIRTUAL_ENV")) {
    found.append(prefix);
    for (const QString& python : subfolders(prefix + "/lib", "python3*")) {
      found.append(python + "/site-packages");
    }
  }
  return found;
}

/// The folders of an installation that may each have lib, include and bin.
QStringList prefixesOf(const QString& installation) {
  const QString root = QDir::cleanPath(installation);
  return QStringList{root, root + "/extras/CUPTI"} + subfolders(root + "/targets", "*") +
         subfolders(root + "/nvidia", "cu*");
}

QStringList libraryFoldersOf(const QString& prefix) {
  return QStringList{prefix + "/lib64", prefix + "/lib", prefix} +
         subfolders(prefix + "/lib", "*-linux-gnu");
}

QStringList existingFiles(const QStringList& folders, const QStringList& names) {
  QStringList found;
  QSet<QString> seen;
  for (const QString& folder : folders) {
    for (const QString& name : names) {
      const QFileInfo file(folder + '/' + name);
      if (!file.isFile() || seen.contains(file.canonicalFilePath())) continue;
      seen.insert(file.canonicalFilePath());
      found.append(file.absoluteFilePath());
    }
  }
  return found;
}

std::optional<int> headerMajor(const QString& folder) {
  static const QRegularExpression pattern(R"(#define\s+CUDART_VERSION\s+(\d+))");
  QFile header(folder + "/cuda_runtime_api.h");
  if (!header.open(QIODevice::ReadOnly)) return std::nullopt;
  return pattern.match(QString::fromLatin1(header.read(32 << 10))).captured(1).toInt() / 1000;
}

QStringList headersOf(const QString& installation, int major) {
  for (const QString& prefix : prefixesOf(installation)) {
    const QString main = prefix + "/include";
    if (headerMajor(main) != major) continue;
    QStringList folders{main};
    // CUDA 13 keeps CCCL apart, and the wheels of CUDA 12 have a folder for each part.
    for (const char* other : {"/include/cccl", "/../cuda_cccl/include", "/../cuda_nvcc/include"}) {
      const bool belongs = prefix.endsWith("/cuda_runtime") || !QString(other).contains("..");
      if (belongs && QFileInfo::exists(prefix + other)) folders << QDir::cleanPath(prefix + other);
    }
    return folders;
  }
  return {};
}

}  // namespace

QStringList toolkitCandidates(const QStringList& names) {
  QStringList folders;
  for (const QString& installation : installations()) {
    for (const QString& prefix : prefixesOf(installation)) folders += libraryFoldersOf(prefix);
  }
  return existingFiles(folders, names) + (searchIsReplaced() ? QStringList() : names);
}

QStringList driverCandidates(const QString& fileName) {
  const QStringList name{fileName};
  if (qEnvironmentVariableIsSet("KERNELPAD_DRIVER_PATH")) {
    return existingFiles(foldersIn("KERNELPAD_DRIVER_PATH"), name);
  }
  // These matter when a stub stands ahead of the real one in the loader's path.
  return name +
         existingFiles(foldersIn("LD_LIBRARY_PATH") + libraryFoldersOf("/usr") +
                           libraryFoldersOf("/usr/local/nvidia") + QStringList{"/usr/lib/wsl/lib"},
                       name);
}

QStringList includeFoldersFor(const QString& libraryPath, int major) {
  QStringList places = installations();
  const QString library = QFileInfo(libraryPath).canonicalFilePath();
  std::ranges::stable_partition(places, [&](const QString& place) {
    const QString root = QFileInfo(place).canonicalFilePath();
    return !root.isEmpty() && library.startsWith(root + '/');
  });
  // A library that only the loader knew of may still have its headers beside it.
  places.append(QFileInfo(library).path() + "/..");
  for (const QString& place : places) {
    if (QStringList folders = headersOf(place, major); !folders.isEmpty()) return folders;
  }
  return {};
}

QStringList findTools(const QString& name) {
  QStringList folders;
  for (const QString& installation : installations()) {
    for (const QString& prefix : prefixesOf(installation)) folders.append(prefix + "/bin");
  }
  if (!searchIsReplaced()) folders += foldersIn("PATH");
  QStringList found = existingFiles(folders, {name});
  found.removeIf([](const QString& path) { return !QFileInfo(path).isExecutable(); });
  return found;
}

}  // namespace kernelpad::cuda
