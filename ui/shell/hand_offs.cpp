#include "ui/shell/hand_offs.h"

#include <QDir>
#include <QJsonDocument>

#include "core/report/exports.h"
#include "core/report/json.h"
#include "ui/kit/controls.h"
#include "ui/kit/output_chooser.h"
#include "ui/state/current_run.h"

namespace kernelpad::ui {

HandOffs::HandOffs(Context& context, QWidget* parent)
    : QObject(parent), WindowPart(context), window_(parent) {
  setObjectName("hand-offs");
  const MenuSection tools = commands_.section("Run", 4, this);
  QAction* sanitizer =
      tools.add("sanitize",
                {.text = "Run under compute-saniti&zer",
                 .brief = "Run the sanitizer",
                 .toolTip = "Run it again under compute-sanitizer, and mark the lines at fault"},
                [this] { sanitize(); });
  QAction* profiler = tools.add("profile",
                                {.text = "Pro&file with Nsight Compute…",
                                 .brief = "Profile…",
                                 .toolTip = "Write an Nsight Compute report of this variant"},
                                [this] {
                                  const QString path =
                                      choosePath("Write an Nsight Compute Report", ".ncu-rep");
                                  if (!path.isEmpty()) profileTo(path);
                                });
  commands_.section("Export", 1, this).add("exportProgram", {"As a &Program for nvcc…"}, [this] {
    const QString path = choosePath("Export as a Program", "_main.cu");
    if (!path.isEmpty()) exportProgramTo(path);
  });
  QActionGroup* formats =
      commands_.section("Export", 2, this)
          .addFormats("Result", {"html", "json", "csv"}, [this](const QString& format) {
            const QString path = choosePath("Export the Result", '.' + format);
            if (!path.isEmpty()) conclude(exportResultTo(path, format), path);
          });

  const auto offer = [=, this] {
    const Document& document = shown_.document();
    const VariantResult* variant = shown_.variant();
    const bool finished = variant != nullptr && !document.result()->busy();
    const bool free = finished && !lease_.busy();
    formats->setEnabled(finished);
    sanitizer->setEnabled(free && document.resultIsCurrent() &&
                          ToolJob::canSanitize(*document.result(), *variant));
    profiler->setEnabled(free && ToolJob::canProfile(*document.result(), *variant));
  };
  connectAll(&shown_, {&ShownResult::variantChanged, &ShownResult::outdated}, this, offer);
  connect(&context.get<CurrentRun>(), &CurrentRun::activityChanged, this, offer);
}

QString HandOffs::choosePath(const QString& title, const QString& ending) const {
  const QFileInfo source(shown_.document().name());
  return chooseFileToWrite(
      window_, {title, source.absoluteDir().filePath(source.completeBaseName() + ending),
                "*." + QFileInfo(ending).suffix()});
}

void HandOffs::conclude(const Result<void>& outcome, const QString& path) {
  if (outcome) {
    workbench_.notify("Wrote " + path + '.');
  } else {
    // Later, because this may be a worker's reply, which must not wait for the user.
    QTimer::singleShot(0, this, [this, outcome] { tell(window_, outcome.error()); });
  }
}

void HandOffs::sanitize() {
  const QPointer<Document> document = &shown_.document();
  const QString name = shown_.variant()->name;
  tools_.sanitize(*document->result(), {name},
                  [this, document, name, before = shown_.variant()->faults.size()](
                      RunResult amended, const Result<void>& outcome) {
                    if (!outcome) conclude(outcome, {});
                    if (!outcome || !document) return;
                    const bool found = amended.variant(name).faults.size() > before;
                    document->setRun(amended, document->resultText());
                    const VariantResult& variant = amended.variant(name);
                    const auto placed = std::ranges::find_if(
                        variant.faults, &std::optional<int>::has_value, &Fault::line);
                    if (found && placed != variant.faults.end() && document->resultIsCurrent()) {
                      document->moveCaretTo({*placed->line});
                    } else if (!variant.notes.isEmpty()) {
                      workbench_.notify(variant.notes.last());
                    }
                  });
}

void HandOffs::profileTo(const QString& path) {
  const Document& document = shown_.document();
  if (!document.result() || lease_.busy()) return;
  const bool onDisk =
      document.hasFile() && !document.hasUnsavedText() && document.resultIsCurrent();
  tools_.profile(*document.result(), shown_.variant()->name, onDisk, path, Blocking::Refused,
                 [this, path](const Result<void>& outcome) { conclude(outcome, path); });
}

void HandOffs::exportProgramTo(const QString& path) {
  compiler_.exportProgram(
      compile_.request(CompileGoal::Program), [this, path](const ExportedProgram& program) {
        compiler_.stop();
        const auto write = [&](const QString& text) { return writeFile(path, text.toUtf8()); };
        conclude(program.textOrWhyNot().and_then(write), path);
      });
}

Result<void> HandOffs::exportResultTo(const QString& path, const QString& format) const {
  const RunReport report = shown_.report();
  if (format == "json") return writeFile(path, QJsonDocument(json::run(report)).toJson());
  return writeFile(path, (format == "csv" ? csvOf(report) : htmlOf(report)).toUtf8());
}

}  // namespace kernelpad::ui
