#include "ui/state/current_program.h"

#include <QDir>
#include <QProcess>
#include <QRegularExpression>

#include "core/report/phrases.h"
#include "core/report/program_text.h"
#include "ui/state/current_run.h"
#include "ui/state/documents.h"
#include "ui/state/hardware.h"
#include "ui/state/trusted_folders.h"

namespace kernelpad::ui {
namespace {

constexpr qint64 kInputPieceBytes = 64 << 10;

/// Such as "sum-reduce" beside sum.cu, or "sum-reduce-2" if that is taken.
QString newExperimentFolder(const QString& mainFile, const QString& kernel) {
  static const QRegularExpression beforeName(R"(.*::|\W)");
  const QFileInfo file(mainFile);
  const QString first = file.dir().filePath(file.completeBaseName().left(40) + '-' +
                                            kernel.section('<', 0, 0).remove(beforeName).left(40));
  QString folder = first;
  for (int number = 2; QFileInfo::exists(folder) || QFileInfo(folder).isSymLink(); ++number)
    folder = first + '-' + QString::number(number);
  return folder;
}

}  // namespace

CurrentProgram::CurrentProgram(Context& context)
    : workbench_(context.get<Workbench>()),
      machines_(context.get<MachineRoster>()),
      hardware_(context.get<Hardware>()),
      documents_(context.get<Documents>()),
      chosen_(context.get<ChosenProgram>()),
      lease_(context.get<DeviceLease>()),
      kernels_(context.get<CurrentRun>()) {
  connect(&kernels_, &CurrentRun::stopping, this, [this] {
    // The lease ends its holder, once a place in a remote queue has been given up.
    if (!holdsLease_ || waiting_ != Waiting::No) stop();
  });
  connect(&machines_, &MachineRoster::linksChanged, this, &CurrentProgram::changed);
  connect(&chosen_, &ChosenProgram::fileEdited, this, &CurrentProgram::noteEdit);
  connect(&chosen_, &ChosenProgram::changed, this, [this] {
    waiting_ = Waiting::No;
    emit changed();
  });
  connect(&documents_, &Documents::closed, this, [this](const Document* closed) {
    if (const auto record = records_.take(closed); record && record == runner_) stop();
  });
  connect(&hardware_, &Hardware::surveyed, this, &CurrentProgram::startIfDue);
  connect(&TrustedFolders::instance(), &TrustedFolders::changed, this, &CurrentProgram::startIfDue);
  // Later, since the document is still being saved.
  connect(&documents_, &Documents::renamed, this, &CurrentProgram::startIfDue,
          Qt::QueuedConnection);
  auto* poll = new QTimer(this);
  poll->callOnTimeout(this, [this] {
    if (const auto shown = shownRecord(); shown && shown->files.checkDisk()) emit changed();
  });
  poll->start(1000);
}

std::shared_ptr<ProgramRecord> CurrentProgram::shownRecord() const {
  return chosen_.document() != nullptr ? records_.value(chosen_.document()) : runner_;
}

QString CurrentProgram::obstacle() const {
  return runner_ && runner_ == shownRecord() ? waitingFor(job_.order().build.device) : QString();
}

void CurrentProgram::noteEdit(const QString& name) {
  bool outdates = false;
  for (const std::shared_ptr<ProgramRecord>& record : std::as_const(records_)) {
    if (record->files.outdated()) continue;
    record->files.noteEdit(name);
    outdates = outdates || record->files.outdated();
  }
  if (outdates) emit changed();
}

bool CurrentProgram::run() {
  chosen_.update();
  if (chosen_.document() == nullptr) return false;
  // It is that file's folder that the commands for saving and trusting must act on.
  if (!TrustedFolders::trusts(chosen_.document()->name()))
    documents_.setCurrent(*chosen_.document());
  waiting_ = Waiting::ForDevices;
  startIfDue();
  return true;
}

void CurrentProgram::stop() {
  const bool waited = std::exchange(waiting_, Waiting::No) != Waiting::No;
  job_.stop();
  if (waited) emit changed();
}

void CurrentProgram::startIfDue() {
  const Document* main = chosen_.document();
  if (waiting_ == Waiting::No || main == nullptr) return;
  waiting_ = TrustedFolders::trusts(main->name()) ? Waiting::ForDevices : Waiting::ForTrust;
  if (waiting_ == Waiting::ForDevices && hardware_.report()) {
    stop();
    const auto record = std::make_shared<ProgramRecord>();
    record->number = ++runs_;
    records_[main] = record;
    const Result<void> started =
        prepare(*main, *record).and_then([&] { return start(record, record->order); });
    if (!started) {
      record->execution.stage = Execution::Stage::Ended;
      record->execution.problem = started.error();
    }
  }
  emit changed();
}

Result<void> CurrentProgram::prepare(const Document& document, ProgramRecord& record) const {
  record.order.build.files = {{document.name()}};
  const Result<BuildRequest> request = chosen_.request(document, record.files);
  KERNELPAD_TRY(request);
  const ProgramChoices choices = ProgramChoices::storedFor(document.name());
  const bool local = request->device.machine.isEmpty();
  record.order = {*request,
                  {.arguments = QProcess::splitCommand(choices.arguments),
                   .folder = local ? pathFrom(document.name(), choices.folder) : choices.folder,
                   .timeLimitSeconds = static_cast<double>(choices.timeLimitSeconds),
                   .typedInput = choices.inputFile.isEmpty()}};
  if (!choices.inputFile.isEmpty()) record.inputFile = pathFrom(document.name(), choices.inputFile);
  return {};
}

Result<void> CurrentProgram::start(const std::shared_ptr<ProgramRecord>& record,
                                   const ProgramOrder& order) {
  if (!record->inputFile.isEmpty()) {
    input_.setFileName(record->inputFile);
    // Reading a pipe would hold up the window.
    if (const QFileInfo file(record->inputFile); file.exists() && !file.isFile())
      return usageProblem("The input " + record->inputFile + " is not an ordinary file.");
    if (!input_.open(QIODevice::ReadOnly))
      return usageProblem(
          QString("Cannot read the input %1: %2.").arg(record->inputFile, input_.errorString()));
  }
  machines_.connectTo(order.build.device.machine);
  if (!order.build.device.simulated) {
    lease_.claim("A program is using the device.", [this] { job_.stop(); });
    holdsLease_ = true;
  }
  runner_ = record;
  job_.start(order, std::bind_front(&CurrentProgram::take, this));
  feedInput();
  return {};
}

/// One piece at a time, so that a huge file fills no memory.
void CurrentProgram::feedInput() {
  if (!input_.isOpen()) return;
  const QByteArray piece = input_.read(kInputPieceBytes);
  if (piece.isEmpty()) input_.close();
  job_.sendInput(piece);
}

void CurrentProgram::take(const Execution& execution, const ProgramUpdate& update) {
  const std::shared_ptr<ProgramRecord> record = runner_;
  const bool captures = capturing();
  const bool news = update.faults || execution.stage != record->execution.stage ||
                    execution.outputCut != record->execution.outputCut;
  if (update.tookInput) feedInput();
  if (!captures) keep(execution, update, *record);
  if (!execution.busy()) {
    runner_.reset();
    input_.close();
    if (std::exchange(holdsLease_, false)) lease_.release();
  }
  if (captures && execution.stage == Execution::Stage::Ended) {
    if (const Result<void> opened = openExperiment(execution); !opened)
      record->captureTrouble = "No experiment was made. " + phrases::problem(opened.error());
  }
  if (captures ? !execution.busy() : news) emit changed();
  if (!captures) emit grew();
}

void CurrentProgram::keep(const Execution& execution, const ProgramUpdate& update,
                          ProgramRecord& record) {
  record.transcript.add(Transcript::Voice::Output, update.output);
  record.transcript.add(Transcript::Voice::Errors, update.errorOutput);
  if (!execution.busy()) record.transcript.finish();
  if (record.execution.stage == Execution::Stage::Building &&
      execution.stage != Execution::Stage::Building) {
    record.files.addRead(execution.compilation.dependencies);
    if (const Document* main = records_.key(runner_)) chosen_.noteBuild(*main, record.files);
  }
  // To share the job's copy would have each update copy all the output so far.
  if (execution.stage == Execution::Stage::Running && record.execution.stage == execution.stage) {
    record.execution.add(update);
  } else {
    record.execution = execution;
  }
}

bool CurrentProgram::takesInput() const {
  return runner_ && runner_ == shownRecord() && !capturing() && runner_->inputFile.isEmpty() &&
         !runner_->inputEnded;
}

void CurrentProgram::type(const QString& text) {
  if (!takesInput() || text.isEmpty()) return;
  runner_->typed += text.toUtf8();
  runner_->transcript.add(Transcript::Voice::Input, text.toUtf8());
  job_.sendInput(text.toUtf8());
  emit grew();
}

void CurrentProgram::endInput() {
  if (!takesInput()) return;
  runner_->inputEnded = true;
  job_.sendInput({});
  emit changed();
}

std::optional<FileEdit> CurrentProgram::offeredEdit() const {
  const ProgramRecord* shown = record();
  return shown != nullptr && !shown->files.outdated() ? shown->execution.offeredEdit()
                                                      : std::nullopt;
}

void CurrentProgram::applyOfferedEdit() {
  const std::optional<FileEdit> edit = offeredEdit();
  if (!edit) return;
  const Result<Document*> opened = documents_.open(edit->file);
  const std::optional<QString> edited = opened ? withEdit((*opened)->text(), *edit) : std::nullopt;
  if (!edited) {
    workbench_.notify(opened ? (*opened)->title() + " has changed since the edit was offered."
                             : opened.error().message);
    return;
  }
  (*opened)->setText(*edited);
  documents_.reveal((*opened)->name(), {edit->replacement.line, edit->replacement.column});
  run();
}

void CurrentProgram::makeExperiment(const ProgramEvent& launch) {
  const std::shared_ptr<ProgramRecord> shown = shownRecord();
  if (!shown || busy()) return;
  ProgramOrder order = shown->order;
  order.settings.capture = {launch.name, launch.number};
  shown->captureTrouble.clear();
  if (!TrustedFolders::trusts(order.build.files.first().name)) {
    shown->captureTrouble = "The program must run again, and its folder is no longer trusted.";
  } else if (const Result<void> started = start(shown, order); !started) {
    shown->captureTrouble = started.error().message;
  } else if (shown->inputFile.isEmpty()) {
    if (!shown->typed.isEmpty()) job_.sendInput(shown->typed);
    job_.sendInput({});
  }
  emit changed();
}

Result<void> CurrentProgram::openExperiment(const Execution& execution) {
  if (execution.problem) return tl::unexpected(*execution.problem);
  if (!execution.captured) {
    const auto error =
        std::ranges::find(execution.faults, Diagnostic::Severity::Error, &ProgramFault::severity);
    return codeProblem(error != execution.faults.end() ? error->message
                                                       : phrases::outcome(execution) + '.');
  }
  const ProgramOrder& order = job_.order();
  const QString folder =
      newExperimentFolder(order.build.files.first().name, order.settings.capture->kernel);
  KERNELPAD_TRY(
      saveExperiment(execution, order.build, folder).and_then([this](const QString& path) {
        return documents_.open(path);
      }));
  kernels_.run();
  workbench_.show("Result");
  workbench_.show("Buffers");
  workbench_.notify("The launch is now an experiment, with its data, in " + folder + '.');
  return {};
}

}  // namespace kernelpad::ui
