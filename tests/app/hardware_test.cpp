#include <QJsonDocument>

#include "core/storage/recording.h"
#include "tests/app/kpad_process.h"
#include "tests/support/gpu_users.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// kpad devices, arch, occupancy and monitor.
class HardwareCommandsTest : public QObject {
  Q_OBJECT

 private slots:
  void archTakesEverySpellingAndAdmitsWhatItDoesNotKnow() {
    const StandIns none({}, {});
    const QJsonValue rows =
        kpad({"arch", "8.6", "86", "sm_86", "13.0", "--json"}).json()["architectures"];
    QCOMPARE(rows[0]["max_warps_per_sm"], 48);
    QVERIFY(rows[0] == rows[1] && rows[1] == rows[2]);
    QVERIFY(rows[3]["cc"] == "13.0" && rows[3]["known"] == false &&
            rows[3]["regs_per_sm"].isNull());
    QCOMPARE(kpad({"arch", "--json"}).json()["architectures"].toArray().size(), 26);
    VERIFY_CONTAINS(kpad({"arch", "8.0", "8.6"}).out, "*  Resident warps per SM");
    QCOMPARE(kpad({"arch", "hopper"}).exitCode, 2);
  }

  void occupancyNamesItsLimit() {
    const StandIns none({}, {});
    const QJsonValue json =
        kpad({"occupancy", "--arch", "8.6", "--threads", "256", "--registers", "64", "--json"})
            .json();
    QCOMPARE(json["blocks_per_sm"], 4);
    QCOMPARE(json["occupancy"].toDouble(), 2.0 / 3);
    QCOMPARE(json["limited_by"].toArray(), QJsonArray{"registers"});
    VERIFY_CONTAINS(kpad({"occupancy", "--arch", "75", "--threads", "32", "--registers", "8",
                          "--shared", "70000"})
                        .out,
                    "A block may have 64.0 KiB");
    VERIFY_CONTAINS(kpad({"occupancy", "--arch", "86", "--threads", "256", "--registers", "8"}).out,
                    "No block size keeps more");
    QCOMPARE(kpad({"occupancy", "--arch", "8.6", "--threads", "256"}).exitCode, 2);
    QCOMPARE(kpad({"occupancy", "--arch", "13.0", "--threads", "256", "--registers", "8"}).exitCode,
             2);
  }

  void occupancyOfAFileOnEveryTarget() {
    const QJsonArray launches =
        kpad({"occupancy", examplePath("vector_add.cu"), "--targets", "--json"})
            .json()["launches"]
            .toArray();
    QHash<QString, int> blocks;
    for (const QJsonValue launch : launches)
      blocks.insert(launch["target"].toString(), launch["blocks_per_sm"].toInt());
    QVERIFY(blocks["sm_75"] == 4 && blocks["sm_80"] == 8 && blocks["sm_86"] == 6);
  }

  void anUnknownGpuGetsItsFiguresFromTheDriver() {
    const StandIns libraries;
    const QStringList future{"FAKE_CAPABILITY=130", "FAKE_VERSION=14000", "FAKE_LOAD=0"};
    const QJsonValue launch =
        kpad({"occupancy", examplePath("vector_add.cu"), "--json"}, future).json()["launches"][0];
    QVERIFY(launch["target"].toString().startsWith("compute_") && launch["from_driver"] == true);
    QVERIFY(launch["registers"] == 77 && launch["blocks_per_sm"] == 3 &&
            launch["occupancy"] == 0.75);
    QVERIFY(launch["suggested_threads"] == 768 && launch["limited_by"].isNull());
    const QJsonValue row = kpad({"arch", "13.0", "--json"}, future).json()["architectures"][0];
    QVERIFY(row["max_warps_per_sm"] == 32 && row["fp32_lanes_per_sm"].isNull());
  }

  void devicesDescribesEveryAttribute() {
    const StandIns libraries;
    QHash<QString, QJsonValue> byKey;
    for (const QJsonValue property :
         kpad({"devices", "--json"}).json()["devices"][0]["properties"].toArray()) {
      QVERIFY(!property["meaning"].toString().isEmpty());
      byKey.insert(property["key"].toString(), property);
    }
    QVERIFY(byKey.size() > 160 && byKey.contains("attribute_150"));
    QCOMPARE(QJsonValue(byKey["max_shared_memory_per_block"])["text"], "1.00 KiB");
    QCOMPARE(QJsonValue(byKey["power_limit"])["text"], "300 W");
    QVERIFY(QJsonValue(byKey["l2_cache_size"])["value"].isNull());
    QCOMPARE(kpad({"devices", "--measure", "--device", "sim"}).exitCode, 2);
  }

  void monitorPrintsAnObjectALineAndRecords() {
    const StandIns libraries("capped");
    const Folder folder;
    const KpadOutcome outcome = kpad({"monitor", "--count", "3", "--interval", "20", "--json",
                                      "--csv", folder.filePath("a.csv")});
    const QStringList lines = outcome.out.split('\n', Qt::SkipEmptyParts);
    QCOMPARE(lines.size(), 3);
    const QJsonValue gpu = QJsonDocument::fromJson(lines.last().toUtf8())["gpus"][1];
    QCOMPARE(gpu["utilisation_percent"], 42);
    QVERIFY(gpu["fan_percent"].isNull() && gpu["missing"]["fan_percent"] == "unsupported");
    QCOMPARE(readRecording(folder.filePath("a.csv"))->gpus().size(), 2);
    VERIFY_CONTAINS(kpad({"monitor", "--count", "1"}).out,
                    "Throttled by power limit and temperature");
  }

  void monitorListsProcesses() {
    const ScriptedGpus gpus;
    const GpuUser user("read -t 600", {"train.py", "\x1b[2J"}, {"SLURM_JOB_ID=812"});
    gpus.list(user.on(1, 2048, 97));
    const QString text = kpad({"monitor", "--count", "1"}).out.simplified();
    VERIFY_CONTAINS(text, QString("Command 1 %1 ").arg(user.processId()));
    VERIFY_CONTAINS(text, " 2.00 GiB 97 % – ");
    QVERIFY2(text.contains("[job 812") && text.endsWith("train.py '?[2J'"), qPrintable(text));
    QVERIFY(!kpad({"monitor", "--count", "1", "--no-processes"}).out.contains("train.py"));
    const QJsonValue listed =
        kpad({"monitor", "--count", "1", "--json"}).json()["gpus"][1]["processes"][0];
    QVERIFY(listed["slurm_job"] == "812" && listed["cpu_percent"].isNull() &&
            listed["user"].isString());
  }

  void monitorWithNoGpuSaysWhyAndLeavesTheFileAlone() {
    const StandIns none({}, {});
    const Folder folder;
    const KpadOutcome outcome = kpad({"monitor", "--json", "--csv", folder.put("old.csv", "kept")});
    QCOMPARE(outcome.exitCode, 3);
    VERIFY_CONTAINS(outcome.json()["error"]["message"].toString(), "NVML");
    QCOMPARE(folder.get("old.csv"), "kept");
  }
};

KERNELPAD_SUITE(HardwareCommandsTest)

}  // namespace kernelpad::test

#include "hardware_test.moc"
