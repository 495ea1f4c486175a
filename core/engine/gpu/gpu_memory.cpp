#include "core/engine/gpu/gpu_memory.h"

#include "core/base/units.h"

namespace kernelpad {
namespace {

constexpr qint64 kGuardBytes = 16 << 10;

/// NaN as any float, so that a stray read spoils the result. Each buffer's is its own, so that a
/// copy which overruns two buffers still changes the second one's band.
QByteArray guardPattern(size_t number) {
  const char word[] = {static_cast<char>(0x81 + number % 100), '\xFF', '\xF5', '\x7F'};
  return QByteArray(word, sizeof word).repeated(kGuardBytes / sizeof word);
}

qint64 floorDivide(qint64 a, qint64 b) { return a / b - (a % b < 0 ? 1 : 0); }

}  // namespace

class GpuMemory::Block final : public Allocation {
 public:
  Block(GpuMemory& owner, CUdeviceptr base, qint64 guardBytes, AllocationRequest asked)
      : request(std::move(asked)), owner_(owner), base_(base), guardBytes_(guardBytes) {}
  ~Block() override {
    std::erase(owner_.guarded_, this);
    owner_.context_.api().memFree(base_);
  }
  Q_DISABLE_COPY_MOVE(Block)

  DeviceSpan span() const override { return {base_ + guardBytes_, request.bytes}; }

  const AllocationRequest request;

 private:
  GpuMemory& owner_;
  CUdeviceptr base_;
  qint64 guardBytes_;
};

Attempt<std::unique_ptr<Allocation>> GpuMemory::allocate(const AllocationRequest& request) {
  const qint64 guardBytes = request.name.isEmpty() ? 0 : kGuardBytes;
  CUdeviceptr base = 0;
  const int code =
      context_.api().memAlloc(&base, static_cast<size_t>(request.bytes + 2 * guardBytes));
  if (code == CUDA_ERROR_OUT_OF_MEMORY) return tl::unexpected(outOfMemory(request.bytes));
  KERNELPAD_TRY(context_.check(code));
  auto block = std::make_unique<Block>(*this, base, guardBytes, request);
  if (guardBytes > 0) guarded_.push_back(block.get());
  return block;
}

Fault GpuMemory::outOfMemory(qint64 bytes) const {
  QString message = "The GPU is out of memory: this needs " + units::bytes(bytes);
  size_t free = 0;
  size_t total = 0;
  if (context_.api().memGetInfo(&free, &total) == CUDA_SUCCESS) {
    message +=
        QString(", and %1 of %2 is free")
            .arg(units::bytes(static_cast<qint64>(free)), units::bytes(static_cast<qint64>(total)));
  }
  return {Fault::Kind::Other, message + '.'};
}

QList<GpuMemory::Band> GpuMemory::bands() const {
  QList<Band> all;
  for (size_t number = 0; number < guarded_.size(); ++number) {
    const Block* block = guarded_[number];
    all.append({block, -kGuardBytes, guardPattern(number)});
    all.append({block, block->request.bytes, all.last().pattern});
  }
  return all;
}

Attempt<void> GpuMemory::armGuards() {
  for (const Band& band : bands()) {
    KERNELPAD_TRY(context_.check(context_.api().memcpyHtoD(band.block->span().address + band.offset,
                                                           band.pattern.constData(), kGuardBytes)));
  }
  return {};
}

Attempt<QList<Fault>> GpuMemory::strayWrites() {
  QList<Fault> faults;
  QByteArray found(kGuardBytes, Qt::Uninitialized);
  for (const Band& band : bands()) {
    KERNELPAD_TRY(context_.check(context_.api().memcpyDtoH(
        found.data(), band.block->span().address + band.offset, kGuardBytes)));
    if (found == band.pattern) continue;

    const AllocationRequest& buffer = band.block->request;
    const auto element = [&](qint64 byte) {
      return QString("%1[%2]")
          .arg(buffer.name)
          .arg(floorDivide(band.offset + byte, buffer.elementBytes));
    };
    const auto intactFront =
        std::mismatch(found.cbegin(), found.cend(), band.pattern.cbegin()).first - found.cbegin();
    const auto intactBack =
        std::mismatch(found.crbegin(), found.crend(), band.pattern.crbegin()).first -
        found.crbegin();
    const QString first = element(intactFront);
    const QString last = element(kGuardBytes - 1 - intactBack);
    const bool reachesEdge = (band.offset < 0 ? intactFront : intactBack) < buffer.elementBytes;
    faults.append(
        {Fault::Kind::OutOfBounds,
         QString("It wrote %1 %2, which has %3: %4%5.")
             .arg(band.offset < 0 ? "before the start of" : "past the end of", buffer.name,
                  units::counted(buffer.bytes / buffer.elementBytes, "element"),
                  first == last ? first : "from " + first + " to " + last,
                  reachesEdge ? ", and perhaps further" : "")});
  }
  return faults;
}

}  // namespace kernelpad
