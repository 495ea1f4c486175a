#include "core/ipc/launcher.h"

#include <wordexp.h>

#include <QCoreApplication>
#include <QDir>
#include <QRegularExpression>

#include "core/base/version.h"
#include "core/ipc/local_stream.h"
#include "core/ipc/protocol.h"

namespace kernelpad {
namespace {

constexpr qsizetype kMostPreambleBytes = 1 << 20;
constexpr qsizetype kKeptWordBytes = 4096;
constexpr qsizetype kLongestQuote = 400;
constexpr int kSignalMilliseconds = 1500;

Problem unreached(const Machine& machine, const QString& why, const QString& remedy) {
  return {Problem::Cause::Machine, "Cannot use \"" + machine.name + "\": " + why + '.', remedy};
}

QString sameReleaseRemedy() { return QString("Install kpad %1 there.").arg(kVersion); }

}  // namespace

Result<QStringList> wordsOfCommand(const QString& command) {
  wordexp_t parsed{};
  const int error = wordexp(QFile::encodeName(command.trimmed()).constData(), &parsed, WRDE_NOCMD);
  if (error == WRDE_SYNTAX) return usageProblem("The command has a quote that is never closed.");
  if (error != 0) {
    return usageProblem(
        "The command has one of | & ; < > ( ) { } ` or a line break, but no shell runs it.",
        "Put that part in quotes, or the whole in a script.");
  }
  QStringList words;
  for (const char* word : std::span(parsed.we_wordv, parsed.we_wordc))
    words.append(QFile::decodeName(word));
  wordfree(&parsed);
  if (words.isEmpty()) return usageProblem("The command is empty.", "An example is: ssh lab7");
  return words;
}

bool mayQueueAJob(const QString& command) {
  static const QRegularExpression schedulers(R"(\b(srun|salloc|sbatch|qsub|qrsh|qlogin|bsub)\b)");
  return command.contains(schedulers);
}

Launcher::Launcher(Machine machine, QObject* parent)
    : QObject(parent), machine_(std::move(machine)) {
  connect(&process_, &QProcess::readyReadStandardOutput, this, &Launcher::readOutput);
  connect(&process_, &QProcess::readyReadStandardError, this,
          [this] { note(process_.readAllStandardError()); });
  connect(&process_, &QProcess::finished, this, [this] {
    if (signalsBlocked()) {
      deleteLater();
    } else {
      emit failed(whyItEnded());
    }
  });
  connect(&process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error != QProcess::FailedToStart) return;
    if (signalsBlocked()) deleteLater();
    emit failed(unreached(machine_, process_.program() + " did not start",
                          "Check that it is installed on this machine, and on PATH."));
  });
  signalTimer_.setInterval(kSignalMilliseconds);
  signalTimer_.callOnTimeout(this, &Launcher::signalToEnd);
  // Later, so that no failure comes before anything listens.
  QTimer::singleShot(0, this, &Launcher::start);
}

Launcher::~Launcher() {
  process_.disconnect(this);
  discard();
  while (process_.state() != QProcess::NotRunning && signalsSent_ < 3 &&
         !process_.waitForFinished(kSignalMilliseconds))
    signalToEnd();
}

void Launcher::start() {
  if (signalsBlocked()) return;
  const Result<QStringList> words = wordsOfCommand(machine_.command);
  if (!words) {
    emit failed(words.error());
    return;
  }
  // srun hands PATH on, so with a shared file system it finds this very kpad.
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  environment.insert("PATH", environment.value("PATH", "/usr/bin:/bin") + QDir::listSeparator() +
                                 QCoreApplication::applicationDirPath());
  process_.setProcessEnvironment(environment);
  process_.start(words->first(), words->mid(1) << "kpad" << "worker" << "machine");
}

void Launcher::discard() {
  if (blockSignals(true)) return;
  if (process_.state() == QProcess::NotRunning) {
    deleteLater();
    return;
  }
  // The far end leaves when its input closes. One that is still in a queue never reads that.
  process_.closeWriteChannel();
  if (!greeted_) signalToEnd();
  signalTimer_.start();
}

void Launcher::signalToEnd() {
  // Killed outright, srun would leave its job in the queue.
  if (signalsSent_++ == 0) {
    process_.terminate();
  } else {
    process_.kill();
  }
}

void Launcher::readOutput() {
  const QByteArray bytes = process_.readAllStandardOutput();
  if (signalsBlocked()) return;
  if (greeted_) {
    // A banner on standard error may be read after the greeting, but not after a reply as well.
    if (!std::exchange(replied_, true)) words_.clear();
    emit received(bytes);
    return;
  }
  preamble_ += bytes;
  if (!preamble_.contains(protocol::kGreetingStart)) note(bytes);
  lookForGreeting();
}

void Launcher::lookForGreeting() {
  // A banner may leave its last line open, and may speak of a worker too.
  static const QRegularExpression pattern(QString(protocol::kGreetingStart) +
                                          R"((\d[!-~]{0,40})(\r?)\n)");
  const QRegularExpressionMatch match = pattern.match(QString::fromLatin1(preamble_));
  if (!match.hasMatch()) {
    if (preamble_.size() > kMostPreambleBytes)
      emit failed(unreached(machine_, "it printed over 1 MiB, and no greeting from kpad",
                            "The command must run the arguments that are added to it."));
  } else if (match.captured(1) != kVersion) {
    emit failed(unreached(
        machine_, QString("it has kpad %1, and this is %2").arg(match.captured(1), kVersion),
        sameReleaseRemedy()));
  } else if (match.capturedLength(2) > 0) {
    emit failed(unreached(machine_, "the command gives kpad a terminal, which alters its messages",
                          "Leave out -t, --tty or --pty. For ssh, -T forbids one."));
  } else {
    greeted_ = true;
    words_.clear();
    const QByteArray rest = std::exchange(preamble_, {}).mid(match.capturedEnd());
    emit greeted();
    emit received(rest);
  }
}

void Launcher::note(const QByteArray& bytes) {
  const QString before = lastLine();
  words_ = (words_ + bytes).right(kKeptWordBytes);
  if (!greeted_ && lastLine() != before) emit spoke();
}

QString Launcher::lastLines(qsizetype count) const {
  static const QRegularExpression controls(R"(\x1b\[[0-9;?]*[A-Za-z]|[^\P{Cc}\n\t])");
  const QString text = QString::fromUtf8(words_).replace('\r', '\n').remove(controls);
  QStringList lines;
  for (const QString& line : text.split('\n')) lines.append(line.simplified());
  lines.removeAll(QString());
  return lines.last(std::min(count, lines.size())).join(" / ").right(kLongestQuote);
}

bool Launcher::loginWasRefused() const {
  static const QRegularExpression refusal(
      "Permission denied|authentication fail|Host key verification failed",
      QRegularExpression::CaseInsensitiveOption);
  return !greeted_ && lastLines(8).contains(refusal);
}

Problem Launcher::whyItEnded() const {
  const QString quote = lastLines(2);
  const QString account =
      "the command " + howItEnded(process_) + (quote.isEmpty() ? "" : ", saying \"" + quote + '"');
  if (greeted_)
    return {Problem::Cause::Machine,
            "The link to \"" + machine_.name + "\" dropped: " + account + '.'};

  // As sh, zsh, env, srun, docker and kubectl each put it.
  static const QRegularExpression missing(
      R"(\bkpad\W*: [^/]*(not found|No such file)|not found: kpad)");
  const QString words = lastLines(8);
  if (words.contains(missing)) {
    return unreached(machine_, "kpad was not found there",
                     sameReleaseRemedy() + " It must be on the PATH that the command gives it.");
  }
  if (words.contains("kpad: error: ROLE"))
    return unreached(machine_, "its kpad is older than this one", sameReleaseRemedy());
  return unreached(
      machine_, account,
      "In a terminal, this should print kpad's version: " + machine_.command + " kpad --version");
}

}  // namespace kernelpad
