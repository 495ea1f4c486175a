#include "core/language/clang_tools.h"

#include <QRegularExpression>
#include <QStandardPaths>
#include <QTimer>

namespace kernelpad {
namespace {

constexpr std::chrono::seconds kClangToolTimeLimit{20};

QString nameOf(ClangTool tool) { return tool == ClangTool::Clangd ? "clangd" : "clang-format"; }

const char* variableOf(ClangTool tool) {
  return tool == ClangTool::Clangd ? "KERNELPAD_CLANGD" : "KERNELPAD_CLANG_FORMAT";
}

QString remedyFor(ClangTool tool) {
  return QString("Set %1 to its path, or on Debian and Ubuntu run: sudo apt-get install %2-%3")
      .arg(variableOf(tool), nameOf(tool), QString::number(kOldestClangd));
}

/// "19.1.7", or empty.
QString versionIn(const QString& words) {
  static const QRegularExpression version(R"(version (\d{1,4}(\.\d{1,4}){0,2}))");
  return version.match(words).captured(1);
}

void surveyTool(ClangTool tool, QObject& owner, const std::function<void(const Finding&)>& done) {
  const bool clangd = tool == ClangTool::Clangd;
  const auto missing = [=](const Problem& problem) {
    const char* loss = clangd ? " The editor completes only the members of CUDA's own types, and "
                                "cannot show types, find references or rename in code."
                              : " The editor cannot format code.";
    done({.state = Finding::State::Missing,
          .subject = nameOf(tool),
          .summary = problem.message + loss,
          .remedy = remedyFor(tool)});
  };
  const Result<QString> path = findClangTool(tool);
  if (!path) {
    missing(path.error());
    return;
  }
  runClangTool(*path, {"--version"}, {}, owner, [=](const Result<QByteArray>& words) {
    const Result<void> usable = words.and_then(
        [&](const QByteArray& text) { return clangd ? checkClangdVersion(text) : Result<void>(); });
    if (!usable) {
      missing(usable.error());
      return;
    }
    done({Finding::State::Found, nameOf(tool),
          clangd ? "Gives the editor members, overloads, types, definitions, references and rename."
                 : "Formats code in the editor.",
          versionIn(*words).section('.', 0, 0), *path});
  });
}

}  // namespace

Result<QString> findClangTool(ClangTool tool) {
  const QString chosen = qEnvironmentVariable(variableOf(tool));
  QStringList names{chosen};
  if (chosen.isEmpty()) {
    // Debian's plain name is of its default release, which is older than the others that it offers.
    constexpr int kNewestLookedFor = 30;
    names.clear();
    for (int release = kNewestLookedFor; release >= kOldestClangd; --release)
      names << nameOf(tool) + '-' + QString::number(release);
    names << nameOf(tool);
  }
  for (const QString& name : std::as_const(names)) {
    if (QString path = QStandardPaths::findExecutable(name); !path.isEmpty()) return path;
  }
  return machineProblem(chosen.isEmpty()
                            ? nameOf(tool) + " was not found."
                            : variableOf(tool) + (" names " + chosen) + ", which is not a program.",
                        remedyFor(tool));
}

Result<void> checkClangdVersion(const QString& words) {
  const QString version = versionIn(words);
  if (version.section('.', 0, 0).toInt() >= kOldestClangd) return {};
  return machineProblem(QString("clangd %1 is too old for CUDA's headers, which take %2 or later.")
                            .arg(version.isEmpty() ? "of an unknown version" : version)
                            .arg(kOldestClangd),
                        remedyFor(ClangTool::Clangd));
}

void runClangTool(const QString& program, const QStringList& arguments, const QByteArray& input,
                  QObject& owner, const std::function<void(const Result<QByteArray>&)>& done) {
  // The timer goes first with `owner`, and takes the connections with it.
  auto* limit = new QTimer(&owner);
  auto* process = new QProcess(limit);
  const auto finish = [=](const Result<QByteArray>& result) {
    process->disconnect(limit);
    limit->stop();
    process->kill();
    limit->deleteLater();
    done(result);
  };
  const QString name = QFileInfo(program).fileName();
  QObject::connect(process, &QProcess::finished, limit, [=](int code, QProcess::ExitStatus status) {
    const QString complaint =
        QString::fromUtf8(process->readAllStandardError()).trimmed().section('\n', 0, 0);
    if (status == QProcess::NormalExit && code == 0) {
      finish(process->readAllStandardOutput());
    } else {
      finish(machineProblem(name + " failed" +
                            (complaint.isEmpty() ? "." : ": " + complaint.left(200))));
    }
  });
  QObject::connect(process, &QProcess::errorOccurred, limit, [=](QProcess::ProcessError error) {
    if (error == QProcess::FailedToStart) finish(machineProblem(name + " did not start."));
  });
  QObject::connect(limit, &QTimer::timeout, limit, [=] {
    finish(machineProblem(QString("%1 did not end in %2 s.")
                              .arg(name, QString::number(kClangToolTimeLimit.count()))));
  });
  limit->start(kClangToolTimeLimit);
  process->start(program, arguments);
  if (process->isWritable()) process->write(input);
  process->closeWriteChannel();
}

void surveyClangTools(QObject& owner, const std::function<void(const QList<Finding>&)>& done) {
  surveyTool(ClangTool::Clangd, owner, [&owner, done](const Finding& clangd) {
    surveyTool(ClangTool::Format, owner, [=](const Finding& format) { done({clangd, format}); });
  });
}

}  // namespace kernelpad
