#include "ui/state/chosen_program.h"

#include <QFileInfo>

#include "core/source/experiment.h"
#include "core/source/host_call_sites.h"
#include "ui/state/chosen_device.h"
#include "ui/state/documents.h"

namespace kernelpad::ui {
namespace {

bool hasMain(const Document& document) {
  return document.utf8().contains("main") && definesMain({document.name(), document.utf8()});
}

/// An `options` line alone is for the program too.
bool hasExperiment(const Document& document) {
  if (!document.utf8().contains("//>")) return false;
  QList<Diagnostic> ignored;
  const Experiment lines = parseExperiment({document.name(), document.utf8()}, ignored);
  return !lines.variants.isEmpty() || !lines.storage.isEmpty() || !lines.lets.isEmpty();
}

}  // namespace

ChosenProgram::ChosenProgram(Context& context)
    : documents_(context.get<Documents>()), chosen_(context.get<ChosenDevice>()) {
  connectAll(&documents_, {&Documents::currentChanged, &Documents::compiled}, this,
             &ChosenProgram::update);
  connect(&documents_, &Documents::opened, this, &ChosenProgram::follow);
  connect(&documents_, &Documents::renamed, this,
          [this](const QString& before) { emit fileEdited(before); });
  connect(&documents_, &Documents::closed, this, [this](const Document* closed) {
    built_.remove(closed);
    if (last_ == closed) last_.clear();
    if (closed->isModified()) emit fileEdited(closed->name());
    update();
  });
}

void ChosenProgram::follow(const Document* document) {
  connect(document, &Document::edited, this, [=, this] { emit fileEdited(document->name()); });
}

bool ChosenProgram::belongsToLast(const Document& document) const {
  if (!last_ || last_ == &document || !document.hasFile()) return false;
  BuiltFiles files = built_.value(last_);
  if (last_->compilation()) files.addRead(last_->compilation()->dependencies);
  for (const QString& typed : ProgramChoices::storedFor(last_->name()).furtherFiles)
    files.addOpen(pathFrom(last_->name(), typed));
  return files.has(document.name()) && hasMain(*last_);
}

void ChosenProgram::update() {
  Document& current = documents_.current();
  const bool own = hasMain(current);
  if (own) last_ = &current;
  Document* document = own || belongsToLast(current) ? last_.data() : nullptr;
  const bool alone = document != nullptr && !hasExperiment(current);
  current.setRunsWhole(alone);
  if (document_ == document && standsAlone_ == alone) return;
  document_ = document;
  standsAlone_ = alone;
  emit changed();
}

void ChosenProgram::setChoices(const QString& mainFile, const ProgramChoices& choices) {
  const ProgramChoices before = ProgramChoices::storedFor(mainFile);
  choices.storeFor(mainFile);
  if (before.furtherFiles == choices.furtherFiles) return;
  emit fileEdited(mainFile);
  update();
}

Result<BuildRequest> ChosenProgram::request(const Document& mainFile, BuiltFiles& files) const {
  BuildRequest request{.files = {{mainFile.name(), mainFile.text()}},
                       .device = chosen_.device(),
                       .target = chosen_.target(),
                       .includeFolders = mainFile.includeFolders()};
  files.addOpen(mainFile.name());
  for (const QString& typed : ProgramChoices::storedFor(mainFile.name()).furtherFiles) {
    const QString path = pathFrom(mainFile.name(), typed);
    // The files include their headers themselves.
    if (files.has(path) || QStringList{"h", "hpp", "cuh"}.contains(QFileInfo(path).suffix()))
      continue;
    if (const Document* open = documents_.find(path)) {
      files.addOpen(path);
      request.files.append({open->name(), open->text()});
      continue;
    }
    files.addRead({FileStamp::of(path)});
    const Result<TextFile> file = readTextFile(path);
    KERNELPAD_TRY(file);
    request.files.append({path, file->text});
  }
  for (const Document* other : documents_.all()) {
    if (other->hasFile() && other->isModified() && !files.has(other->name()))
      request.headers.append({other->name(), other->text()});
  }
  return request;
}

}  // namespace kernelpad::ui
