#pragma once

#include <QStringList>

namespace kernelpad::ui {

/// How the user has chosen to build and run one file's program, as it was typed.
struct ProgramChoices {
  static constexpr int kMostSeconds = 86'400;

  QStringList furtherFiles;
  QString arguments;
  /// Empty if the input is typed.
  QString inputFile;
  /// Empty for the file's own, or for a temporary one on another machine.
  QString folder;
  int timeLimitSeconds = 60;

  bool operator==(const ProgramChoices&) const = default;

  static ProgramChoices storedFor(const QString& mainFile);
  void storeFor(const QString& mainFile) const;
};

/// A typed path starts at the folder of `mainFile`, or with "~/" at the home folder.
QString pathFrom(const QString& mainFile, const QString& typed);

}  // namespace kernelpad::ui
