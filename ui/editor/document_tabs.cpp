#include "ui/editor/document_tabs.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QSettings>
#include <QTabBar>
#include <QUuid>

#include "core/base/files.h"
#include "core/base/units.h"
#include "core/source/input_files.h"
#include "ui/kit/controls.h"
#include "ui/kit/plain_label.h"
#include "ui/kit/settings_writer.h"

namespace kernelpad::ui {
namespace {

constexpr const char* kSourceFilter = "CUDA source (*.cu *.cuh *.h);;All files (*)";

constexpr const char* kRecentKey = "files/recent";
constexpr const char* kOpenKey = "files/open";
constexpr const char* kCurrentKey = "files/current";
constexpr qsizetype kMostRecentFiles = 10;

void rememberRecent(const QString& path) {
  QStringList paths = QStringList{path} + DocumentTabs::recentFiles();
  paths.removeDuplicates();
  storeSetting(kRecentKey, paths.mid(0, kMostRecentFiles));
}

}  // namespace

DocumentTabs::DocumentTabs() {
  setDocumentMode(true);
  setTabsClosable(true);
  setMovable(true);
  tabBar()->setAccessibleName("Open files");
  connect(&drafts_, &DraftKeeper::failed, this, &DocumentTabs::notice);
  // Polled, because a watch ends when an editor replaces the file, and sees nothing over NFS.
  auto* poll = new QTimer(this);
  poll->callOnTimeout(this, [this] {
    for (Document* document : documents()) document->checkDisk();
  });
  poll->start(400);
  connect(this, &QTabWidget::tabCloseRequested, this,
          [this](int index) { closeDocument(*documents()[index]); });
  connect(this, &QTabWidget::currentChanged, this, [this] {
    if (current() != nullptr) emit currentDocumentChanged(current());
  });
}

Document* DocumentTabs::current() const { return static_cast<Document*>(currentWidget()); }

QList<Document*> DocumentTabs::documents() const {
  QList<Document*> all;
  for (int index = 0; index < count(); ++index) all.append(static_cast<Document*>(widget(index)));
  return all;
}

Document* DocumentTabs::add(const QString& name, const TextFile& file, const QString& historyKey,
                            const std::shared_ptr<Draft>& draft) {
  auto* document = new Document(name, file, historyKey);
  drafts_.keep(*document, draft);
  connect(document, &Document::reloaded, this, [this, document] {
    emit notice(document->title() + " was changed by another program, and is reloaded.");
  });
  const auto retitle = [this, document] { updateTitle(*document); };
  connect(document, &Document::savingStateChanged, this, retitle);
  connect(document, &Document::renamed, this, retitle);
  connect(document, &CodeEditor::pasteRefused, this, &DocumentTabs::notice);
  setCurrentIndex(addTab(document, {}));
  retitle();
  document->setFocus();
  return document;
}

void DocumentTabs::updateTitle(Document& document) {
  const int index = indexOf(&document);
  setTabText(index, document.title().replace('&', "&&") + (document.hasUnsavedText() ? " •" : ""));
  setTabToolTip(index, plainToolTip(document.hasFile() ? document.name() : "Not saved to a file"));
}

void DocumentTabs::createNew() {
  const QList<Document*> all = documents();
  QString name = "untitled.cu";
  for (int number = 2; std::ranges::find(all, name, &Document::name) != all.end(); ++number) {
    name = QString("untitled%1.cu").arg(number);
  }
  // The name will be used again, for other text.
  add(name, {}, QUuid::createUuid().toString());
}

void DocumentTabs::openExample(const QString& fileName) {
  add(fileName, {QString::fromUtf8(resource("kernels/" + fileName))});
}

Document* DocumentTabs::open(const QString& path) {
  const QFileInfo wanted(path);
  for (Document* document : documents()) {
    if (!document->hasFile() || !wanted.exists() || QFileInfo(document->name()) != wanted) continue;
    setCurrentWidget(document);
    return document;
  }
  const Result<TextFile> file = readTextFile(path);
  if (!file) {
    tell(this, file.error());
    return nullptr;
  }
  if (file->form.damaged)
    emit notice(wanted.fileName() + " has bytes that are not UTF-8. They are shown as \uFFFD.");
  rememberRecent(wanted.absoluteFilePath());
  return add(wanted.absoluteFilePath(), *file);
}

void DocumentTabs::recoverDrafts() {
  int recovered = 0;
  const Draft::Found found = Draft::adoptAbandoned();
  for (const QString& sentence : found.leftAlone) emit notice(sentence);
  for (const std::shared_ptr<Draft>& draft : found.adopted) {
    const Result<DraftContents> contents = draft->read();
    if (!contents) {
      emit notice(contents.error().message);
      continue;
    }
    // It starts from the file, so that undo leads back to that.
    const bool hasFile = QFileInfo(contents->name).isAbsolute();
    add(contents->name, hasFile ? readTextFile(contents->name).value_or(TextFile()) : TextFile(),
        contents->historyKey, draft)
        ->restore(*contents);
    ++recovered;
  }
  if (recovered > 0)
    emit notice("Recovered the unsaved text of " + units::counted(recovered, "tab") + '.');
}

void DocumentTabs::reopenFiles() {
  const QSettings settings;
  Document* front = current();  // recovered text matters most
  for (const QString& path : settings.value(kOpenKey).toStringList()) {
    // No dialog should stand before the window.
    if (const Result<TextFile> file = readTextFile(path); !file) {
      emit notice(file.error().message);
      continue;
    }
    Document* document = open(path);
    if (front == nullptr && path == settings.value(kCurrentKey).toString()) front = document;
  }
  if (front != nullptr) setCurrentWidget(front);
}

QStringList DocumentTabs::recentFiles() { return QSettings().value(kRecentKey).toStringList(); }

void DocumentTabs::forgetRecentFiles() { removeSetting(kRecentKey); }

void DocumentTabs::protectFiles(ProtectedFiles& files) const {
  for (const Document* document : documents()) {
    if (document != current() && document->hasFile())
      files.add(document->name(), "open in another tab");
    protectInputs(files, document->name(), document->utf8(), document->includeFolders());
  }
}

QString DocumentTabs::startFolder() const {
  return current()->hasFile() ? QFileInfo(current()->name()).path() : QDir::currentPath();
}

void DocumentTabs::chooseAndOpen() {
  for (const QString& path :
       QFileDialog::getOpenFileNames(this, "Open", startFolder(), kSourceFilter))
    open(path);
}

bool DocumentTabs::write(Document& document, const QString& path) {
  document.checkDisk();
  const auto declines = [&](const char* warning) {
    return QFileInfo(path) == QFileInfo(document.name()) &&
           ask(this, document.title() + warning, QMessageBox::Save | QMessageBox::Cancel,
               QMessageBox::Cancel) != QMessageBox::Save;
  };
  if (document.onDisk() == Document::OnDisk::Changed &&
      declines(" was changed by another program. Saving replaces that version with this one."))
    return false;
  if (document.form().damaged &&
      declines(" is not UTF-8, so some of its characters could not be read. Saving over it "
               "replaces them with \uFFFD for good."))
    return false;
  const Result<void> saved = document.saveAs(path);
  saved ? rememberRecent(document.name()) : tell(this, saved.error());
  return saved.has_value();
}

bool DocumentTabs::save(Document& document) {
  return document.hasFile() ? write(document, document.name()) : saveAs(document);
}

bool DocumentTabs::saveAs(Document& document) {
  const QString path =
      chooseFileToWrite(this, {.title = "Save As",
                               .name = QDir(startFolder()).filePath(document.title()),
                               .filter = kSourceFilter,
                               .own = document.hasFile() ? document.name() : QString()});
  return !path.isEmpty() && write(document, path);
}

bool DocumentTabs::confirmClosing(Document& document) {
  document.checkDisk();
  if (!document.hasUnsavedText()) return true;
  setCurrentWidget(&document);
  const int answer =
      ask(this, "Save the changes to " + document.title() + '?',
          QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
  return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(document));
}

void DocumentTabs::release(const Document& document) {
  drafts_.release(document);
  if (document.historyKey() != document.name()) emit historyAbandoned(document.historyKey());
}

bool DocumentTabs::closeDocument(Document& document) {
  if (!confirmClosing(document)) return false;
  release(document);
  removeTab(indexOf(&document));
  document.deleteLater();
  if (count() == 0) createNew();
  return true;
}

bool DocumentTabs::confirmClosingAll() {
  if (!std::ranges::all_of(documents(),
                           [this](Document* document) { return confirmClosing(*document); }))
    return false;
  QStringList paths;
  for (const Document* document : documents()) {
    release(*document);
    if (document->hasFile()) paths.append(document->name());
  }
  changeSettings([&](QSettings& settings) {
    settings.setValue(kOpenKey, paths);
    settings.setValue(kCurrentKey, current()->name());
  });
  return true;
}

}  // namespace kernelpad::ui
