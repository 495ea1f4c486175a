#include "ui/editor/language_service.h"

#include "ui/kit/preferences.h"
#include "ui/state/hardware.h"

namespace kernelpad::ui {
namespace {

CodeFile codeFileOf(const Document& document) {
  return {document.name(), document.utf8(), document.includeFolders(),
          document.compilation() ? document.compilation()->target : QString()};
}

}  // namespace

LanguageService::LanguageService(Context& context) : documents_(context.get<Documents>()) {
  const auto* hardware = &context.get<Hardware>();
  connect(hardware, &Hardware::surveyed, this,
          [this, hardware] { client_.setCudaFolders(hardware->cudaFolders()); });
  const auto follow = [this] { client_.setWanted(preferences().useClangd); };
  connect(&Preferences::instance(), &Preferences::changed, this, follow);
  follow();
  connect(&documents_, &Documents::edited, &warmUp_, qOverload<>(&QTimer::start));
  connect(&documents_, &Documents::currentChanged, this, [this] {
    if (client_.processId() != 0) warmUp_.start();
  });
  client_.onGivenUp = [workbench = &context.get<Workbench>()](const Problem& problem) {
    workbench->notify(problem.message + ' ' + problem.remedy);
  };
}

CodeQuestion LanguageService::wideQuestion(const Document& document, TextPosition position) const {
  CodeQuestion asked{codeFileOf(document), position.line, position.column};
  for (const Document* other : documents_.all()) {
    if (other != &document && other->name() != document.name() && !isLibraryHeader(other->name()))
      asked.others.append(codeFileOf(*other));
  }
  return asked;
}

CodeQuestion LanguageService::question(const Document& document, TextPosition position) const {
  CodeQuestion asked = wideQuestion(document, position);
  asked.others.removeIf([&](const CodeFile& other) { return !document.includes(other.name); });
  return asked;
}

bool LanguageService::isLibraryHeader(const QString& path) const {
  const QString real = QFileInfo(path).canonicalFilePath();
  const QStringList folders = client_.cudaFolders() + QStringList{"/usr/include", "/usr/lib"};
  return QFileInfo(path).isAbsolute() && std::ranges::any_of(folders, [&](const QString& folder) {
           return real.startsWith(QFileInfo(folder).canonicalFilePath() + '/');
         });
}

}  // namespace kernelpad::ui
