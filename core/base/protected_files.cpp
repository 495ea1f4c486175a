#include "core/base/protected_files.h"

#include <sys/stat.h>

#include <QFileInfo>

#include "core/base/output_file.h"

namespace kernelpad {
namespace {

/// Empty where nothing is there.
QString inodeOf(const QString& path) {
  struct stat status{};
  if (stat(QFile::encodeName(path).constData(), &status) != 0) return {};
  return QString("%1:%2").arg(status.st_dev).arg(status.st_ino);
}

/// A file that is not there yet is known by its folder and its name. Empty if the folder is not
/// there either.
QString identityOf(const QString& path) {
  if (QString own = inodeOf(path); !own.isEmpty()) return own;
  const QString target = linkTarget(path);
  const qsizetype name = target.lastIndexOf('/') + 1;
  const QString folder = inodeOf(target.left(name) + '.');
  return folder.isEmpty() ? folder : folder + '/' + target.mid(name);
}

}  // namespace

void ProtectedFiles::add(const QString& path, const QString& role) {
  const QString identity = identityOf(path);
  if (!rolesByIdentity_.contains(identity)) rolesByIdentity_.insert(identity, role);
}

void ProtectedFiles::addSuffixes(const QStringList& suffixes, const QString& role) {
  for (const QString& suffix : suffixes) rolesBySuffix_.insert(suffix, role);
}

void ProtectedFiles::remove(const QString& path) { rolesByIdentity_[identityOf(path)].clear(); }

Result<void> ProtectedFiles::addOutput(const QString& path) {
  if (path.isEmpty() || isPipeOrDevice(path)) return {};
  const QString identity = identityOf(path);
  if (identity.isEmpty())
    return usageProblem(QString("Cannot write %1: there is no such folder.").arg(path));
  const QFileInfo target(linkTarget(path));
  if (target.isDir()) return usageProblem(QString("Cannot write %1: it is a folder.").arg(path));
  const QString role = rolesByIdentity_.value(
      identity, target.exists() ? rolesBySuffix_.value(target.suffix().toLower()) : QString());
  if (!role.isEmpty())
    return usageProblem(QString("%1 is %2, which would be lost.").arg(path, role),
                        "Choose another name.");
  rolesByIdentity_[identity] = "also another output";
  return {};
}

}  // namespace kernelpad
