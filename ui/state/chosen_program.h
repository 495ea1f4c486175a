#pragma once

#include <QPointer>

#include "core/model/executable.h"
#include "ui/kit/context.h"
#include "ui/state/built_files.h"
#include "ui/state/document.h"
#include "ui/state/program_choices.h"

namespace kernelpad::ui {

class ChosenDevice;
class Documents;

/// Which whole program the current tab belongs to, and what building it takes.
class ChosenProgram : public QObject {
  Q_OBJECT

 public:
  explicit ChosenProgram(Context& context);

  /// The current one if it has a main(). Else the last that had, if the current one is among its
  /// files and headers. Else null.
  Document* document() const { return document_; }
  /// There is one, and the current tab has no //> lines to run in its place.
  bool standsAlone() const { return standsAlone_; }
  /// Those two follow each compile. This takes in what was typed since.
  void update();

  void setChoices(const QString& mainFile, const ProgramChoices& choices);
  /// With the text of every open tab as it stands. The files are added to `files`.
  Result<BuildRequest> request(const Document& mainFile, BuiltFiles& files) const;
  /// Tells it the headers of the further files.
  void noteBuild(const Document& main, const BuiltFiles& files) { built_[&main] = files; }

 signals:
  void changed();

  /// Any tab's text has changed or no longer stands for that file, or its further files are others.
  void fileEdited(const QString& name);

 private:
  void follow(const Document* document);
  bool belongsToLast(const Document& document) const;

  Documents& documents_;
  ChosenDevice& chosen_;
  QPointer<Document> last_;
  QPointer<Document> document_;
  bool standsAlone_ = false;
  QHash<const Document*, BuiltFiles> built_;
};

}  // namespace kernelpad::ui
