#include "ui/state/program_choices.h"

#include <QCryptographicHash>
#include <QDir>

#include "ui/kit/settings_writer.h"

namespace kernelpad::ui {
namespace {

/// A path cannot be a key, whose slashes make groups.
QString settingsGroupOf(const QString& mainFile) {
  return "programs/" +
         QCryptographicHash::hash(mainFile.toUtf8(), QCryptographicHash::Sha1).toHex();
}

}  // namespace

ProgramChoices ProgramChoices::storedFor(const QString& mainFile) {
  QSettings settings;
  settings.beginGroup(settingsGroupOf(mainFile));
  const int seconds = settings.value("timeLimit").toInt();
  return {settings.value("furtherFiles").toStringList(), settings.value("arguments").toString(),
          settings.value("inputFile").toString(), settings.value("folder").toString(),
          seconds > 0 ? std::min(seconds, kMostSeconds) : ProgramChoices().timeLimitSeconds};
}

void ProgramChoices::storeFor(const QString& mainFile) const {
  changeSettings([&](QSettings& settings) {
    const QString group = settingsGroupOf(mainFile);
    settings.remove(group);
    if (*this == ProgramChoices()) return;
    if (!furtherFiles.isEmpty()) settings.setValue(group + "/furtherFiles", furtherFiles);
    settings.setValue(group + "/arguments", arguments);
    settings.setValue(group + "/inputFile", inputFile);
    settings.setValue(group + "/folder", folder);
    settings.setValue(group + "/timeLimit", timeLimitSeconds);
  });
}

QString pathFrom(const QString& mainFile, const QString& typed) {
  return QDir::cleanPath(typed.startsWith("~/")
                             ? QDir::home().filePath(typed.mid(2))
                             : QFileInfo(mainFile).absoluteDir().filePath(typed));
}

}  // namespace kernelpad::ui
