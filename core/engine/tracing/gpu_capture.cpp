#include "core/engine/tracing/gpu_capture.h"

#include "core/assembly/ptx_reach.h"
#include "core/assembly/symbols.h"
#include "core/engine/runtime/capture_refusals.h"
#include "core/engine/runtime/captured_pointers.h"
#include "core/engine/runtime/host_crash.h"
#include "core/engine/sim/ptx/parser.h"

namespace kernelpad::tracing {
namespace {

using To = records::Order::To;
namespace not_captured = runtime::not_captured;

/// Calls `take` with each aligned word that could be an address.
template <class Take>
void forEachAddress(QByteArrayView bytes, const Take& take) {
  constexpr wire::Address kLowest = wire::Address{1} << 32;
  for (qsizetype at = 0; at + qsizetype{sizeof(wire::Address)} <= bytes.size();
       at += sizeof(wire::Address)) {
    const auto word = fromBytes<wire::Address>(bytes.sliced(at));
    if (word >= kLowest && word < wire::kFirstDeviceAddress) take(word);
  }
}

std::optional<sim::ptx::PointerUse> pointerUseIn(const QByteArray& ptx,
                                                 const QByteArray& symbol) try {
  const sim::ptx::Module module =
      sim::ptx::parse({ptx.constData(), static_cast<size_t>(ptx.size())});
  for (const sim::ptx::Function& function : module.functions) {
    if (function.name == symbol.toStdString() && !function.statements.empty())
      return sim::ptx::pointerUseOf(module, function);
  }
  return std::nullopt;
} catch (const sim::ptx::SyntaxError&) {
  return std::nullopt;
}

/// One offered launch, while its thread waits for orders. Any failure throws EndOfProgram.
class LaunchReader {
 public:
  LaunchReader(const runtime::ProgramSurroundings& around, RecordStream& stream)
      : around_(around), stream_(stream) {}

  /// Lets it start, and returns whether it did.
  bool launch() {
    stream_.send({To::GoOn});
    return await(records::Kind::Launched).as<records::Launched>().error == 0;
  }

  void readInputs(CapturedLaunch& launch) {
    if (!ask({To::Wait})) refuse("an earlier kernel has faulted");
    for (qsizetype index = 0; index < launch.arguments.size(); ++index) {
      forEachAddress(launch.arguments[index], [&](wire::Address address) {
        keep(launch, locate(address), QString("argument_%1").arg(index + 1));
      });
    }
    keepVariables(launch);
    checkSize(0);
    for (qsizetype index = 0; index < launch.memory.size(); ++index) {
      launch.memory[index].before = read(spans_[index]);
    }
    if (use_) {
      launch.rangeEnds = runtime::rangeEndsOf(launch, *use_);
      for (const qsizetype index : runtime::pureOutputsOf(launch, *use_)) {
        if (ask({To::Fill, 0, spans_[index]}) && ask({To::Wait}))
          launch.memory[index].before.fill(static_cast<char>(wire::kUnwrittenByte));
      }
    }
    if (use_ && !use_->read.anywhere && !use_->written.anywhere) return;
    for (const CapturedMemory& memory : std::as_const(launch.memory))
      if (holdsPointers(memory.before)) refuse(not_captured::pointersIn(memory.name));
  }

  void readOutputs(CapturedLaunch& launch) {
    // One that faults is worth having too, but leaves nothing to expect.
    if (!ask({To::Wait})) return;
    qint64 written = 0;
    for (qsizetype index = 0; index < launch.memory.size(); ++index) {
      QByteArray after = read(spans_[index]);
      if (after == launch.memory[index].before) continue;
      checkSize(written += after.size());
      launch.memory[index].after = std::move(after);
    }
  }

  [[noreturn]] void refuse(const QString& clause) const {
    around_.log.add(
        {runtime::Mistake::Unsupported, runtime::Severity::Error, not_captured::sentence(clause)});
    throw runtime::EndOfProgram{};
  }

 private:
  TracerRecord await(records::Kind kind) {
    for (;;) {
      const std::optional<TracerRecord> record = stream_.awaitNext(around_.deadline);
      if (record && record->kind == kind) return *record;
      if (record) continue;
      if (stream_.hasEnded()) refuse("the program ended meanwhile");
      around_.log.add({runtime::Mistake::Timeout, runtime::Severity::Error,
                       runtime::timeLimitText(around_.run.settings.timeLimitSeconds)});
      throw runtime::EndOfProgram{};
    }
  }

  /// Absent if the driver refuses.
  std::optional<QByteArrayView> ask(const records::Order& order, const QByteArray& name = {}) {
    stream_.send(order, name);
    const TracerRecord answer = await(records::Kind::Answered);
    if (answer.as<records::Answered>().error != 0) return std::nullopt;
    return answer.after<records::Answered>();
  }

  /// It has no bytes if CUDA has nothing there.
  wire::Span locate(wire::Address address) {
    return fromBytes<records::Target>(ask({To::Locate, 0, {address}}).value_or(QByteArrayView()))
        .allocation;
  }

  QByteArray read(wire::Span span) {
    QByteArray bytes;
    for (wire::Size at = 0; at < span.bytes; at += records::kMostReadBytes) {
      const wire::Span piece{span.address + at, std::min(records::kMostReadBytes, span.bytes - at)};
      const std::optional<QByteArrayView> answer = ask({To::Read, 0, piece});
      if (!answer || std::cmp_not_equal(answer->size(), piece.bytes))
        refuse("its memory cannot be read");
      bytes += *answer;
    }
    return bytes;
  }

  void keep(CapturedLaunch& launch, wire::Span span, const QString& name, bool variable = false) {
    if (span.bytes == 0 || std::ranges::count(spans_, span.address, &wire::Span::address) > 0)
      return;
    spans_.append(span);
    launch.memory.append({name, span.address, variable});
  }

  void keepVariables(CapturedLaunch& launch) {
    const QList<DeviceModule>& modules = around_.run.executable.modules;
    for (const DeviceModule& module : modules) {
      const PtxReach reach = reachOf(module.ptx, launch.symbol);
      // A command's source is compiled alone, so it may lack this instance of a template.
      if (!reach.hasKernel && !around_.run.executable.path.isEmpty()) continue;
      if (reach.hasKernel && reach.usesImages) refuse(not_captured::images());
      launch.file = module.file;
      use_ = pointerUseIn(module.ptx, launch.symbol);
      for (const QByteArray& symbol : reach.variables) {
        const QString name = variableNameOf(symbol);
        // The compiler's own variables, such as strings, are the same in every program.
        if (!name.front().isLetter()) continue;
        const auto found = ask({To::FindVariable, static_cast<quint32>(symbol.size())}, symbol);
        if (!found && reach.hasKernel) refuse("the driver does not find its variable " + name);
        if (found) keep(launch, fromBytes<records::Target>(*found).allocation, name, true);
      }
      return;
    }
  }

  void checkSize(qint64 written) const {
    constexpr wire::Size kFarTooMuch = wire::Size{1} << 48;
    qint64 bytes = written;
    for (const wire::Span& span : spans_)
      bytes += static_cast<qint64>(std::min(span.bytes, kFarTooMuch));
    if (bytes > CapturedLaunch::kMostBytes) refuse(not_captured::size(bytes));
  }

  bool holdsPointers(const QByteArray& bytes) {
    // CUDA's memory all lies close together, and other numbers seldom fall there.
    constexpr wire::Size kNear = wire::Size{1} << 38;
    constexpr int kMostQuestions = 64;
    int questions = 0;
    bool found = false;
    forEachAddress(bytes, [&](wire::Address word) {
      if (!found && word + kNear - spans_.first().address < 2 * kNear &&
          ++questions <= kMostQuestions)
        found = locate(word).bytes != 0;
    });
    return found;
  }

  const runtime::ProgramSurroundings& around_;
  RecordStream& stream_;
  /// Those of the launch's memory, in order.
  QList<wire::Span> spans_;
  /// Absent without the kernel's code.
  std::optional<sim::ptx::PointerUse> use_;
};

CapturedLaunch launchOfOffer(const TracerRecord& offer, const QByteArray& symbol) {
  const wire::Launch made = offer.as<records::Offered>().launch;
  CapturedLaunch launch{.symbol = symbol,
                        .grid = runtime::extentOf(made.grid),
                        .block = runtime::extentOf(made.block),
                        .dynamicSharedBytes = static_cast<quint32>(made.sharedBytes),
                        .cooperative = made.cooperative != 0};
  if (made.cluster[0] != 0) launch.cluster = runtime::extentOf(made.cluster);
  constexpr qsizetype kSizeBytes = sizeof(quint32);
  for (QByteArrayView rest = offer.after<records::Offered>(); rest.size() >= kSizeBytes;) {
    const qsizetype bytes = std::min<qsizetype>(fromBytes<quint32>(rest), rest.size() - kSizeBytes);
    launch.arguments.append(rest.sliced(kSizeBytes, bytes).toByteArray());
    rest = rest.sliced(kSizeBytes + bytes);
  }
  return launch;
}

}  // namespace

void GpuCapture::take(const TracerRecord& offer, RecordStream& stream) {
  const auto offered = offer.as<records::Offered>();
  const std::optional<LaunchChoice>& chosen = around_.run.settings.capture;
  CapturedLaunch launch = launchOfOffer(offer, stream.symbol(offered.launch.kernel));
  const Signature kernel = demangleFunction(launch.symbol);
  if (!chosen || !chosen->names(kernel.name, kernel.bareName)) {
    stream.send({To::PassOver});
    return;
  }
  LaunchReader reader(around_, stream);
  const bool captures = launches_ + 1 == chosen->number;
  if (captures && offered.lacksArguments != 0)
    reader.refuse("only a driver for CUDA 12.4 or later tells of a launch's arguments");
  if (captures) reader.readInputs(launch);
  const bool started = reader.launch();
  if (started) ++launches_;
  if (!started || !captures) {
    stream.send({To::GoOn});
    return;
  }
  reader.readOutputs(launch);
  around_.log.update.captured = std::move(launch);
  throw runtime::EndOfProgram{};
}

}  // namespace kernelpad::tracing
