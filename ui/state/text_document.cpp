#include "ui/state/text_document.h"

#include <QCryptographicHash>
#include <QFileInfo>

#include <ranges>

#include "core/base/output_file.h"
#include "ui/state/include_folders.h"

namespace kernelpad::ui {
namespace {

QByteArray digestOf(const QByteArray& text) {
  return QCryptographicHash::hash(text, QCryptographicHash::Sha1);
}

}  // namespace

TextDocument::TextDocument(QString name, const TextFile& file, QString historyKey)
    : text_(file.text.toUtf8()),
      unmodifiedText_(text_),
      name_(std::move(name)),
      historyKey_(std::move(historyKey)),
      form_(file.form),
      savedDigest_(digestOf(text_)) {}

TextPosition TextDocument::positionAt(qsizetype byte) const {
  const QByteArray before = text_.left(byte);
  const QString line = QString::fromUtf8(before.sliced(before.lastIndexOf('\n') + 1));
  return {static_cast<int>(before.count('\n')) + 1, static_cast<int>(line.toUcs4().size()) + 1};
}

void TextDocument::setUtf8(const QByteArray& text) {
  if (text == text_) return;
  const bool wasModified = isModified();
  text_ = text;
  ++revision_;
  emit edited();
  if (wasModified != isModified()) emit savingStateChanged();
}

void TextDocument::apply(const QList<Replacement>& edits) {
  std::u32string characters = text().toStdU32String();
  QList<size_t> lineStarts{0};
  for (size_t at = 0; at < characters.size(); ++at) {
    if (characters[at] == '\n') lineStarts.append(at + 1);
  }
  lineStarts.append(characters.size() + 1);
  // From the last, so that the positions of the others hold. One out of range is the nearest in it.
  size_t limit = characters.size();
  for (const auto& edit : std::views::reverse(edits)) {
    const qsizetype line = std::clamp<qsizetype>(edit.line, 1, lineStarts.size() - 1);
    const size_t start = std::min(
        {lineStarts[line - 1] + std::max(0, edit.column - 1), lineStarts[line] - 1, limit});
    characters.replace(start, std::min<size_t>(std::max(0, edit.length), limit - start),
                       edit.text.toStdU32String());
    limit = start;
  }
  setText(QString::fromStdU32String(characters));
}

void TextDocument::setCaret(TextPosition position) {
  if (std::exchange(caret_, position) != position) emit caretMoved();
}

void TextDocument::moveCaretTo(TextPosition position, std::optional<int> topLine) {
  setCaret(position);
  emit scrollWanted(position, topLine);
}

QString TextDocument::title() const { return QFileInfo(name_).fileName(); }

bool TextDocument::hasFile() const { return QFileInfo(name_).isAbsolute(); }

QStringList TextDocument::includeFolders() const {
  QStringList folders = IncludeFolders::instance().paths();
  if (!courseFolder_.isEmpty()) folders.prepend(courseFolder_);
  return folders;
}

Result<void> TextDocument::saveAs(const QString& path) {
  KERNELPAD_TRY(writeTextFile(path, {text(), form_}));
  if (isPipeOrDevice(path)) {
    return usageProblem(
        path + " is a pipe or a device. The text was sent to it, and is still unsaved.",
        "Save it under another name.");
  }
  form_.damaged = false;
  const QString before = historyKey();
  name_ = QFileInfo(path).absoluteFilePath();
  historyKey_.clear();
  markSaved();
  if (before != name_) emit renamed(before);
  return {};
}

void TextDocument::markSaved() {
  unmodifiedText_ = text_;
  savedDigest_ = digestOf(text_);
  overwrites_ = false;
  setOnDisk(OnDisk::Same);
}

void TextDocument::setOnDisk(OnDisk state) {
  onDisk_ = state;
  emit savingStateChanged();
}

bool TextDocument::includes(const QString& path) const {
  const QFileInfo file(path);
  return file.isAbsolute() && file.exists() &&
         std::ranges::any_of(headers_, [&](const FileStamp& header) {
           return header.exists() && QFileInfo(header.path) == file;
         });
}

void TextDocument::noteHeaderEdited() {
  ++revision_;
  emit edited();
}

void TextDocument::checkDisk() {
  if (std::ranges::any_of(headers_,
                          [](const FileStamp& read) { return read != FileStamp::of(read.path); })) {
    headers_.clear();
    ++revision_;
    emit edited();
  }
  if (!hasFile()) return;
  const FileStamp now = FileStamp::of(name_);
  if (std::exchange(stamp_, now) == now) return;
  const Result<TextFile> file = readTextFile(name_);
  if (!file) {
    setOnDisk(now.exists() ? OnDisk::Changed : OnDisk::Gone);
  } else if (file->text == text()) {
    form_ = file->form;
    markSaved();
  } else if (digestOf(file->text.toUtf8()) == savedDigest_) {
    form_ = file->form;
    setOnDisk(OnDisk::Same);
  } else if (isModified() || overwrites_ || !reload()) {
    setOnDisk(OnDisk::Changed);
  }
}

Result<void> TextDocument::reload() {
  const Result<TextFile> file = readTextFile(name_);
  KERNELPAD_TRY(file);
  form_ = file->form;
  setText(file->text);
  markSaved();
  emit reloaded();
  return {};
}

void TextDocument::keepOwnText() {
  if (const Result<TextFile> file = readTextFile(name_))
    savedDigest_ = digestOf(file->text.toUtf8());
  overwrites_ = true;
  setOnDisk(OnDisk::Same);
}

void TextDocument::restore(const DraftContents& draft) {
  savedDigest_ = draft.savedDigest;
  form_ = draft.file.form;
  courseFolder_ = draft.courseFolder;
  setText(draft.file.text);
  stamp_ = {};
  checkDisk();
}

}  // namespace kernelpad::ui
