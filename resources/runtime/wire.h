#pragma once

#include <array>
#include <cstdint>

/// What a whole program and its device worker say to each other. The program is linked with the
/// files of this folder in place of the CUDA runtime. They turn each call into a Request, and the
/// worker simulates it and looks for mistakes. Both run on one machine.
namespace kernelpad_wire {

using Address = std::uint64_t;
using Size = std::uint64_t;
/// Any but 0 is true. A bool must not hold another value, and a damaged program may send one.
using Flag = std::uint8_t;

/// The program starts with these two open: a socket that keeps messages apart, and the arena.
constexpr int kSocketDescriptor = 100;
constexpr int kArenaDescriptor = 101;

/// The arena is a file in memory that both processes map. It holds all pinned and managed memory,
/// and lies where neither Linux nor the simulator puts anything else.
constexpr Address kArenaBase = Address{6} << 44;
constexpr Size kArenaBytes = Size{16} << 30;
/// The arena starts with this much for the bytes that go with a message.
constexpr Size kStagingBytes = Size{1} << 20;
/// No host address is so high, and no address of the simulator's is lower.
constexpr Address kFirstDeviceAddress = Address{1} << 48;

constexpr bool isInArena(Address address) { return address - kArenaBase < kArenaBytes; }

/// The values are those of cudaError_t.
enum class Error : int {
  None = 0,
  InvalidValue = 1,
  MemoryAllocation = 2,
  InvalidConfiguration = 9,
  InvalidPitch = 12,
  InvalidSymbol = 13,
  InvalidDirection = 21,
  InvalidFunction = 98,
  InvalidHandle = 400,
  IllegalAddress = 700,
  Assert = 710,
  AlreadyRegistered = 712,
  NotRegistered = 713,
  MisalignedAddress = 716,
  LaunchFailure = 719,
  CooperativeTooLarge = 720,
  InvalidClusterSize = 912
};

/// What a captured launch's outputs start as. It is an unlikely value in every type, and no NaN.
constexpr unsigned char kUnwrittenByte = 0xfb;

/// A clause for Error::InvalidSymbol.
constexpr const char* kWhyNoSymbol =
    "it must be given a __device__ or __constant__ variable itself, with no & or quotes around it";

enum class Call : std::uint32_t {
  Describe,
  FindKernel,
  FindVariable,
  Occupancy,
  Allocate,
  Free,
  Inspect,
  Copy,
  Fill,
  Launch,
  CheckedLaunch,
  CreateStream,
  RecordEvent,
  WaitForEvent,
  Synchronise,
  ElapsedTime,
  MakeImage,
  DestroyImage,
  MakeTensorMap,
  Reset,
  Complain,
  Touch,
  Crash
};

struct Nothing {};

#define KERNELPAD_CALL(Name, ResultType)    \
  static constexpr Call kCall = Call::Name; \
  using Result = ResultType

struct DeviceFacts {
  int capability;
  int multiprocessors;
  int blocksPerSm;
  int threadsPerSm;
  int registersPerSm;
  int sharedBytesPerSm;
  int sharedBytesPerBlock;
  int reservedSharedBytes;
  Size memoryBytes;
  Size freeBytes;
};

struct Describe {
  KERNELPAD_CALL(Describe, DeviceFacts);
};

/// With it come the bytes of each parameter, as 32-bit numbers.
struct KernelFacts {
  Size kernel;
  int mostThreads;
  int registers;
  int sharedBytes;
  int localBytes;
};

/// With this and FindVariable goes the symbol.
struct FindKernel {
  KERNELPAD_CALL(FindKernel, KernelFacts);
  Size module;
};

struct Span {
  Address address;
  Size bytes;
};

struct FindVariable {
  KERNELPAD_CALL(FindVariable, Span);
  Size module;
};

struct Occupancy {
  KERNELPAD_CALL(Occupancy, int);
  Size kernel;
  int threads;
  Size sharedBytes;
};

enum class Memory : std::uint32_t {
  Pageable,
  Device,
  Managed,
  Pinned,
  Registered,
  Array,
  Variable
};

struct Allocate {
  KERNELPAD_CALL(Allocate, Address);
  Memory kind;
  Size bytes;
  /// Of registered memory.
  Address address;
  /// It belongs to a graph, so it is no leak.
  bool inGraph;
};

struct Free {
  KERNELPAD_CALL(Free, Nothing);
  /// What the function is meant for: Pageable for free(), and Device for managed memory too.
  Memory kind;
  Address address;
  bool waits;
};

struct Inspect {
  KERNELPAD_CALL(Inspect, Memory);
  Address address;
};

/// One end of a copy.
struct Side {
  Address address;
  /// From row to row, and from slice to slice.
  Size pitch;
  Size slicePitch;
  /// The block from malloc or new that it lies in, if any, and the code that asked for that.
  Span block;
  Address blockCaller;
};

/// The width is in bytes.
struct Box {
  Size width;
  Size height;
  Size depth;
};

/// The values are those of cudaMemcpyKind.
enum class Direction : std::uint32_t { HostToHost, ToDevice, ToHost, DeviceToDevice, Any };

struct Copy {
  KERNELPAD_CALL(Copy, Nothing);
  Side to;
  Side from;
  Box box;
  Direction direction;
  Flag asynchronous;
};

struct Fill {
  KERNELPAD_CALL(Fill, Nothing);
  Side to;
  Box box;
  /// Its low `valueBytes` are repeated.
  std::uint32_t value;
  std::uint32_t valueBytes;
  Flag asynchronous;
};

/// With it go the arguments, one straight after another.
struct Launch {
  KERNELPAD_CALL(Launch, Nothing);
  Size kernel;
  std::array<std::uint32_t, 3> grid;
  std::array<std::uint32_t, 3> block;
  /// All 0 for none.
  std::array<std::uint32_t, 3> cluster;
  Size sharedBytes;
  /// What cudaFuncSetAttribute has allowed, or the default.
  Size mostSharedBytes;
  Size stackBytes;
  Size heapBytes;
  Flag cooperative;
  /// It is not written with <<<...>>>, so the program is handed its error.
  Flag returnsError;
};

/// The program has asked for the error of a launch that failed.
struct CheckedLaunch {
  KERNELPAD_CALL(CheckedLaunch, Nothing);
};

struct CreateStream {
  KERNELPAD_CALL(CreateStream, Size);
  /// It waits for the default stream, and that for it.
  bool blocking;
};

struct RecordEvent {
  KERNELPAD_CALL(RecordEvent, Nothing);
  Size event;
};

struct WaitForEvent {
  KERNELPAD_CALL(WaitForEvent, Nothing);
  Size event;
};

struct Synchronise {
  KERNELPAD_CALL(Synchronise, Nothing);
  enum class With : std::uint32_t { Device, Stream, Event };
  With with;
  Size event;
  /// It only asks, which does not bring out what kernels have printed.
  bool polls;
};

/// In milliseconds.
struct ElapsedTime {
  KERNELPAD_CALL(ElapsedTime, float);
  Size start;
  Size end;
};

struct MakeImage {
  KERNELPAD_CALL(MakeImage, Size);
  enum class Scalar : std::uint32_t { Signed, Unsigned, Float };

  Address address;
  Size pitch;
  /// In elements. One that it lacks is 0.
  Size width;
  Size height;
  Size depth;
  Size layers;
  Scalar scalar;
  std::uint32_t scalarBytes;
  std::uint32_t components;
  /// The values are those of cudaTextureAddressMode.
  std::array<std::uint32_t, 3> addressing;
  bool surface;
  bool cube;
  bool linearMemory;
  bool filters;
  bool normalized;
  bool scaled;
};

struct DestroyImage {
  KERNELPAD_CALL(DestroyImage, Nothing);
  Size object;
};

using TensorMapBytes = std::array<std::uint64_t, 16>;

/// The fields are as cuTensorMapEncodeTiled takes them.
struct MakeTensorMap {
  KERNELPAD_CALL(MakeTensorMap, TensorMapBytes);
  Address address;
  std::uint32_t type;
  std::uint32_t rank;
  std::uint32_t swizzle;
  std::array<Size, 5> sizes;
  std::array<Size, 4> strides;
  std::array<std::uint32_t, 5> box;
};

struct Reset {
  KERNELPAD_CALL(Reset, Nothing);
};

/// With it goes a clause that says why the call fails.
struct Complain {
  KERNELPAD_CALL(Complain, Nothing);
  enum class Kind : std::uint32_t {
    /// The program may have meant to find out.
    Failure,
    Mistake,
    ReversedCopy,
    /// The call is sound, but cannot be simulated. That ends the program.
    Unsupported
  };
  Kind kind;
};

enum class Touched : std::uint32_t { Refused, Open, OpenForOneStep };

/// The host has run into a page of the arena that was closed to it, or is about to hand some bytes
/// there to the system.
struct Touch {
  KERNELPAD_CALL(Touch, Touched);
  Span span;
};

/// It may come in place of any message, and gets no answer.
struct Crash {
  KERNELPAD_CALL(Crash, Nothing);
  int signal;
  /// The address is 0 because x86-64 gives none for one as high as the device's.
  Flag mayLackAddress;
  Address address;
  Address stackPointer;
  /// The registers through which the program's own code, and a library's copy, most likely went.
  std::array<Address, 3> ownPointers;
  std::array<Address, 2> libraryPointers;
};

#undef KERNELPAD_CALL

/// Return addresses, innermost first, and then zeros.
using Frames = std::array<Address, 48>;
using Body = std::array<char, 192>;

struct Request {
  Call call;
  /// The function that the program called.
  std::array<char, 44> function;
  /// 0 is the default stream.
  Size stream;
  Size stagedBytes;
  Body body;
  Frames frames;
  /// Of a graph's node, whose own frames are those of when it was made: where the graph is
  /// launched.
  std::array<Address, 8> graphFrames;
};

/// Before a request is Done, the worker may have the program do any number of chores. The program
/// answers each by sending its request again.
struct Answer {
  enum class Kind : std::uint32_t {
    Done,
    /// Between the program's memory and the staging bytes.
    Read,
    Write,
    /// The staged bytes are what kernels have printed.
    Print,
    /// Pages of the arena.
    Open,
    Close,
    /// The first staged byte becomes whether the program has any memory at the address.
    Probe
  };

  Kind kind;
  Error error;
  Address address;
  Size bytes;
  /// Of a Read or a Write: so many runs of `bytes`, this far apart.
  Size rows;
  Size pitch;
  Body result;
};

}  // namespace kernelpad_wire
