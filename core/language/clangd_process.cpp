#include "core/language/clangd_process.h"

#include <sys/prctl.h>
#include <sys/resource.h>

#include <QJsonArray>

#include <csignal>

#include "core/language/clang_tools.h"

namespace kernelpad {
namespace {

/// CUTLASS's headers take tens of seconds on a slow machine.
constexpr std::chrono::seconds kClangdPatience{90};
constexpr rlim_t kMostClangdBytes = rlim_t{6} << 30;

QStringList clangdFlags() {
  return {// It must write nothing, and take no orders from the files of a folder that was opened.
          "--enable-config=false", "--compile_args_from=lsp", "--background-index=false",
          "--pch-storage=memory",
          // The compiler gives the errors, and a completion is only a name.
          "--clang-tidy=false", "--header-insertion=never", "--all-scopes-completion=false",
          "--completion-style=bundled",
          // Before the headers are read, it would offer every word of the file.
          "--completion-parse=always", "--use-dirty-headers", "--limit-results=300",
          "--limit-references=0", "--rename-file-limit=0", "--log=error", "-j=2"};
}

QJsonObject clientAbilities() {
  const QJsonObject signatures{
      {"signatureInformation",
       QJsonObject{{"parameterInformation", QJsonObject{{"labelOffsetSupport", true}}}}}};
  // Columns then count characters, as those of Kernelpad's diagnostics do.
  return {{"offsetEncoding", QJsonArray{"utf-32"}},
          {"general", QJsonObject{{"positionEncodings", QJsonArray{"utf-32"}}}},
          {"textDocument",
           QJsonObject{{"signatureHelp", signatures},
                       {"inactiveRegionsCapabilities", QJsonObject{{"inactiveRegions", true}}}}}};
}

}  // namespace

ClangdProcess::ClangdProcess(const QString& program, QObject* parent) : QObject(parent) {
  patience_.setSingleShot(true);
  patience_.setInterval(kClangdPatience);
  patience_.callOnTimeout(this, [this] {
    fail({.message = QString("clangd did not answer in %1 s.").arg(kClangdPatience.count())});
  });
  connect(&process_, &QProcess::readyReadStandardOutput, this, &ClangdProcess::read);
  connect(&process_, &QProcess::finished, this, [this] { fail({.message = "clangd has ended."}); });
  // Queued, because start() may report it before anything listens.
  connect(
      &process_, &QProcess::errorOccurred, this,
      [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) fail({.message = "clangd did not start."});
      },
      Qt::QueuedConnection);
  process_.setStandardErrorFile(QProcess::nullDevice());
  process_.setChildProcessModifier([] {
    // One that is stuck in a file would not notice that its input has closed.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit memory{kMostClangdBytes, kMostClangdBytes};
    setrlimit(RLIMIT_DATA, &memory);
    const rlimit none{0, 0};
    setrlimit(RLIMIT_CORE, &none);
  });
  process_.start(program, clangdFlags());
  call("initialize", {{"capabilities", clientAbilities()}},
       std::bind_front(&ClangdProcess::finishStarting, this));
  held_.emplace();
}

ClangdProcess::~ClangdProcess() {
  process_.disconnect(this);
  process_.kill();
  process_.waitForFinished();
}

void ClangdProcess::finishStarting(const Result<QJsonValue>& answer) {
  const Result<void> usable = answer.and_then([](const QJsonValue& server) {
    return checkClangdVersion(server["serverInfo"]["version"].toString());
  });
  if (!usable) {
    fail(usable.error());
    return;
  }
  const QByteArray held = *std::exchange(held_, std::nullopt);
  notify("initialized", {});
  process_.write(held);
}

void ClangdProcess::send(const QJsonObject& message) {
  if (held_) {
    *held_ += framedRpc(message);
  } else if (!ended_ && process_.isWritable()) {
    process_.write(framedRpc(message));
  }
}

qint64 ClangdProcess::call(const QString& method, const QJsonObject& parameters, Answer done) {
  waiting_[++lastNumber_] = std::move(done);
  if (!patience_.isActive()) patience_.start();
  send({{"id", lastNumber_}, {"method", method}, {"params", parameters}});
  return lastNumber_;
}

void ClangdProcess::cancel(qint64 number) {
  // It stays among the waiting, since a clangd that hangs must still be noticed.
  if (const auto call = waiting_.find(number); call != waiting_.end()) {
    call->second = [](const Result<QJsonValue>& /*answer*/) {};
    notify("$/cancelRequest", {{"id", number}});
  }
}

void ClangdProcess::notify(const QString& method, const QJsonObject& parameters) {
  send({{"method", method}, {"params", parameters}});
}

void ClangdProcess::read() {
  reader_.append(process_.readAllStandardOutput());
  while (!ended_) {
    const auto message = reader_.next();
    if (!message) fail(message.error());
    if (!message || !*message) return;
    take(**message);
  }
}

void ClangdProcess::take(const QJsonObject& message) {
  if (message.contains("method")) {
    if (message.contains("id")) send({{"id", message["id"]}, {"result", QJsonValue()}});
    if (onNotification) onNotification(message["method"].toString(), message["params"].toObject());
    return;
  }
  const auto call = waiting_.extract(message["id"].toInteger());
  if (!call) return;
  if (waiting_.empty()) {
    patience_.stop();
  } else {
    patience_.start();
  }
  if (message.contains("error")) {
    call.mapped()(usageProblem(message["error"]["message"].toString().left(400)));
  } else {
    call.mapped()(message["result"]);
  }
}

void ClangdProcess::fail(const Problem& problem) {
  if (ended_) return;
  if (const auto tell = std::exchange(onFailure, {})) tell(problem);
  end(problem);
}

void ClangdProcess::end(const Problem& problem) {
  if (std::exchange(ended_, true)) return;
  patience_.stop();
  process_.kill();
  deleteLater();
  for (const auto& [number, done] : std::exchange(waiting_, {})) done(tl::unexpected(problem));
}

}  // namespace kernelpad
