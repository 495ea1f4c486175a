#include "core/storage/data_folder.h"

#include <QDir>
#include <QStandardPaths>

namespace kernelpad {

QString dataFolder(const QString& name) {
  const QString path =
      QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/kernelpad/" + name;
  QDir().mkpath(path);
  return path;
}

}  // namespace kernelpad
