#include "ui/state/built_files.h"

#include <QFileInfo>

namespace kernelpad::ui {

QString BuiltFiles::identityOf(const QString& name) {
  const QFileInfo file(name);
  return file.isAbsolute() && file.exists() ? file.canonicalFilePath() : name;
}

void BuiltFiles::addRead(const QList<FileStamp>& stamps) {
  stamps_ += stamps;
  for (const FileStamp& stamp : stamps) members_.insert(identityOf(stamp.path));
}

bool BuiltFiles::checkDisk() {
  if (outdated()) return false;
  changedOnDisk_ = std::ranges::any_of(
      stamps_, [](const FileStamp& read) { return read != FileStamp::of(read.path); });
  return changedOnDisk_;
}

}  // namespace kernelpad::ui
