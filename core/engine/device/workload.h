#pragma once

#include <QByteArray>
#include <QList>
#include <QStringList>

#include <variant>

#include "core/base/bytes.h"
#include "core/model/device_info.h"
#include "core/model/program.h"

namespace kernelpad {

using DeviceAddress = quint64;

struct DeviceSpan {
  DeviceAddress address = 0;
  qint64 bytes = 0;
};

class Module;
class View;

/// The value that one parameter of a kernel gets.
struct Argument {
  /// The letters are those that resources/device/binding.cuh records.
  enum class Type : char { Integer = 'i', Real = 'r', Pointer = 'p', Struct = 's' };

  Type type = Type::Struct;
  QByteArray bytes;

  /// For Kernelpad's own kernels, to which a DeviceAddress is an integer.
  template <class T>
  static Argument of(const T& value) {
    if (std::is_floating_point_v<T>) return {Type::Real, bytesOf(value)};
    return {std::is_integral_v<T> ? Type::Integer : Type::Struct, bytesOf(value)};
  }

  /// Where a kernel can get to from it. Any word of a struct or an integer may be a pointer, so
  /// this errs towards too many.
  QList<DeviceAddress> addresses() const;
};

template <class... Values>
QList<Argument> argumentsOf(const Values&... values) {
  return {Argument::of(values)...};
}

/// A launch that has been checked against the device's and the kernel's limits.
struct Launch {
  Module* module = nullptr;
  QByteArray symbol;
  Extent grid;
  Extent block;
  qint64 dynamicSharedBytes = 0;
  QList<Argument> arguments;
  /// Kernelpad's own kernels, if this one may call printf. A GPU needs them to notice lost output.
  Module* outputWatch = nullptr;
  /// Any but 0 shuffles the order in which the simulator runs blocks and warps.
  quint64 seed = 0;
  /// The buffers, variables and shared arrays on which races are meant.
  QStringList allowedRaces;
  /// Each thread's stack limit, or 0 for CUDA's default.
  qint64 stackBytes = 0;
  /// The `launch` line that it comes from, which the Program owns. Null for Kernelpad's own.
  const ProgramLaunch* declared = nullptr;
  /// The blocks of each cluster, if the line or the kernel's __cluster_dims__ gives them.
  std::optional<Extent> cluster;
  /// All its blocks run at once, and may wait for each other.
  bool cooperative = false;
  /// The textures, surfaces and tensor maps that it may use. The workspace owns them.
  QList<const View*> views;

  /// It comes from a `call` line. Its module is then a CalledModule, and its sizes mean nothing.
  bool isCall() const { return declared != nullptr && declared->call; }
};

/// A new kind of step gets its place here, and the compiler then names the code that must know it.
using WorkloadStep = std::variant<Launch>;

/// What one variant does on a device, with every size and argument worked out.
struct Workload {
  QList<WorkloadStep> steps;
  /// A GPU times the steps as one CUDA graph.
  bool graph = false;

  /// All that the steps launch, in order.
  QList<Launch> launches() const;
  bool hasCalls() const;
  /// How many kernels one run starts, if it has no calls.
  qsizetype kernelCount() const;
  /// The largest stack limit that a step asks for, or 0 for CUDA's default.
  qint64 stackBytes() const;
};

}  // namespace kernelpad
