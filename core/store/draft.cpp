#include "core/store/draft.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QUuid>

#include "core/base/files.h"
#include "core/store/data_folder.h"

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

std::vector<std::shared_ptr<Draft>> Draft::adoptAbandoned() {
  std::vector<std::shared_ptr<Draft>> drafts;
  for (const QFileInfo& file :
       QDir(dataFolder("drafts"))
           .entryInfoList({"*.json"}, QDir::Files, QDir::Time | QDir::Reversed)) {
    auto draft = std::make_shared<Draft>(file.filePath());
    if (draft->lock_.tryLock()) drafts.push_back(draft);
  }
  return drafts;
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
                       stored["course_folder"].toString()};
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
                           {"saved_sha1", QString(contents.savedDigest.toHex())}};
  return writeFile(path_, QJsonDocument(object).toJson());
}

void Draft::discard() {
  QFile::remove(path_);
  lock_.unlock();
}

}  // namespace kernelpad
