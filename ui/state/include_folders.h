#pragma once

#include "ui/kit/settings_writer.h"

namespace kernelpad::ui {

/// Searched for every file's headers, after those that the file names. Kept between starts.
class IncludeFolders : public QObject {
  Q_OBJECT

 public:
  static IncludeFolders& instance() {
    static IncludeFolders folders;
    return folders;
  }

  const QStringList& paths() const { return paths_; }
  void set(const QStringList& paths) {
    if (std::exchange(paths_, paths) == paths) return;
    storeSetting(kKey, paths);
    emit changed();
  }

 signals:
  void changed();

 private:
  static constexpr const char* kKey = "compiler/includeFolders";

  QStringList paths_ = QSettings().value(kKey).toStringList();
};

}  // namespace kernelpad::ui
