#include <QSettings>
#include <QTest>

#include "core/storage/run_history.h"
#include "tests/app/kpad_process.h"
#include "tests/support/earlier_release.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/kit/preferences.h"
#include "ui/state/course_library.h"
#include "ui/state/include_folders.h"
#include "ui/state/machine_settings.h"

namespace kernelpad::test {

/// The window opens what release 0.2.0 stored. Preferences are read once in a process, so the test
/// starts a process of its own.
class EarlierSettingsTest : public QObject {
  Q_OBJECT

  static constexpr const char* kAlone = "KERNELPAD_TEST_ALONE";

 private slots:
  void opensSettingsDraftsAndHistory() {
    if (!qEnvironmentVariableIsSet(kAlone)) {
      const KpadOutcome alone = runProgram(QCoreApplication::applicationFilePath(),
                                           {"EarlierSettingsTest"}, {kAlone + QString("=1")});
      QVERIFY2(alone.exitCode == 0, qPrintable(alone.out));
      return;
    }
    const EarlierRelease release;
    const QString scale = release.filePath("work/scale.cu");
    const QString verdicts = release.filePath("work/verdicts.cu");
    QVERIFY(RunHistory().rename(kReleaseFolder + "/work/scale.cu", scale));
    QApplication::setApplicationName("kernelpad");
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, release.filePath("config"));
    QCOMPARE(ui::Documents::recentFiles(), (QStringList{scale, verdicts}));

    WindowDriver driver({}, WindowDriver::Past::Recover);
    QVERIFY(ui::preferences() == (ui::PreferenceValues{14, 4, true, false}));
    QCOMPARE(ui::IncludeFolders::instance().paths(),
             (QStringList{release.filePath("include"), release.filePath("größe, two")}));
    QVERIFY(ui::Theme::instance().choice() == ui::Theme::Choice::Dark);
    QCOMPARE(driver.state<ui::ChosenDevice>().chosenKey(), "sim");
    const ui::SavedMachine saved = ui::savedMachines().value(0);
    QCOMPARE(saved.machine.name + '|' + saved.machine.command, "lab/7 ü|env 'A=b c'");
    QVERIFY(!saved.staysConnected);
    QCOMPARE(driver.state<ui::CourseLibrary>().courses().first().folder,
             release.filePath("course"));

    QMap<QString, QString> tabs;
    for (const ui::Document* document : driver.state<ui::Documents>().all())
      tabs[document->name()] = document->text();
    QCOMPARE(tabs.keys(), (QStringList{scale, verdicts, release.filePath("work/windows.cu"),
                                       "1_copy.cu", "untitled.cu"}));
    QCOMPARE(tabs["untitled.cu"], "// never saved: π\n");

    QVERIFY(driver.state<ui::Documents>().open(scale));
    driver.showPane("History");
    QTRY_COMPARE(driver.rows("Runs").size(), 2);
    VERIFY_CONTAINS(driver.rows("Runs").first(), "Baseline strided|2.50 µs");
    driver.takePicture("earlier-release");
  }
};

KERNELPAD_SUITE(EarlierSettingsTest)

}  // namespace kernelpad::test

#include "earlier_settings_test.moc"
