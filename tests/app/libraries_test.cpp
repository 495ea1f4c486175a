#include <elf.h>

#include "core/base/files.h"
#include "tests/app/kpad_process.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Finding and loading NVIDIA's libraries, real and stand-in, the way a user's machine would.
class LibrariesTest : public QObject {
  Q_OBJECT

  static QString beside(const QString& path) {
    return QCoreApplication::applicationDirPath() + "/../" + path;
  }
  static QString driverFrom(const QString& fake) {
    return "KERNELPAD_DRIVER_PATH=" + beside("fakes/" + fake);
  }

  /// Empty if bootstrap has not installed them.
  static QString compilersFrom(const QStringList& versions) {
    QStringList folders;
    for (const QString& version : versions) {
      const QFileInfoList found = QDir(beside("test-compilers")).entryInfoList({version + ".*"});
      if (found.isEmpty()) return {};
      folders.append(found.first().filePath());
    }
    return "KERNELPAD_CUDA_PATH=" + folders.join(':');
  }

  static QString putScript(const Folder& folder, const QString& name, const QByteArray& body) {
    const QString path = folder.put(name, "#!/bin/sh\n" + body);
    QFile::setPermissions(path, QFile::ReadOwner | QFile::ExeOwner);
    return path;
  }

  const QString add_ = examplePath("vector_add.cu");
  static constexpr const char* kNeedsCompilers =
      "installer/bootstrap test installs the compilers for this.";

 private slots:
  void startsWithNoLibraryAtAll() {
    const QStringList bare{"KERNELPAD_CUDA_PATH=", "KERNELPAD_DRIVER_PATH="};
    const KpadOutcome doctor = kpad({"doctor"}, bare);
    QCOMPARE(doctor.exitCode, 3);
    VERIFY_CONTAINS(doctor.out, "nvidia-cuda-nvrtc");
    VERIFY_CONTAINS(doctor.out, "No NVIDIA driver");
    QCOMPARE(kpad({"compile", add_}, bare).exitCode, 3);
    QCOMPARE(kpad({"run", add_, "--device", "0"}, {"KERNELPAD_DRIVER_PATH="}).exitCode, 3);
    QCOMPARE(kpad({"devices", "--json"}, bare).json()["devices"][0]["id"], "sim");
  }

  void worksWithEachMajorVersionOfNvrtc_data() {
    QTest::addColumn<QString>("version");
    for (const char* version : {"11.8", "12.9", "13.0"}) QTest::newRow(version) << version;
  }

  void worksWithEachMajorVersionOfNvrtc() {
    QFETCH(QString, version);
    const QString only = compilersFrom({version});
    if (only.isEmpty()) QSKIP(kNeedsCompilers);
    for (const char* name : {"transpose.cu", "convolution.cu", "saxpy.cu"}) {
      const KpadOutcome outcome = kpad({"run", examplePath(name), "--json"}, {only});
      QVERIFY2(outcome.json()["variants"][0]["verdict"] == "correct", qPrintable(outcome.out));
      QCOMPARE(outcome.json()["nvrtc"], version);
      QVERIFY(outcome.json()["kernels"][0]["registers"].toInt() > 0);
    }
    const Folder folder;
    const KpadOutcome errors =
        kpad({"compile",
              folder.put("a.cu", "//> let n = 1 + nope\n__global__ void k() {\t/* 漢 */ oops; }")},
             {only});
    VERIFY_CONTAINS(errors.err, "a.cu:1:17: error: identifier \"nope\"");
    VERIFY_CONTAINS(errors.err, "a.cu:2:31: error: identifier \"oops\"");
  }

  void saysThatNvrtc11HasNoCpp20() {
    const QString only = compilersFrom({"11.8"});
    if (only.isEmpty()) QSKIP(kNeedsCompilers);
    const Folder folder;
    const auto errorsOf = [&](const QByteArray& text) {
      const KpadOutcome outcome = kpad({"compile", folder.put("a.cu", text)}, {only});
      return outcome.exitCode == 0 ? QString("none") : outcome.err;
    };
    const QByteArray designated =
        "struct S { int a; };\n__global__ void k(S* s) { *s = S{.a = 1}; }";
    VERIFY_CONTAINS(errorsOf(designated), "a.cu:2");
    VERIFY_CONTAINS(errorsOf(designated), "Designated initialisers are C++20, which NVRTC 11.8");
    QCOMPARE(errorsOf("struct S { int a; };\n__global__ void k(S* s) {\n#if __cplusplus > 201703L\n"
                      "*s = S{.a = 1};\n#endif\n}"),
             "none");
    VERIFY_CONTAINS(errorsOf("//> options -std=c++20\n__global__ void k() {}"),
                    "error: NVRTC 11.8 has no C++20");
  }

  void saysNothingOfAnOldTarget() {
    const QString only = compilersFrom({"12.9"});
    if (only.isEmpty()) QSKIP(kNeedsCompilers);
    const QJsonValue json = kpad({"compile", add_, "--arch=sm_61", "--json"}, {only}).json();
    QVERIFY(json["ok"] == true && json["diagnostics"].toArray().isEmpty());
  }

  void findsAnNvdisasmThatReadsAnOldTarget() {
    const QString compiler = compilersFrom({"12.9"});
    if (compiler.isEmpty()) QSKIP(kNeedsCompilers);
    const Folder tools;
    putScript(tools, "new/bin/nvdisasm",
              "[ $1 = --version ] && echo release 13.2, && exit\necho deprecated >&2; exit 1");
    const QString old = putScript(tools, "old/bin/nvdisasm", "echo release 12.2, EXIT");
    const auto with = [&](const QStringList& arguments, const QStringList& names) {
      QString path = compiler;
      for (const QString& name : names) path += ':' + tools.filePath(name);
      return kpad(arguments, {path, driverFrom("driver"), "FAKE_CAPABILITY=61"});
    };
    const QStringList list{"compile", add_, "--arch=sm_61", "--emit=sass"};
    VERIFY_CONTAINS(with(list, {"new", "old"}).out, "EXIT");
    VERIFY_CONTAINS(with({"doctor"}, {"new", "old"}).out, old);
    const KpadOutcome refused = with(list, {"new"});
    QCOMPARE(refused.exitCode, 3);
    VERIFY_CONTAINS(refused.err, "old enough to read sm_61");
    VERIFY_CONTAINS(refused.err, "cuda-nvdisasm=12");
    VERIFY_CONTAINS(with({"doctor"}, {"new"}).out, "6.1 cannot be listed as SASS");
  }

  void usesTheFlagThatTheSanitizerKnows() {
    for (const QByteArray flag : {"--kernel-name-exclude", "--kernel-regex-exclude"}) {
      const Folder toolkit;
      putScript(toolkit, "bin/compute-sanitizer", "case \"$*\" in *" + flag + R"(*) ;;
  *) echo 'Usage: compute-sanitizer [options]'; exit 255 ;;
esac
while [ "$1" != --log-file ]; do shift; done
printf '========= Barrier error detected.\n=========     at 0x70 in /a/hello.cu:3:k()\n' >"$2"
shift 2
exec "$@"
)");
      const QJsonValue fault = kpad({"run", examplePath("hello.cu"), "--sanitize", "--json"},
                                    {driverFrom("driver"), "CUDA_HOME=" + toolkit.path()})
                                   .json()["variants"][0]["faults"][0];
      QVERIFY2(fault["kind"] == "barrier" && fault["line"] == 3, flag.constData());
    }
  }

  void choosesAmongCompilersByGpuAndDriver() {
    const QString all = compilersFrom({"11.8", "13.0", "12.9"});
    if (all.isEmpty()) QSKIP(kNeedsCompilers);
    const auto choice = [&](const char* capability, const char* driver) {
      const QJsonValue json =
          kpad({"compile", examplePath("hello.cu"), "--json"},
               {all, driverFrom("driver"), QString("FAKE_CAPABILITY=") + capability,
                QString("FAKE_VERSION=") + driver})
              .json();
      return json["nvrtc"].toString() + ' ' + json["target"].toString();
    };
    QCOMPARE(choice("90", "13000"), "13.0 sm_90");
    QCOMPARE(choice("90", "12020"), "12.9 sm_90");
    QCOMPARE(choice("61", "13000"), "12.9 sm_61");
    QCOMPARE(choice("35", "11040"), "11.8 sm_35");
    QCOMPARE(choice("130", "14000"), "13.0 compute_121");
  }

  void skipsStubsLookAlikesAndForeignFiles() {
    const QByteArray stub = readFile(beside("fakes/nvrtc_stub/libnvrtc.so.13"), 1 << 24).value();
    const Folder folder;
    folder.put("lib/libnvrtc.alt.so.13", stub);
    folder.put("lib/stubs/libnvrtc.so.13", stub);
    folder.put("lib/libnvrtc.so.13", stub);
    folder.put("lib/libnvrtc.so.12", QByteArray(stub).replace(offsetof(Elf64_Ehdr, e_machine), 1,
                                                              QByteArray(1, EM_PPC64)));
    folder.put("lib/libnvrtc.so.11.2",
               readFile(beside("fakes/driver/libcuda.so.1"), 1 << 24).value());
    const KpadOutcome doctor =
        kpad({"doctor"}, {"KERNELPAD_CUDA_PATH=" + folder.path(), driverFrom("driver_stub")});
    QCOMPARE(doctor.exitCode, 3);
    for (const char* words : {"only for linking (NVRTC", "another processor",
                              "it lacks nvrtcVersion", "CUDA_ERROR_STUB_LIBRARY, 34"}) {
      VERIFY_CONTAINS(doctor.out, words);
    }
    QVERIFY(!doctor.out.contains(".alt.") && !doctor.out.contains("/stubs/"));
  }

  void findsTheDriverBehindAStub() {
    const QJsonValue gpu =
        kpad({"devices", "--json"}, {driverFrom("driver_stub") + ':' + beside("fakes/old_driver")})
            .json()["devices"][1];
    QCOMPARE(gpu["uuid"], "GPU-a1a1a1a1-00a1-a1a1-a1a1-a1a1a1a1a1a1");
    QCOMPARE(gpu["cc"], "9.0");
    QVERIFY(gpu["l2_bytes"].isNull());
  }

  void choosesADeviceByOrdinalOrUuid() {
    const auto run = [&](const char* device) {
      return kpad({"run", examplePath("hello.cu"), "--json", "--device", device},
                  {driverFrom("driver")});
    };
    QCOMPARE(run("GPU-a1a1").json()["device"]["id"], "1");
    QCOMPARE(run("MIG-a1a1a1a1-00a1-a1a1-a1a1-a1a1a1a1a1a1").json()["device"]["id"], "1");
    VERIFY_CONTAINS(run("MIG-b").json()["error"]["remedy"].toString(), "CUDA_VISIBLE_DEVICES");
    QCOMPARE(run("0").json()["device"]["id"], "0");
    QCOMPARE(run("2").exitCode, 2);
  }

  void reportsEveryWayThatTheDriverFailsToStart() {
    const auto why = [&](const char* fake, const char* code) {
      return kpad({"devices", "--json"}, {driverFrom(fake), QString("FAKE_INIT=") + code})
          .json()["why_no_gpu"]["message"]
          .toString();
    };
    VERIFY_CONTAINS(why("old_driver", "100"),
                    "no CUDA GPU is visible (CUDA driver: CUDA_ERROR_NO_DEVICE, 100)");
    VERIFY_CONTAINS(why("driver", "4242"),
                    "something new went wrong (CUDA driver: CUDA_ERROR_FROM_THE_FUTURE, 4242)");
    VERIFY_CONTAINS(why("old_driver", "4242"), "(CUDA driver: code 4242)");
    VERIFY_CONTAINS(why("driver", "-1"), "crashed or was killed");
  }

  void reportsACodeFromANewerDriverAsAFault() {
    const KpadOutcome outcome =
        kpad({"run", examplePath("saxpy.cu"), "--json"}, {driverFrom("driver"), "FAKE_LOAD=4242"});
    QCOMPARE(outcome.exitCode, 1);
    QCOMPARE(outcome.json()["variants"].toArray().size(), 2);
    VERIFY_CONTAINS(outcome.json()["variants"][1]["faults"][0]["message"].toString(),
                    "CUDA_ERROR_FROM_THE_FUTURE, 4242");
  }
};

KERNELPAD_SUITE(LibrariesTest)

}  // namespace kernelpad::test

#include "libraries_test.moc"
