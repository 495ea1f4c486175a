#include "core/engine/gpu/called_library.h"

#include <QRegularExpression>

#include "core/engine/cuda/search_paths.h"
#include "core/engine/gpu/call_guard.h"
#include "core/engine/gpu/stream_capture.h"

namespace kernelpad {
namespace {

/// Libraries that the system's loader does not find are looked for where NVRTC is.
Attempt<cuda::SharedLibrary> openWithItsLibraries(const QString& path, const ProgramLaunch& line) {
  static const QRegularExpression missing(R"(\A(lib[\w.+-]+): cannot open shared object file)");
  QSet<QString> sought;
  for (;;) {
    const auto opened = cuda::SharedLibrary::open(path);
    if (opened) return *opened;
    const QString name = missing.match(opened.error()).captured(1);
    const auto loads = [](const QString& file) {
      return cuda::SharedLibrary::open(file).has_value();
    };
    if (!name.isEmpty() && !sought.contains(name) &&
        std::ranges::any_of(cuda::toolkitCandidates({name}), loads)) {
      sought << name;
      continue;
    }
    Fault failure = faultInCall(
        line, name.isEmpty() ? "cannot run, since its code does not load: " + opened.error()
                             : "needs " + name +
                                   ", which the GPU's machine lacks. Install it there, or name its "
                                   "folder in LD_LIBRARY_PATH.");
    failure.kind = Fault::Kind::Unsupported;
    failure.machine = true;
    return tl::unexpected(failure);
  }
}

}  // namespace

Attempt<void> CalledLibrary::load(const ProgramLaunch& line) {
  if (call_ != nullptr) return {};
  // The loader knows a library by its path, so no descriptor's number may come twice.
  static std::vector<Descriptor> files;
  Attempt<Descriptor> file = imageFile();
  KERNELPAD_TRY(file);
  const int number = files.emplace_back(std::move(*file)).number();
  // What a copy holds on the host is not measured.
  constexpr qint64 kBytesOfCopy = 16 << 20;
  const qint64 before = freeBytes();

  const StreamCapture droppedOutput(stdout);
  const StreamCapture droppedErrors(stderr);
  const CallGuard guard(line, setting());
  CallGuard::watchExitFirst();
  const auto library = openWithItsLibraries(QString("/proc/self/fd/%1").arg(number), line);
  KERNELPAD_TRY(library);
  call_ = library->optional("kernelpad_call");
  share_ = library->optional("kernelpad_share");
  context_.noteHeldByCalls(kBytesOfCopy + std::max<qint64>(before - freeBytes(), 0));
  CallGuard::watchExitFirst();
  if (call_ == nullptr)
    return tl::unexpected(faultInCall(line, "is not in the code that was built"));
  return context_.synchronise();
}

qint64 CalledLibrary::freeBytes() const {
  size_t free = 0;
  size_t total = 0;
  context_.api().memGetInfo(&free, &total);
  return static_cast<qint64>(free);
}

Attempt<void> CalledLibrary::conclude(const Launch& call, const char* failure) {
  // The function may have chosen another device.
  KERNELPAD_TRY(context_.check(context_.api().ctxSetCurrent(context_.handle())));
  if (failure == nullptr) return {};
  // The fault of a kernel explains what the function made of it.
  KERNELPAD_TRY(context_.synchronise());
  return tl::unexpected(faultInCall(*call.declared, QString::fromUtf8(failure)));
}

Attempt<void> CalledLibrary::share(const Launch& call, bool inward) {
  if (!sharesVariables()) return {};
  KERNELPAD_TRY(conclude(call, share_(setting().variables.constData(), inward ? 1 : 0)));
  return context_.synchronise();
}

Attempt<void> CalledLibrary::start(const Launch& call) {
  std::vector<const void*> values;
  values.reserve(call.arguments.size());
  for (const Argument& argument : call.arguments) values.push_back(argument.bytes.constData());
  const CallGuard guard(*call.declared, setting());
  return conclude(call, call_(call.declared->call.value_or(0), values.data()));
}

Attempt<void> CalledLibrary::run(const Launch& call) {
  KERNELPAD_TRY(context_.synchronise());
  KERNELPAD_TRY(share(call, true));
  const bool first = !calledBefore_.contains(call.declared);
  const qint64 before = first ? freeBytes() : 0;
  const Attempt<void> ran = start(call).and_then([this] { return context_.synchronise(); });
  if (first) {
    calledBefore_ << call.declared;
    context_.noteHeldByCalls(std::max<qint64>(before - freeBytes(), 0));
    CallGuard::watchExitFirst();
  }
  KERNELPAD_TRY(ran);
  return share(call, false);
}

}  // namespace kernelpad
