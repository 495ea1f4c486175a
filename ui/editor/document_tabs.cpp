#include "ui/editor/document_tabs.h"

#include <QFileDialog>
#include <QTabBar>

#include "core/base/units.h"
#include "core/source/input_files.h"
#include "ui/editor/language_service.h"
#include "ui/kit/controls.h"

namespace kernelpad::ui {
namespace {

constexpr const char* kSourceFilter = "CUDA source (*.cu *.cuh *.h);;All files (*)";

}  // namespace

DocumentTabs::DocumentTabs(Context& context) : WindowPart(context) {
  setDocumentMode(true);
  setTabsClosable(true);
  setMovable(true);
  tabBar()->setAccessibleName("Open files");
  connect(tabBar(), &QTabBar::tabMoved, &documents_, &Documents::move);
  connect(this, &QTabWidget::tabCloseRequested, this,
          [this](int index) { closeDocument(*documents_.all()[index]); });
  connect(this, &QTabWidget::currentChanged, this, [this] {
    if (editor() != nullptr) documents_.setCurrent(editor()->shown());
  });

  connect(&documents_, &Documents::opened, this, &DocumentTabs::addEditor);
  connect(&documents_, &Documents::closed, this, [this](const Document* document) {
    DocumentEditor* closed = editorOf(*document);
    removeTab(indexOf(closed));
    closed->deleteLater();
  });
  connect(&documents_, &Documents::currentChanged, this, [this] {
    workbench_.show("Playground");
    setCurrentWidget(editorOf(documents_.current()));
  });
  connect(&documents_, &Documents::focusWanted, this, [this] {
    workbench_.show("Playground");
    giveFocusTo(*editor());
  });
  addCommands();
}

void DocumentTabs::addCommands() {
  const MenuSection opening = commands_.section("File", 1, this);
  opening.add("newFile", {"&New", {QKeySequence::New}}, [this] { documents_.createNew(); });
  opening.add("open", {"&Open…", {QKeySequence::Open}}, [this] {
    for (const QString& path :
         QFileDialog::getOpenFileNames(this, "Open", startFolder(), kSourceFilter))
      open(path);
  });
  QMenu* recent = opening.addMenu("Recent", "Open &Recent");
  connect(recent, &QMenu::aboutToShow, this, [this, recent] { listRecentFiles(*recent); });
  QMenu* examples = opening.addMenu("Examples", "Open &Example");
  for (const QString& name : QDir(":/kernels").entryList(QDir::Files))
    examples->addAction(name, this, [this, name] { documents_.openExample(name); });

  const MenuSection saving = commands_.section("File", 2, this);
  saving.add("save", {"&Save", {QKeySequence::Save}}, [this] { save(edited()); });
  saving.add("saveAs", {"Save &As…", {{"Ctrl+Shift+S"}}}, [this] { saveAs(edited()); });
  saving.add("saveAll", {"Save A&ll", {{"Ctrl+Alt+S"}}}, [this] { saveAll(); });
  saving.addMenu("Export", "Ex&port");
  commands_.section("File", 3, this).add("closeFile", {"&Close", {{"Ctrl+W"}}}, [this] {
    if (!closesAnotherView()) closeDocument(documents_.current());
  });
  // The tabs' own keys need their bar, which is hidden while presenting.
  const auto stepBy = [this](int steps) {
    return [this, steps] { setCurrentIndex((currentIndex() + count() + steps) % count()); };
  };
  const MenuSection moving = commands_.section("File", 3, this);
  moving.add("nextFile", {"Ne&xt Tab", {{"Ctrl+Tab"}}}, stepBy(1));
  moving.add("previousFile", {"Pre&vious Tab", {{"Ctrl+Shift+Tab"}, {"Ctrl+Shift+Backtab"}}},
             stepBy(-1));
}

void DocumentTabs::listRecentFiles(QMenu& menu) {
  menu.clear();
  const QStringList paths = Documents::recentFiles();
  for (const QString& path : paths)
    menu.addAction(QString(path).replace('&', "&&"), this, [this, path] { open(path); });
  menu.addSeparator();
  menu.addAction("Clear the List", &Documents::forgetRecentFiles)->setEnabled(!paths.isEmpty());
}

void DocumentTabs::addEditor(Document* document) {
  auto* added = new DocumentEditor(*document);
  added->assistWith(context_.get<LanguageService>());
  const auto retitle = [this, added, document] {
    const int index = indexOf(added);
    setTabText(index,
               document->title().replace('&', "&&") + (document->hasUnsavedText() ? " •" : ""));
    setTabToolTip(index,
                  plainToolTip(document->hasFile() ? document->name() : "Not saved to a file"));
  };
  connect(document, &Document::savingStateChanged, added, retitle);
  connect(added, &CodeEditor::pasteRefused, &workbench_, &Workbench::notify);
  addTab(added, {});
  retitle();
}

DocumentEditor* DocumentTabs::editorOf(const Document& document) const {
  for (int index = 0; index < count(); ++index) {
    auto* each = static_cast<DocumentEditor*>(widget(index));
    if (&each->shown() == &document) return each;
  }
  return nullptr;
}

void DocumentTabs::open(const QString& path) {
  if (const Result<Document*> opened = documents_.open(path); !opened) tell(this, opened.error());
}

void DocumentTabs::protectFiles(ProtectedFiles& files) const {
  for (const Document* document : documents_.all()) {
    if (document != &documents_.current() && document->hasFile())
      files.add(document->name(), "open in another tab");
    protectInputs(files, document->name(), document->utf8(), document->includeFolders());
  }
}

QString DocumentTabs::startFolder() const {
  const Document& document = documents_.current();
  return document.hasFile() ? QFileInfo(document.name()).path() : QDir::currentPath();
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
  const Result<void> saved = Documents::save(document, path);
  if (!saved) tell(this, saved.error());
  return saved.has_value();
}

bool DocumentTabs::save(Document& document) {
  return document.hasFile() ? write(document, document.name()) : saveAs(document);
}

void DocumentTabs::saveAll() {
  int saved = 0;
  for (Document* document : QList(documents_.all())) {
    if (!document->hasUnsavedText()) continue;
    // The user must see which text is being given a name.
    if (!document->hasFile()) documents_.setCurrent(*document);
    if (!save(*document)) return;
    ++saved;
  }
  workbench_.notify(saved > 0 ? "Saved " + units::counted(saved, "file") + '.'
                              : "Nothing is unsaved.");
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
  documents_.setCurrent(document);
  const int answer =
      ask(this, "Save the changes to " + document.title() + '?',
          QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
  return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(document));
}

bool DocumentTabs::closeDocument(Document& document) {
  if (!confirmClosing(document)) return false;
  documents_.close(document);
  return true;
}

bool DocumentTabs::confirmClosingAll() {
  if (!std::ranges::all_of(QList(documents_.all()),
                           [this](Document* document) { return confirmClosing(*document); }))
    return false;
  documents_.releaseAll();
  return true;
}

}  // namespace kernelpad::ui
