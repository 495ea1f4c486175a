#include "ui/shell/trust_commands.h"

#include "ui/kit/commands.h"
#include "ui/state/current_run.h"
#include "ui/state/documents.h"
#include "ui/state/trusted_folders.h"

namespace kernelpad::ui {

void addTrustCommands(Context& context, QObject& owner) {
  const auto* documents = &context.get<Documents>();
  auto* workbench = &context.get<Workbench>();
  const auto folder = [documents] { return TrustedFolders::folderOf(documents->current().name()); };
  const MenuSection menu = context.get<Commands>().section("File", 3, &owner);
  QAction* trust = menu.add(
      "trustFolder",
      {.text = "&Trust This Folder",
       .brief = "Trust this folder",
       .toolTip = "Let the files in this file's folder run host code"},
      [documents] { TrustedFolders::instance().trustFolderOf(documents->current().name()); });
  QAction* distrust = menu.add("distrustFolder", {"Stop Trusting This &Folder"}, [=] {
    TrustedFolders::instance().withdraw(folder());
    if (!TrustedFolders::paths().contains(folder()))
      workbench->notify("The files in " + folder() + " can no longer run host code.");
  });
  const auto offer = [=] {
    const bool trusted = TrustedFolders::trusts(documents->current().name());
    trust->setEnabled(!trusted && !folder().isEmpty());
    distrust->setEnabled(trusted);
  };
  offer();
  QObject::connect(documents, &Documents::currentChanged, &owner, offer);
  QObject::connect(documents, &Documents::renamed, &owner, offer);
  QObject::connect(&TrustedFolders::instance(), &TrustedFolders::changed, &owner, offer);
  // Another window may have changed the settings.
  QObject::connect(&context.get<CurrentRun>(), &CurrentRun::activityChanged, &owner, offer);
  QObject::connect(context.get<Commands>().menu("File"), &QMenu::aboutToShow, &owner, offer);
}

}  // namespace kernelpad::ui
