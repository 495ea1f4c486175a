#include "ui/kit/settings_writer.h"

#include <QDateTime>
#include <QDir>
#include <QLockFile>
#include <QTemporaryDir>

#include "core/base/files.h"

namespace kernelpad::ui {
namespace {

constexpr qint64 kMostSettingsBytes = 16 << 20;
constexpr int kLockWaitMilliseconds = 2000;

/// Has QSettings change a copy. The key that is set last ends the copy, which proves it whole.
Result<QByteArray> changedSettings(const QByteArray& before,
                                   const std::function<void(QSettings&)>& change) {
  const QByteArray endMark = "[zzz]\nend=1\n";
  const QTemporaryDir folder;
  if (!folder.isValid())
    return machineProblem("Cannot make a temporary folder: " + folder.errorString() + '.');
  const QString path = folder.filePath("kernelpad.conf");
  KERNELPAD_TRY(writeFile(path, before));
  {
    QSettings copy(path, QSettings::IniFormat);
    change(copy);
    copy.setValue("zzz/end", 1);
  }
  const Result<QByteArray> after = readFile(path, kMostSettingsBytes);
  KERNELPAD_TRY(after);
  if (!after->endsWith(endMark))
    return machineProblem("There is no room for them in " + QDir::tempPath() + '.');
  return after->chopped(endMark.size());
}

Result<void> rewriteSettings(const std::function<void(QSettings&)>& change) {
  const QFileInfo file(QSettings().fileName());
  const QString path = file.filePath();
  QDir().mkpath(file.path());
  // The one that QSettings takes. Without it another window's change could be lost, but no more.
  QLockFile lock(path + ".lock");
  lock.tryLock(kLockWaitMilliseconds);
  const Result<QByteArray> before =
      file.exists() ? readFile(path, kMostSettingsBytes) : QByteArray();
  KERNELPAD_TRY(before);
  const Result<QByteArray> after = changedSettings(*before, change);
  KERNELPAD_TRY(after);
  if (*after == *before) return {};
  const QDateTime earlier = file.lastModified();
  KERNELPAD_TRY(writeFile(path, *after));
  // QSettings reads the file again only if its size or its time differs.
  if (QFile written(path);
      QFileInfo(path).lastModified() <= earlier && written.open(QIODevice::ReadOnly))
    written.setFileTime(earlier.addMSecs(1), QFile::FileModificationTime);
  return {};
}

}  // namespace

SettingsWriter& SettingsWriter::instance() {
  static SettingsWriter writer;
  return writer;
}

void changeSettings(const std::function<void(QSettings&)>& change) {
  if (const Result<void> written = rewriteSettings(change); !written)
    emit SettingsWriter::instance().failed("The settings were not saved. " +
                                           written.error().message);
}

void storeSetting(const QString& key, const QVariant& value) {
  changeSettings([&](QSettings& settings) { settings.setValue(key, value); });
}

void removeSetting(const QString& key) {
  changeSettings([&](QSettings& settings) { settings.remove(key); });
}

}  // namespace kernelpad::ui
