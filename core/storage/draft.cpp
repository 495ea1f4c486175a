#include "core/storage/draft.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QUuid>

#include "core/base/files.h"
#include "core/storage/data_folder.h"

namespace kernelpad {
namespace {

constexpr int kDraftFormat = 1;

}  // namespace

Draft::Draft()
    : Draft(dataFolder("drafts") + '/' + QUuid::createUuid().toString(QUuid::WithoutBraces) +
            ".json") {}

Draft::Draft(const QString& path) : path_(path), lock_(path + ".lock") {
  // A lock is then stale only when its process is gone, however old it is.
  lock_.setStaleLockTime(0);
}

std::shared_ptr<Draft> Draft::adopt(const QString& path) {
  auto draft = std::make_shared<Draft>(path);
  // Any other failure means that there is no lock, and no room to make one.
  if (draft->lock_.tryLock() || draft->lock_.error() != QLockFile::LockFailedError) return draft;
  // A power cut leaves the lock empty, and a container has a new host name at each start. Neither
  // tells whether its window lives, but the system does: this fails while a process has the lock.
  if (!draft->lock_.removeStaleLockFile()) return nullptr;
  // Some file systems keep locks to one host. Under a new name it is safe from a window elsewhere.
  auto moved = std::make_shared<Draft>();
  moved->lock_.tryLock();
  return QFile::rename(path, moved->path_) ? moved : draft;
}

Draft::Found Draft::adoptAbandoned() {
  Found found;
  for (const QFileInfo& file :
       QDir(dataFolder("drafts"))
           .entryInfoList({"*.json"}, QDir::Files, QDir::Time | QDir::Reversed)) {
    if (const std::shared_ptr<Draft> draft = adopt(file.filePath())) {
      found.adopted.push_back(draft);
      continue;
    }
    QString host;
    Draft(file.filePath()).lock_.getLockInfo(nullptr, &host, nullptr);
    if (host == QSysInfo::machineHostName()) continue;
    found.leftAlone.append(QString("The unsaved text in %1 is locked by a window on %2.")
                               .arg(file.filePath(), host.isEmpty() ? "an unknown machine" : host));
  }
  return found;
}

Result<DraftContents> Draft::read() const {
  // A tab can be typed past the size of a file that would be opened.
  const Result<QByteArray> bytes = readFile(path_, 64 * kMaxSourceBytes);
  KERNELPAD_TRY(bytes);
  const QJsonDocument stored = QJsonDocument::fromJson(*bytes);
  const auto encoding = QStringConverter::encodingForName(stored["encoding"].toString().toLatin1());
  if (stored["format"] != kDraftFormat || !stored["text"].isString() || !encoding) {
    return usageProblem("Unsaved text that this release cannot read is kept in " + path_ + '.');
  }
  const TextForm form{*encoding, stored["byte_order_mark"].toBool(),
                      stored["line_end"].toString("\n"), stored["damaged"].toBool()};
  return DraftContents{stored["name"].toString(),
                       {stored["text"].toString(), form},
                       QByteArray::fromHex(stored["saved_sha1"].toString().toLatin1()),
                       stored["course_folder"].toString(),
                       stored["history_key"].toString()};
}

Result<void> Draft::write(const DraftContents& contents) {
  if (!lock_.isLocked()) lock_.tryLock();
  const TextForm& form = contents.file.form;
  const QJsonObject object{{"format", kDraftFormat},
                           {"name", contents.name},
                           {"text", contents.file.text},
                           {"encoding", QStringConverter::nameForEncoding(form.encoding)},
                           {"byte_order_mark", form.byteOrderMark},
                           {"line_end", form.lineEnd},
                           {"damaged", form.damaged},
                           {"course_folder", contents.courseFolder},
                           {"history_key", contents.historyKey},
                           {"saved_sha1", QString(contents.savedDigest.toHex())}};
  return writeFile(path_, QJsonDocument(object).toJson());
}

void Draft::discard() {
  QFile::remove(path_);
  lock_.unlock();
}

}  // namespace kernelpad
