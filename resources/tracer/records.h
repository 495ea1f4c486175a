#pragma once

#include "resources/runtime/wire.h"

/// What the tracer tells a device worker. The tracer is a library that the driver loads into any
/// program on a GPU. Each of the program's processes has a stream socket, on which a record is a
/// Header, a struct, and then any further bytes.
namespace kernelpad_records {

namespace wire = kernelpad_wire;
using wire::Address;
using wire::Size;

/// The name of the worker's abstract socket, and the path of libcupti.
constexpr const char* kSocketVariable = "KERNELPAD_TRACER_SOCKET";
constexpr const char* kCuptiVariable = "KERNELPAD_TRACER_CUPTI";
/// If it is set, launches are offered for capture, and nothing is timed.
constexpr const char* kCaptureVariable = "KERNELPAD_TRACER_CAPTURE";
/// Set where the tracer is the first in LD_PRELOAD, and is to report the calls of that one process.
/// It holds after how many events the tracer leaves launches alone, so as to cost no more time.
constexpr const char* kHostVariable = "KERNELPAD_TRACER_HOST";

enum class Kind : std::uint32_t {
  Named,
  Worked,
  StreamMade,
  Called,
  LeftAlone,
  Began,
  Ended,
  Troubled,
  Offered,
  Launched,
  Answered
};

struct Header {
  Kind kind;
  /// Of all that follows it.
  std::uint32_t bytes;
};

/// With it goes a kernel's symbol. They are numbered from 0 as they come.
struct Named {
  static constexpr Kind kKind = Kind::Named;
};

/// Something that the GPU has finished.
struct Worked {
  static constexpr Kind kKind = Kind::Worked;
  enum class What : std::uint32_t { Kernel, ToDevice, ToHost, WithinDevice, WithinHost, Fill };

  What what;
  /// That of the call which started it.
  std::uint32_t correlation;
  /// CUPTI's number for it.
  std::uint32_t stream;
  std::uint32_t symbol;
  /// In nanoseconds, by a clock that all processes share.
  Size start;
  Size end;
  Size bytes;
  std::array<std::uint32_t, 3> grid;
  std::array<std::uint32_t, 3> block;
  std::uint32_t inGraph;
};

struct StreamMade {
  static constexpr Kind kKind = Kind::StreamMade;
  /// 0 for a context's default stream.
  Address handle;
  std::uint32_t stream;
};

/// What an address leads to.
struct Target {
  Address address;
  /// The allocation that CUDA has there, or no bytes.
  wire::Span allocation;
  /// Pageable if CUDA has none.
  wire::Memory kind;
  /// Of pageable memory.
  std::uint32_t readable;
  /// Of a launch: which argument holds the address, and how many bytes that has.
  std::uint32_t argument;
  std::uint32_t argumentBytes;
};

/// A call that has returned. With it go its Targets, and then the driver's words for its error.
/// One that is no allocation, copy, fill, launch or wait is a wire::Complain, and one that has
/// crashed a wire::Crash.
struct Called {
  static constexpr Kind kKind = Kind::Called;
  wire::Request request;
  int error;
  std::uint32_t correlation;
  Size start;
  Size end;
  std::uint32_t targets;
  /// A library such as cuBLAS made the call.
  std::uint32_t byLibrary;
  /// Of a launch that failed.
  wire::KernelFacts kernel;
};

/// From now on only allocations, frees and failures are reported.
struct LeftAlone {
  static constexpr Kind kKind = Kind::LeftAlone;
};

/// The process has started CUDA, and its work is being timed.
struct Began {
  static constexpr Kind kKind = Kind::Began;
};

/// It is ending in good order, and has sent all that it will ever know.
struct Ended {
  static constexpr Kind kKind = Kind::Ended;
  /// Some other part of the program has taken CUPTI's records for itself.
  std::uint32_t robbed;
  /// Kernels that had not finished.
  std::uint32_t unfinished;
};

/// With it go words on why there will be no times.
struct Troubled {
  static constexpr Kind kKind = Kind::Troubled;
};

/// A launch that is about to be made. With it goes each argument, after its size in 32 bits.
/// The tracer then carries out Orders until it is told to go on, and again after a Launched.
struct Offered {
  static constexpr Kind kKind = Kind::Offered;
  wire::Launch launch;
  /// The driver is too old to say what they are.
  std::uint32_t lacksArguments;
};

struct Launched {
  static constexpr Kind kKind = Kind::Launched;
  int error;
};

/// The only thing that a worker sends. With it go `nameBytes`.
struct Order {
  enum class To : std::uint32_t {
    GoOn,
    /// Likewise, and this kernel is never offered again.
    PassOver,
    /// For the device to finish.
    Wait,
    /// These two are answered with a Target.
    Locate,
    FindVariable,
    Read,
    /// With wire::kUnwrittenByte.
    Fill
  };

  To to;
  std::uint32_t nameBytes;
  wire::Span span;
};

/// With it goes what the order asked for.
struct Answered {
  static constexpr Kind kKind = Kind::Answered;
  int error;
};

/// The most that one Read may ask for.
constexpr Size kMostReadBytes = Size{4} << 20;

}  // namespace kernelpad_records
