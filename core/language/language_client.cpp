#include "core/language/language_client.h"

#include <QJsonArray>
#include <QUrl>

#include "core/base/files.h"
#include "core/language/clang_tools.h"

namespace kernelpad {
namespace {

/// Each holds its headers, which take 100 to 300 MB.
constexpr qsizetype kFilesKeptOpen = 3;
constexpr size_t kMostFilesSeen = 40;
constexpr int kMostClangdFailures = 3;
constexpr qint64 kFailureMemoryMilliseconds = 300'000;

QJsonObject documentAt(const QString& path) {
  return {{"uri", QUrl::fromLocalFile(path).toString(QUrl::FullyEncoded)}};
}

}  // namespace

void LanguageClient::setCudaFolders(const QStringList& folders) {
  cudaFolders_ = folders;
  givenUp_.reset();
  failures_ = 0;
  stop();
}

void LanguageClient::setWanted(bool wanted) {
  wanted_ = wanted;
  if (!wanted) stop();
}

void LanguageClient::stop() {
  sent_.clear();
  newest_.clear();
  if (ClangdProcess* running = std::exchange(clangd_, nullptr))
    running->end({.message = "clangd was stopped."});
}

Result<void> LanguageClient::start() {
  if (sent_.size() > kMostFilesSeen) stop();
  if (clangd_ != nullptr) return {};
  if (!wanted_) return machineProblem("This takes clangd, which is turned off in the settings.");
  if (givenUp_) return tl::unexpected(*givenUp_);
  if (cudaFolders_.isEmpty())
    return machineProblem("clangd needs CUDA's headers.", "The Doctor page says how to get them.");
  const Result<QString> program = findClangTool(ClangTool::Clangd);
  if (!program) {
    Problem problem = program.error();
    problem.message.prepend("This takes clangd. ");
    noteFailure(problem);
    return tl::unexpected(problem);
  }
  if (!scratch_ || !scratch_->isValid() || !QFileInfo::exists(scratch_->path())) scratch_.emplace();
  if (!scratch_->isValid())
    return machineProblem("clangd needs a temporary folder: " + scratch_->errorString());
  for (const char* header : kAbsentCudaHeaders)
    KERNELPAD_TRY(writeFile(scratch_->filePath(header), {}));
  clangd_ = new ClangdProcess(*program, this);
  clangd_->onNotification = std::bind_front(&LanguageClient::takeNotification, this);
  clangd_->onFailure = [this](const Problem& problem) {
    clangd_ = nullptr;
    stop();
    noteFailure(problem);
  };
  return {};
}

void LanguageClient::noteFailure(const Problem& problem) {
  if (sinceFailure_.isValid() && sinceFailure_.hasExpired(kFailureMemoryMilliseconds))
    failures_ = 0;
  sinceFailure_.start();
  // One that has a remedy would only come again.
  if (problem.remedy.isEmpty() && ++failures_ < kMostClangdFailures) return;
  givenUp_ = problem;
  if (!problem.remedy.isEmpty()) return;
  givenUp_->message += QString(" It has failed %1 times, and is left off.").arg(failures_);
  givenUp_->remedy = "Help > Check This Machine Again starts it anew.";
  if (onGivenUp) onGivenUp(*givenUp_);
}

void LanguageClient::takeNotification(const QString& method, const QJsonObject& parameters) {
  const auto file = sent_.find(QUrl(parameters["textDocument"]["uri"].toString()).toLocalFile());
  if (method != "textDocument/inactiveRegions" || file == sent_.end()) return;
  file->second.leftOut.clear();
  for (const QJsonValue region : parameters["regions"].toArray())
    file->second.leftOut.append({region["start"]["line"].toInt(), region["end"]["line"].toInt()});
}

bool LanguageClient::isLeftOut(const QString& file, int line) const {
  const auto found = scratch_ ? sent_.find(pathOf(file)) : sent_.end();
  return found != sent_.end() && std::ranges::any_of(found->second.leftOut, [&](const auto& lines) {
           return line - 1 >= lines.first && line - 1 <= lines.second;
         });
}

QString LanguageClient::pathOf(const QString& name) const {
  const QFileInfo file(name);
  // clangd follows links to folders in what it answers.
  const QDir folder(file.isAbsolute() ? file.path() : scratch_->path());
  return QDir(folder.exists() ? folder.canonicalPath() : folder.path()).filePath(file.fileName());
}

void LanguageClient::send(const CodeFile& file) {
  const QString path = pathOf(file.name);
  Sent& sent = sent_[path];
  sent.lastUse = ++useCount_;
  if (sent.version > 0 && sent.file == file) return;
  const QStringList flags = clangFlagsFor(file, cudaFolders_ + QStringList{scratch_->path()});
  if (std::exchange(sent.flags, flags) != flags) {
    const QJsonObject command{{"workingDirectory", QFileInfo(path).path()},
                              {"compilationCommand", QJsonArray::fromStringList(
                                                         QStringList{"clang++"} << flags << path)}};
    clangd_->notify(
        "workspace/didChangeConfiguration",
        {{"settings", QJsonObject{{"compilationDatabaseChanges", QJsonObject{{path, command}}}}}});
  }
  sent.file = file;
  QJsonObject document = documentAt(path);
  document["version"] = ++sent.version;
  const QString text = QString::fromUtf8(file.text);
  if (sent.version == 1) {
    document["languageId"] = "cuda-cpp";
    document["text"] = text;
    clangd_->notify("textDocument/didOpen", {{"textDocument", document}});
  } else {
    clangd_->notify("textDocument/didChange",
                    {{"textDocument", document},
                     {"contentChanges", QJsonArray{QJsonObject{{"text", text}}}},
                     {"wantDiagnostics", false}});
  }
}

void LanguageClient::closeSpare(qsizetype kept) {
  for (auto& [path, sent] : sent_) {
    const auto newer = std::ranges::count_if(
        sent_, [last = sent.lastUse](const auto& other) { return other.second.lastUse > last; });
    if (sent.version == 0 || newer < kept) continue;
    clangd_->notify("textDocument/didClose", {{"textDocument", documentAt(path)}});
    sent.version = 0;
  }
}

Result<QJsonObject> LanguageClient::placeFor(const CodeQuestion& question) {
  KERNELPAD_TRY(start());
  for (const CodeFile& other : question.others) send(other);
  send(question.file);
  closeSpare(question.others.size() + kFilesKeptOpen);
  return QJsonObject{
      {"textDocument", documentAt(pathOf(question.file.name))},
      {"position", QJsonObject{{"line", question.line - 1}, {"character", question.column - 1}}}};
}

void LanguageClient::prepare(const CodeQuestion& question) { placeFor(question); }

template <class T, class Read>
void LanguageClient::askNewest(const char* method, const CodeQuestion& question, Read read,
                               const Done<T>& done) {
  const Result<QJsonObject> place = placeFor(question);
  if (!place) {
    done(tl::unexpected(place.error()));
    return;
  }
  clangd_->cancel(newest_[method]);
  newest_[method] = clangd_->call(
      method, *place, [read, done](const Result<QJsonValue>& answer) { done(answer.map(read)); });
}

void LanguageClient::complete(const CodeQuestion& question, const Done<Completions>& done) {
  askNewest("textDocument/completion", question, completionsIn, done);
}

void LanguageClient::overloads(const CodeQuestion& question, const Done<QList<Overload>>& done) {
  askNewest("textDocument/signatureHelp", question, overloadsIn, done);
}

void LanguageClient::hover(const CodeQuestion& question, const Done<QString>& done) {
  askNewest("textDocument/hover", question, hoverTextIn, done);
}

QList<NamePlace> LanguageClient::namedPlaces(const QJsonValue& answer) const {
  QList<NamePlace> places = placesIn(answer);
  for (NamePlace& place : places) {
    if (const auto sent = sent_.find(place.file); sent != sent_.end())
      place.file = sent->second.file.name;
  }
  return places;
}

void LanguageClient::definitions(const CodeQuestion& question, const Done<QList<NamePlace>>& done) {
  askNewest(
      "textDocument/definition", question,
      [this](const QJsonValue& answer) { return namedPlaces(answer); }, done);
}

void LanguageClient::uses(const CodeQuestion& question, const QByteArray& name,
                          const QString& newName, const Done<QList<NamePlace>>& done) {
  QStringList names{question.file.name};
  for (const CodeFile& other : question.others) names << other.name;
  // To its index, two unrelated files that each have a kernel of one name have the same kernel.
  if (std::ranges::any_of(sent_, [&](const auto& seen) {
        return !names.contains(seen.second.file.name) && seen.second.file.text.contains(name);
      }))
    stop();
  Result<QJsonObject> place = placeFor(question);
  if (!place) {
    done(tl::unexpected(place.error()));
    return;
  }
  (*place)["newName"] = newName;
  (*place)["context"] = QJsonObject{{"includeDeclaration", true}};
  const auto ask = [=, this] {
    clangd_->call(newName.isEmpty() ? "textDocument/references" : "textDocument/rename", *place,
                  [=, this](const Result<QJsonValue>& answer) {
                    done(answer.map([&](const QJsonValue& found) { return namedPlaces(found); }));
                  });
  };
  // Only a file that has been read for its diagnostics is in the index. Its symbols come after
  // that.
  const auto awaited = std::make_shared<qsizetype>(names.size());
  for (const QString& each : std::as_const(names)) {
    QJsonObject document = documentAt(pathOf(each));
    Sent& sent = sent_[pathOf(each)];
    document["version"] = ++sent.version;
    clangd_->notify("textDocument/didChange", {{"textDocument", document},
                                               {"contentChanges", QJsonArray()},
                                               {"wantDiagnostics", true},
                                               {"forceRebuild", true}});
    clangd_->call("textDocument/documentSymbol", {{"textDocument", document}},
                  [=](const Result<QJsonValue>& read) {
                    if (!read && std::exchange(*awaited, 0) > 0) done(tl::unexpected(read.error()));
                    if (read && --*awaited == 0) ask();
                  });
  }
}

}  // namespace kernelpad
