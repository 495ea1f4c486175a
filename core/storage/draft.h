#pragma once

#include <QLockFile>

#include <memory>
#include <vector>

#include "core/source/text_file.h"

namespace kernelpad {

struct DraftContents {
  /// The file's absolute path, or a bare name.
  QString name;
  TextFile file;
  /// Of the text that the file had when it was last read or written.
  QByteArray savedDigest;
  /// Where the headers of a lesson's copy are; else empty.
  QString courseFolder;
  /// What the runs of a tab with no file are stored under. If it is empty, that is the name.
  QString historyKey;
};

/// The unsaved text of one tab, kept on disk against a crash. It is locked while this lasts, so
/// that no other window takes it, and it stays there unless it is discarded.
class Draft {
 public:
  Draft();
  explicit Draft(const QString& path);

  struct Found {
    /// Those whose window is gone, the oldest first. The caller now has their locks.
    std::vector<std::shared_ptr<Draft>> adopted;
    /// A sentence for each that stays locked by something other than a window on this machine.
    QStringList leftAlone;
  };
  static Found adoptAbandoned();

  /// One that is damaged, or of a later release, gives a problem and should be left as it is.
  Result<DraftContents> read() const;
  Result<void> write(const DraftContents& contents);
  void discard();

 private:
  /// Null if its lock is held.
  static std::shared_ptr<Draft> adopt(const QString& path);

  QString path_;
  QLockFile lock_;
};

}  // namespace kernelpad
