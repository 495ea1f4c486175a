#include "ui/state/documents.h"

#include <QFileInfo>
#include <QSettings>
#include <QUuid>

#include "core/base/files.h"
#include "core/base/units.h"
#include "ui/kit/settings_writer.h"

namespace kernelpad::ui {
namespace {

constexpr const char* kRecentKey = "files/recent";
constexpr const char* kOpenKey = "files/open";
constexpr const char* kCurrentKey = "files/current";
constexpr qsizetype kMostRecentFiles = 10;

void rememberRecent(const QString& path) {
  QStringList paths = QStringList{path} + Documents::recentFiles();
  paths.removeDuplicates();
  storeSetting(kRecentKey, paths.mid(0, kMostRecentFiles));
}

}  // namespace

Documents::Documents(Context& context) : workbench_(context.get<Workbench>()) {
  connect(&drafts_, &DraftKeeper::failed, &workbench_, &Workbench::notify);
  connect(&workbench_, &Workbench::lineWanted, this, [this](int line, const QString& file) {
    reveal(file.isEmpty() ? current_->name() : file, {line});
  });
  // Polled, because a watch ends when an editor replaces the file, and sees nothing over NFS.
  auto* poll = new QTimer(this);
  poll->callOnTimeout(this, [this] {
    for (Document* document : std::as_const(all_)) document->checkDisk();
  });
  poll->start(400);
}

void Documents::setCurrent(Document& document) {
  if (std::exchange(current_, &document) != &document) emit currentChanged();
}

Document& Documents::add(const QString& name, const TextFile& file, const QString& historyKey,
                         const std::shared_ptr<Draft>& draft) {
  Document* document = all_.emplace_back(new Document(name, file, historyKey));
  document->setParent(this);
  drafts_.keep(*document, draft);
  emit opened(document);
  connect(document, &Document::reloaded, this, [this, document] {
    workbench_.notify(document->title() + " was changed by another program, and is reloaded.");
  });
  connect(document, &Document::renamed, this,
          [this, document](const QString& before) { emit renamed(before, document->name()); });
  // A header can be edited beside the file that is compiled, and by a rename.
  connect(document, &Document::edited, this, [this, document] {
    if (document != current_ && current_->includes(document->name())) current_->noteHeaderEdited();
  });
  const auto forward = [this, document](auto from, void (Documents::*to)()) {
    connect(document, from, this, [this, document, to] {
      if (document == current_) emit(this->*to)();
    });
  };
  forward(&Document::edited, &Documents::edited);
  forward(&Document::compiled, &Documents::compiled);
  forward(&Document::caretMoved, &Documents::caretMoved);
  forward(&Document::programProblemsChanged, &Documents::programProblemsChanged);
  setCurrent(*document);
  emit focusWanted();
  return *document;
}

void Documents::createNew() {
  QString name = "untitled.cu";
  for (int number = 2; std::ranges::find(all_, name, &Document::name) != all_.end(); ++number)
    name = QString("untitled%1.cu").arg(number);
  // The name will be used again, for other text.
  add(name, {}, QUuid::createUuid().toString());
}

void Documents::openExample(const QString& fileName) {
  add(fileName, {QString::fromUtf8(resource("kernels/" + fileName))});
}

Document* Documents::find(const QString& path) const {
  const QFileInfo wanted(path);
  for (Document* document : all_) {
    if (document->hasFile() && wanted.exists() && QFileInfo(document->name()) == wanted)
      return document;
  }
  return nullptr;
}

Result<Document*> Documents::open(const QString& path) {
  if (Document* document = find(path)) {
    setCurrent(*document);
    return document;
  }
  const QFileInfo wanted(path);
  const Result<TextFile> file = readTextFile(path);
  KERNELPAD_TRY(file);
  if (file->form.damaged)
    workbench_.notify(wanted.fileName() +
                      " has bytes that are not UTF-8. They are shown as \uFFFD.");
  rememberRecent(wanted.absoluteFilePath());
  return &add(wanted.absoluteFilePath(), *file);
}

Result<Document*> Documents::openBehind(const QString& path) {
  const auto named = std::ranges::find(all_, path, &Document::name);
  if (Document* document = named != all_.end() ? *named : find(path)) return document;
  Document& front = *current_;
  Result<Document*> opened = open(path);
  setCurrent(front);
  emit focusWanted();
  return opened;
}

void Documents::recoverDrafts() {
  int recovered = 0;
  const Draft::Found found = Draft::adoptAbandoned();
  for (const QString& sentence : found.leftAlone) workbench_.notify(sentence);
  for (const std::shared_ptr<Draft>& draft : found.adopted) {
    const Result<DraftContents> contents = draft->read();
    if (!contents) {
      workbench_.notify(contents.error().message);
      continue;
    }
    // It starts from the file, so that undo leads back to that.
    const bool hasFile = QFileInfo(contents->name).isAbsolute();
    add(contents->name, hasFile ? readTextFile(contents->name).value_or(TextFile()) : TextFile(),
        contents->historyKey, draft)
        .restore(*contents);
    ++recovered;
  }
  if (recovered > 0)
    workbench_.notify("Recovered the unsaved text of " + units::counted(recovered, "tab") + '.');
}

void Documents::reopenFiles() {
  const QSettings settings;
  Document* front = all_.isEmpty() ? nullptr : current_;  // recovered text matters most
  for (const QString& path : settings.value(kOpenKey).toStringList()) {
    const Result<Document*> document = open(path);
    if (!document) {
      workbench_.notify(document.error().message);
    } else if (front == nullptr && path == settings.value(kCurrentKey).toString()) {
      front = *document;
    }
  }
  if (front != nullptr) setCurrent(*front);
}

void Documents::reveal(const QString& file, TextPosition position) {
  if (file != current_->name()) {
    if (!QFileInfo(file).isFile()) return;
    if (const Result<Document*> other = open(file); !other) {
      workbench_.notify(other.error().message);
      return;
    }
  }
  current_->moveCaretTo(position);
  emit focusWanted();
}

void Documents::setSecondCaret(const std::optional<TextPosition>& position) {
  if (std::exchange(secondCaret_, position) != position) emit caretMoved();
}

void Documents::goTo(TextPosition position) {
  if (secondCaret_) {
    emit secondCaretWanted(position);
  } else {
    reveal(current_->name(), position);
  }
}

Result<void> Documents::save(Document& document, const QString& path) {
  KERNELPAD_TRY(document.saveAs(path));
  rememberRecent(document.name());
  return {};
}

void Documents::release(const Document& document) {
  drafts_.release(document);
  if (document.historyKey() != document.name()) emit historyAbandoned(document.historyKey());
}

void Documents::close(Document& document) {
  const qsizetype index = all_.indexOf(&document);
  release(document);
  all_.removeAt(index);
  if (all_.isEmpty()) createNew();
  if (current_ == &document) setCurrent(*all_[std::min(index, all_.size() - 1)]);
  emit closed(&document);
  document.deleteLater();
}

void Documents::releaseAll() {
  QStringList paths;
  for (const Document* document : std::as_const(all_)) {
    release(*document);
    if (document->hasFile()) paths.append(document->name());
  }
  changeSettings([&](QSettings& settings) {
    settings.setValue(kOpenKey, paths);
    settings.setValue(kCurrentKey, current_->name());
  });
}

QStringList Documents::recentFiles() { return QSettings().value(kRecentKey).toStringList(); }

void Documents::forgetRecentFiles() { removeSetting(kRecentKey); }

}  // namespace kernelpad::ui
