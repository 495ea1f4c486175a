#include <QJsonDocument>

#include "core/storage/history_format.h"
#include "core/storage/run_history.h"
#include "tests/app/kpad_process.h"
#include "tests/support/earlier_release.h"
#include "tests/support/scratch_files.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// kpad history.
class HistoryCommandTest : public QObject {
  Q_OBJECT

  static QList<int> idsOf(const QStringList& arguments) {
    QList<int> ids;
    const QJsonValue printed = kpad(QStringList{"history", "--json"} + arguments).json();
    for (const QJsonValue run : printed["runs"].toArray()) ids.append(run["id"].toInt());
    return ids;
  }

 private slots:
  void saysOfEachRunAllThatItsReleaseDid() {
    const EarlierRelease release;
    const QByteArray before = release.get(EarlierRelease::kHistory);
    const KpadOutcome outcome = kpad({"history", "--json"});
    QCOMPARE(outcome.exitCode, 0);
    QVERIFY(outcome.json()["format"] == 1 && outcome.json()["ok"] == true);
    const QJsonValue runs = outcome.json()["runs"];
    QCOMPARE(lostValues(QJsonDocument::fromJson(release.get("runs.json")).array(), runs),
             QStringList());
    QCOMPARE(runs[1]["file"], kReleaseFolder + "/work/scale.cu");
    QVERIFY(runs[1]["pinned"] == true && runs[2]["pinned"] == false);
    QCOMPARE(runs[1]["unfinished"], QJsonArray{"late"});
    QVERIFY(runs[1]["time"].toString().startsWith("2026-12-29T07:4"));
    QVERIFY(runs[1]["time"].toString().endsWith('Z'));
    QCOMPARE(release.get(EarlierRelease::kHistory), before);
  }

  void printsARowForEachVariant() {
    const EarlierRelease release;
    const QStringList lines = kpad({"history", kReleaseFolder + "/work/scale.cu"}).out.split('\n');
    QCOMPARE(lines[0].simplified(), "Id When Device Variant Verdict Median Sectors");
    QVERIFY(lines[1].startsWith("4 pinned"));
    VERIFY_CONTAINS(lines[1].simplified(), "Stand-in <b>GPU</b> plain correct 5.00 µs");
    QCOMPARE(lines[4].simplified(), "late unfinished");
    VERIFY_CONTAINS(lines[5].simplified(), "Simulator plain correct 16");
  }

  void findsAFileByAnyOfItsNames() {
    const EarlierRelease release;
    const QString path = release.put("größe '%1.cu", {});
    QVERIFY(QFile::link(path, release.filePath("link.cu")));
    RunHistory history;
    QVERIFY(history.add(path, {}) && history.add("a tab's key", {{.name = "untitled.cu"}}));
    for (const QString& name : {path, release.filePath("link.cu"), QDir().relativeFilePath(path),
                                release.filePath("work/../größe '%1.cu")})
      QCOMPARE(idsOf({name}), QList{6});
    QVERIFY(QFile::remove(path));
    QVERIFY(QFile::link(release.path(), release.filePath("here")));
    for (const QString& name :
         {path, release.filePath("link.cu"), release.filePath("here/größe '%1.cu")})
      QCOMPARE(idsOf({name}), QList{6});
    QCOMPARE(idsOf({"untitled.cu"}), QList{7});
    QCOMPARE(idsOf({path, "--arch", "sm_80", "-D", "A=1", "--via", "env"}), QList{6});
  }

  void showsARunThatMarkingOverruled() {
    const EarlierRelease release;
    RunHistory history;
    const qint64 id = history.add("/a.cu", {.variants = {{"mine", Verdict::Correct}}}).value();
    const QJsonValue before = kpad({"history", "--json"}).json()["runs"];
    QVERIFY(before[0]["overruled"] == false && before[1]["overruled"] == false);
    QVERIFY(history.overrule(id));
    const QJsonValue after = kpad({"history", "--json"}).json()["runs"];
    QVERIFY(after[0]["overruled"] == true && after[1] == before[1]);
    QCOMPARE(after[0]["time"], before[0]["time"]);
    VERIFY_CONTAINS(kpad({"history", "/a.cu"}).out.simplified(), "mine not passed");
  }

  void tellsNoRunsFromNoFile() {
    const Folder folder;
    const ScopedVariable data("XDG_DATA_HOME", folder.path());
    QCOMPARE(kpad({"history", "--json"}).json()["runs"], QJsonArray());
    const KpadOutcome none = kpad({"history", folder.put("a.cu", {})});
    QCOMPARE(none.exitCode, 0);
    VERIFY_CONTAINS(none.out, "No runs are stored for ");
    QCOMPARE(kpad({"history", folder.filePath("b.cu")}).exitCode, 2);
    QCOMPARE(kpad({"history", folder.path()}).exitCode, 2);
    QCOMPARE(namesIn(folder.filePath("kernelpad/history")), QStringList());
    // A link to itself stands for a folder that may not be entered, which root always may.
    QVERIFY(QDir(folder.filePath("kernelpad")).removeRecursively());
    QVERIFY(QFile::link(folder.filePath("kernelpad"), folder.filePath("kernelpad")));
    VERIFY_CONTAINS(kpad({"history"}).err, "cannot be read");
  }

  void marksADamagedRunAndListsTheRest() {
    const EarlierRelease release;
    const RunRecord record{.variants = {{"lost"}}};
    QVERIFY(RunHistory().add("/a.cu", record));
    const QByteArray whole = history_format::write(record);
    release.put(EarlierRelease::kHistory,
                release.get(EarlierRelease::kHistory).replace(whole, whole.chopped(4) + "oops"));
    const QJsonValue runs = kpad({"history", "--json"}).json()["runs"];
    QCOMPARE(runs.toArray().size(), 6);
    QVERIFY(runs[0]["damaged"] == true && runs[0]["variants"] == QJsonArray());
    QVERIFY(runs[0]["file"] == "/a.cu" && runs[1]["damaged"] == false);
    const KpadOutcome listed = kpad({"history"});
    VERIFY_CONTAINS(listed.out, "damaged");
    QCOMPARE(listed.err, QString());
  }

  void leavesAStoreThatItCannotReadAsItIs() {
    constexpr qsizetype kUserVersionByte = 63;
    const EarlierRelease release;
    const QByteArray whole = release.get(EarlierRelease::kHistory);
    const QString path = release.filePath(EarlierRelease::kHistory);
    for (const QByteArray& bytes : {QByteArray(5000, 'x'), whole.left(5000),
                                    QByteArray(whole).replace(kUserVersionByte, 1, "\2")}) {
      release.put(EarlierRelease::kHistory, bytes);
      const KpadOutcome outcome = kpad({"history", "--json"});
      QCOMPARE(outcome.exitCode, 2);
      VERIFY_CONTAINS(outcome.json()["error"]["message"].toString(), path);
      QVERIFY2(!outcome.out.contains("Unable to"), qPrintable(outcome.out));
      QCOMPARE(release.get(EarlierRelease::kHistory), bytes);
    }
    const Pipe pipe(path);
    QCOMPARE(kpad({"history"}).exitCode, 2);
  }
};

KERNELPAD_SUITE(HistoryCommandTest)

}  // namespace kernelpad::test

#include "history_command_test.moc"
