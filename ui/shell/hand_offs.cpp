#include "ui/shell/hand_offs.h"

#include <QJsonDocument>

#include "core/report/exports.h"
#include "core/report/json.h"
#include "core/report/phrases.h"
#include "ui/kit/controls.h"
#include "ui/kit/output_chooser.h"

namespace kernelpad::ui {

HandOffs::HandOffs(Session& session, const Actions& actions, QWidget* parent)
    : QObject(parent), session_(session), actions_(actions), window_(parent) {
  setObjectName("hand-offs");
  connect(actions.sanitize, &QAction::triggered, this, &HandOffs::sanitize);
  connect(actions.profile, &QAction::triggered, this, [this] {
    if (const QString path = choosePath("Write an Nsight Compute Report", ".ncu-rep");
        !path.isEmpty())
      profileTo(path);
  });
  connect(actions.exportProgram, &QAction::triggered, this, [this] {
    if (const QString path = choosePath("Export as a Program", "_main.cu"); !path.isEmpty())
      exportProgramTo(path);
  });
  connect(actions.exportResult, &QActionGroup::triggered, this, [this](const QAction* chosen) {
    const QString format = chosen->data().toString();
    if (const QString path = choosePath("Export the Result", '.' + format); !path.isEmpty())
      conclude(exportResultTo(path, format), path);
  });
  connect(&session, &Session::stopWanted, this, [this] {
    if (!tools_.busy()) return;
    tools_.stop();
    session_.setClaim({});
  });
}

void HandOffs::present(const VariantResult* variant) {
  variant_ = variant != nullptr ? variant->name : QString();
  const Document& document = *session_.document();
  const bool finished = variant != nullptr && !document.result()->busy();
  const bool onGpu = finished && !document.result()->device.simulated && !session_.deviceBusy() &&
                     variant->verdict != Verdict::Timeout;
  actions_.exportResult->setEnabled(finished);
  actions_.sanitize->setEnabled(onGpu && document.resultIsCurrent());
  actions_.profile->setEnabled(onGpu && variant->verdict != Verdict::Fault);
}

QString HandOffs::choosePath(const QString& title, const QString& ending) const {
  const QFileInfo source(session_.document()->name());
  return chooseFileToWrite(
      window_, {title, source.absoluteDir().filePath(source.completeBaseName() + ending),
                "*." + QFileInfo(ending).suffix()});
}

void HandOffs::conclude(const Result<void>& outcome, const QString& path) {
  if (outcome) {
    emit session_.notice("Wrote " + path + '.');
  } else {
    // Later, because this may be a worker's reply, which must not wait for the user.
    QTimer::singleShot(0, this, [this, outcome] { tell(window_, outcome.error()); });
  }
}

void HandOffs::sanitize() {
  const QPointer<Document> document = session_.document();
  const RunResult run = *document->result();
  session_.setClaim("Running it again under compute-sanitizer…");
  tools_.sanitize(run, variant_,
                  [this, document, run, variant = variant_](const Result<QList<Fault>>& findings) {
                    session_.setClaim({});
                    if (!findings) conclude(tl::unexpected(findings.error()), {});
                    if (!findings || !document) return;
                    RunResult amended = run;
                    amended.variant(variant).takeSanitizerFindings(*findings);
                    document->setRun(amended, document->resultText());
                    const Fault first = findings->value(0);
                    if (findings->isEmpty())
                      emit session_.notice(amended.variant(variant).notes.last());
                    if (first.line && document->resultIsCurrent())
                      document->moveCaretTo({*first.line});
                  });
}

void HandOffs::profileTo(const QString& path) {
  const Document& document = *session_.document();
  if (!document.result() || session_.deviceBusy()) return;
  session_.setClaim("Profiling it with Nsight Compute…");
  const bool onDisk =
      document.hasFile() && !document.hasUnsavedText() && document.resultIsCurrent();
  tools_.profile(
      *document.result(), variant_, onDisk, [this, path](const Result<QByteArray>& report) {
        session_.setClaim({});
        conclude(report.and_then([&](const QByteArray& bytes) { return writeFile(path, bytes); }),
                 path);
      });
}

void HandOffs::exportProgramTo(const QString& path) {
  compiler_.exportProgram(
      session_.compileRequest(CompileGoal::Code), [this, path](const ExportedProgram& exported) {
        compiler_.stop();
        conclude(exported.textOrWhyNot().and_then(
                     [&](const QString& text) { return writeFile(path, text.toUtf8()); }),
                 path);
      });
}

Result<void> HandOffs::exportResultTo(const QString& path, const QString& format) const {
  const Document& document = *session_.document();
  const RunReport report{document.resultText().source, document.resultText().compilation,
                         document.result(), session_.assessments()};
  if (format == "json") return writeFile(path, QJsonDocument(json::run(report)).toJson());
  return writeFile(path, (format == "csv" ? csvOf(report) : htmlOf(report)).toUtf8());
}

}  // namespace kernelpad::ui
