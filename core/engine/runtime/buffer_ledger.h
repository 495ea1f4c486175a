#pragma once

#include <deque>

#include "core/engine/runtime/program_log.h"

namespace kernelpad::sim {
struct Region;
}

namespace kernelpad::runtime {

/// Exact: "1,024 bytes".
QString bytesText(wire::Size bytes);

/// Something that the program allocated, or a variable of its device code.
struct ProgramBuffer {
  wire::Memory kind = wire::Memory::Device;
  QString name;
  wire::Address address = 0;
  wire::Size bytes = 0;
  /// The simulator's memory owns it. Null on a GPU.
  sim::Region* region = nullptr;
  Caller maker;
  /// A module or a graph owns it, and frees it.
  bool owned = false;
  bool freed = false;
  std::optional<CodePlace> freedAt;
  bool freedByReset = false;

  bool holds(wire::Address start, wire::Size count) const {
    return count <= bytes && start - address <= bytes - count;
  }
  bool isOnDevice() const {
    return kind == wire::Memory::Device || kind == wire::Memory::Array ||
           kind == wire::Memory::Variable;
  }
};

/// All of a program's memory that CUDA knows of, and the mistakes in making and freeing it. The
/// simulator and a GPU each say how addresses lead to it.
class BufferLedger {
 public:
  explicit BufferLedger(ProgramLog& log) : log_(log) {}
  Q_DISABLE_COPY_MOVE(BufferLedger)
  virtual ~BufferLedger() = default;

  /// The one that the address lies in or has most likely strayed from, freed or not. Null for
  /// the host's ordinary memory.
  virtual ProgramBuffer* near(wire::Address address) = 0;
  /// Whether or not a buffer lies there.
  virtual bool isDeviceAddress(wire::Address address) = 0;
  virtual bool hostHasMemoryAt(wire::Address address) const = 0;
  /// Whether a __device__ or __constant__ variable has this name.
  virtual bool hasVariable(const QString& name) const = 0;

  /// The buffer that the call frees. Null if it is a mistake, which is reported and gives `error`.
  ProgramBuffer* freedBy(const Caller& caller, const wire::Free& request, wire::Error& error);
  /// As cudaDeviceReset does.
  void freeAll(const Caller& caller);
  /// A clause on an allocation that no GPU has room for.
  static QString whyTooLarge(wire::Size bytes);

  /// After something went `reach` bytes into the buffer, which is too far: blames its allocation if
  /// that lacks a sizeof.
  void explainOverrun(const ProgramBuffer& buffer, wire::Size reach);
  /// The same for any allocation.
  void blameMissingSizeof(const HostCallSite* site, wire::Size bytes, wire::Size reach);
  /// A sentence on why this argument leads to the host's memory, if the source shows that; else
  /// empty.
  QString adviceOnHostArgument(const QString& argument) const;
  void reportLeaks();

 protected:
  /// What the source calls the memory that this call allocates.
  static QString nameFor(const Caller& caller);
  ProgramBuffer& enter(const ProgramBuffer& buffer);
  virtual void release(ProgramBuffer& buffer, const Caller& caller);
  virtual void forget(wire::Address address);

  ProgramLog& log() const { return log_; }

  /// By their addresses.
  std::map<wire::Address, ProgramBuffer> buffers;

 private:
  wire::Error refuseFree(const Caller& caller, const wire::Free& request,
                         const ProgramBuffer* buffer);

  ProgramLog& log_;
  /// The addresses of freed buffers that are still remembered, the oldest first.
  std::deque<wire::Address> freed_;
};

}  // namespace kernelpad::runtime
