#pragma once

#include <QTemporaryDir>

#include "core/jobs/await.h"
#include "tests/support/processes.h"

namespace kernelpad {

/// `watch`, if there is one, sees every step.
inline RunResult awaitRun(DeviceClient& client, const DeviceInfo& device, const RunRequest& request,
                          const DeviceClient::Listener& watch = {}) {
  return await<RunResult>([&](const auto& done) {
    client.run(device, request, [done, &watch](const RunResult& result) {
      if (watch) watch(result);
      if (!result.busy()) done(result);
    });
  });
}

}  // namespace kernelpad

namespace kernelpad::test {

/// Real workers on one device, for tests that compile and run source text.
class Lab {
 public:
  /// `deviceId` is "sim", "0" for a GPU, or empty for a GPU if there is one. `machine` names a
  /// Link.
  explicit Lab(const QString& deviceId, const QString& machine = {});

  /// False if there is no such device.
  bool available() const { return !device.id.isEmpty(); }
  Compilation compile(const QString& text);
  /// What stopped a compile becomes the result's problem.
  RunResult run(const QString& text, const RunSettings& settings = {},
                const QStringList& variants = {});
  /// The first variant's result; if there is none, a fault that says why.
  VariantResult runOne(const QString& text, const RunSettings& settings = {});

  CompileClient compiler;
  DeviceClient devices;
  DeviceInfo device;
};

/// Verdict, faults and checks in words, for a failure's message.
QString describe(const VariantResult& variant);

/// Two variants: "endless", and "good", which is correct. On a GPU the first ends by itself after
/// a few seconds, should the test fail to end it.
constexpr const char* kEndlessThenGood = R"(
//> buffer unsigned x[1] = 0
//> variant endless
//> launch spin<<<1, 1>>>(x, simulated ? ~0u : 1u << 24)
//> variant good
//> launch good<<<1, 1>>>(x)
//> expect x = 7
__global__ void spin(volatile unsigned* x, unsigned end) { while (*x < end) *x = *x + 1; }
__global__ void good(unsigned* x) { *x = 7; }
)";

/// Two variants that fill y[4][6] with its indices: "good", and "buggy", which adds 100 in row 2
/// and never writes column 5.
constexpr const char* kBuggyGrid = R"(//> let offset = 100  // 0 to 200
//> buffer int y[4][6]
//> variant good
//> launch k<<<4, 6>>>(y, 0)
//> variant buggy
//> launch k<<<4, 5>>>(y, offset)
//> expect y = i
__global__ void k(int* y, int offset) {
  int i = blockIdx.x * 6 + threadIdx.x;
  y[i] = i + (blockIdx.x == 2 ? offset : 0);
}
)";

/// A file of kernels/, by its name.
QString examplePath(const QString& name);
QString exampleText(const QString& name);
QStringList exampleNames();

/// Sets an environment variable, for the processes started while this lasts.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const QString& value) : name_(name), before_(qgetenv(name)) {
    qputenv(name, value.toUtf8());
  }
  ~ScopedVariable() {
    if (before_.isNull()) {
      qunsetenv(name_);
    } else {
      qputenv(name_, before_);
    }
  }
  Q_DISABLE_COPY_MOVE(ScopedVariable)

 private:
  const char* name_;
  QByteArray before_;
};

/// Stand-in libraries, for the processes started while this lasts. `folders` are in fakes/.
class StandIns {
 public:
  /// `scenario` has the words that tests/fakes/nvml.cpp looks for.
  explicit StandIns(const QString& scenario = {}, const QStringList& folders = {"nvml", "driver"});

 private:
  ScopedVariable path_;
  ScopedVariable scenario_;
};

/// A temporary folder that files can be put in.
class Folder : public QTemporaryDir {
 public:
  /// Returns the file's path.
  QString put(const QString& name, const QByteArray& bytes) const;
  QByteArray get(const QString& name) const;
  /// Source text on which the real compiler hangs: it includes a pipe that nobody writes to, by a
  /// macro, which only the compiler follows.
  QString hangingSource() const;
};

}  // namespace kernelpad::test

#define VERIFY_VERDICT(variant, expected) \
  QVERIFY2((variant).verdict == (expected), qPrintable(::kernelpad::test::describe(variant)))

#define VERIFY_CONTAINS(text, part)      \
  QVERIFY2(QString(text).contains(part), \
           qPrintable('"' + QString(text) + "\" lacks \"" + (part) + '"'))
