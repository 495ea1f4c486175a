// The host's side of an exported experiment: buffers, checks and timing.
#pragma once

#include <cuda_fp16.h>

#include <algorithm>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "kernelpad/standalone_launches.cuh"
#include "kernelpad/values.cuh"
#include "resources/device/host_check.h"

#define KERNELPAD_FOR_EACH(at, job) \
  for (long long at = __kp::firstIndex(); at < __kp::countOf(job); at += __kp::gridStride())

namespace __kp {

__device__ inline void* viewOf(const FillJob& job, int view) { return buffersOf(job)[-2 - view]; }

enum class TimedAs { Launches, Graph, Calls };

class Bench {
 public:
  /// A case, such as "n = 33", is checked but not timed.
  explicit Bench(std::string caseName = {}) : caseName_(std::move(caseName)) {}
  Bench(const Bench&) = delete;
  ~Bench() {
    for (const Buffer& each : buffers_) {
      cudaFree(each.home);
      cudaFree(each.initial);
    }
  }

  /// These keep other copies of the buffers in step, outside the timed span.
  std::function<void()> beforeLaunches = [] {};
  std::function<void()> afterLaunches = [] {};

  template <class T>
  T* buffer(const char* name, unsigned long long randomKey, Extents extents) {
    using E = Element<T>;
    const Shape shape{{E::scalar, E::scalarBytes, E::components, sizeof(T)}, extents};
    Buffer added{name, randomKey, shape, 1};
    for (long long at = 0; at < extents.rank; ++at) added.count *= extents.sizes[at];
    require(cudaMalloc(&added.home, added.bytes()));
    added.live = added.home;
    require(cudaMemset(added.live, kPoison, added.bytes()));
    added.parts = partsOf(shape.element);
    buffers_.push_back(added);
    return static_cast<T*>(added.live);
  }

  /// Of the struct in the buffer or the variable that was added last.
  void members(std::vector<Part> parts) { buffers_.back().parts = std::move(parts); }

  /// `values` is a kernel that works them out, or their bytes.
  template <class Values>
  void fill(const void* address, const Values& values) {
    Buffer& filled = at(address);
    write(filled, filled.live, values);
    filled.initial = copyOf(filled.live, filled.bytes());
  }

  template <class Variable, class Values>
  void variable(const char* name, unsigned long long randomKey, Variable& symbol,
                const Values& values) {
    using V = VariableLayout<Variable>;
    using T = typename V::ElementOfVariable;
    T* staging =
        buffer<T>(name, randomKey,
                  {3, {sizeof symbol / sizeof(T) / V::rows / V::columns, V::rows, V::columns}});
    fill(staging, values);
    at(staging).publish = [address = &symbol, staging] {
      require(cudaMemcpyToSymbol(*address, staging, sizeof(Variable), 0, cudaMemcpyDeviceToDevice));
    };
    at(staging).publish();
  }

  template <class Variable>
  void restoreEachTime(Variable& symbol) {
    void* address = nullptr;
    if (cudaGetSymbolAddress(&address, symbol) == cudaSuccess) {
      variables_.push_back({address, copyOf(address, sizeof symbol), sizeof symbol});
    } else {
      cudaGetLastError();  // nothing uses it, so it was dropped
    }
  }

  template <class Values>
  void expect(const void* address, const Values& values, const Tolerance& tolerance = {}) {
    Buffer& expected = at(address);
    void* wanted = copyOf(expected.live, expected.bytes());
    write(expected, wanted, values);
    expected.want = download(wanted, expected.bytes());
    expected.tolerance = tolerance;
    expected.expected = hasExpectations_ = true;
    require(cudaFree(wanted));
  }

  void scratch(const void* address) { at(address).scratch = true; }

  Shape shapeOf(const void* address) { return at(address).shape; }

  /// Later expressions get the word that `handle` gives, which viewOf() finds by its number.
  void offerView(std::function<void*()> handle) { views_.push_back(std::move(handle)); }

  template <class T>
  void swapUntilReset(T& one, T& other) {
    std::swap(one, other);
    swapsBack_.push_back([&one, &other] { std::swap(one, other); });
  }

  template <class T>
  void swapBuffers(T*& one, T*& other) {
    if (at(one).count != at(other).count) stop("Only buffers of one size can be swapped.");
    swapUntilReset(at(one).live, at(other).live);
    swapUntilReset(one, other);
  }

  /// The default stream cannot be captured into a graph.
  cudaStream_t stream() const { return timedAs_ == TimedAs::Graph ? cudaStreamPerThread : nullptr; }

  /// `given` are the buffers that the launches name.
  template <class Launches>
  void variant(const char* name, std::initializer_list<const void*> given, TimedAs timedAs,
               const Launches& launches) {
    timedAs_ = timedAs;
    reset();
    run(launches);
    takeResults(given);
    Findings findings;
    for (Buffer& each : buffers_) {
      if (!each.scratch && !each.publish) judge(each, launches, findings);
    }
    if (reference_ == nullptr && !(findings.wrong && hasExpectations_)) keepAsReference(name);
    passed_ = passed_ && !findings.wrong;
    // Now, so that what the runs print does not break the line below.
    const double microseconds = caseName_.empty() ? medianMicroseconds(launches) : 0;
    const char* verdict = findings.compared && !findings.incomplete ? "correct" : "unchecked";
    std::printf("%s%s: %s%s", name, caseName_.empty() ? "" : (" with " + caseName_).c_str(),
                findings.wrong ? "wrong" : verdict,
                findings.warned && !findings.wrong ? " this time, with warnings" : "");
    if (caseName_.empty()) std::printf(", %.1f us", microseconds);
    if (caseName_.empty() && timedAs == TimedAs::Calls)
      std::printf(" with the host's work and waits");
    std::printf("\n%s", findings.details.c_str());
    reset();
  }

  bool passed() const { return passed_; }

 private:
  /// A NaN as any float, so that an element that nothing writes fails its check.
  static constexpr int kPoison = 0xFF;

  struct Buffer {
    const char* name;
    unsigned long long randomKey;
    Shape shape;
    long long count;
    /// The memory that it starts in, and that which its name means after the swaps so far.
    void* home = nullptr;
    void* live = nullptr;
    void* initial = nullptr;
    Bytes want = {};
    Tolerance tolerance = {};
    bool expected = false;
    bool scratch = false;
    /// As RangeWatch leaves it: 0 if every wanted value fits the type.
    Bits unfit = 0;
    /// Of a filled variable: copies these values into it.
    std::function<void()> publish = {};
    /// Of the variant that ran last.
    Bytes got = {};
    bool changed = false;
    bool reached = false;
    /// Empty if it can be compared only as bytes.
    std::vector<Part> parts = {};

    size_t bytes() const { return static_cast<size_t>(count * shape.element.bytes); }
  };

  struct Findings {
    bool compared = false;
    /// Structs that are more than numbers differ, which no tolerance can judge.
    bool incomplete = false;
    bool wrong = false;
    bool warned = false;
    std::string details;

    void warn(const std::string& name, const std::string& text) {
      warned = true;
      details += "  Warning: in " + name + ", " + text + ".\n";
    }
  };

  struct Restore {
    void* to;
    const void* from;
    size_t bytes;
  };

  Buffer& at(const void* address) {
    return *std::find_if(buffers_.begin(), buffers_.end(),
                         [&](const Buffer& each) { return each.live == address; });
  }

  static void* copyOf(const void* address, size_t bytes) {
    void* copy = nullptr;
    require(cudaMalloc(&copy, bytes));
    require(cudaMemcpy(copy, address, bytes, cudaMemcpyDefault));
    return copy;
  }

  static Bytes download(const void* address, size_t bytes) {
    Bytes copy(bytes);
    require(cudaMemcpy(copy.data(), address, bytes, cudaMemcpyDeviceToHost));
    return copy;
  }

  template <size_t size>
  static void write(const Buffer& target, void* out, const char (&bytes)[size]) {
    if (size - 1 != target.bytes()) stop(std::string(target.name) + " no longer fits its data.");
    require(cudaMemcpy(out, bytes, target.bytes(), cudaMemcpyHostToDevice));
  }

  void write(Buffer& target, void* out, void (*kernel)(FillJob)) {
    // The word before the addresses is for RangeWatch, and the views count down from there.
    std::vector<void*> addresses{nullptr};
    beforeLaunches();
    for (const auto& handle : views_) addresses.insert(addresses.begin(), handle());
    for (const Buffer& each : buffers_) addresses.push_back(each.live);
    auto* const table =
        static_cast<void**>(copyOf(addresses.data(), addresses.size() * sizeof(void*)));
    void** const watch = table + views_.size();
    FillJob job{reinterpret_cast<unsigned long long>(out),
                reinterpret_cast<unsigned long long>(watch + 1),
                0,
                target.count,
                target.shape.extents,
                target.randomKey};
    void* arguments[] = {&job};
    require(cudaLaunchKernel(kernel, 1024, 256, arguments));
    require(cudaDeviceSynchronize());
    require(cudaMemcpy(&target.unfit, watch, sizeof target.unfit, cudaMemcpyDeviceToHost));
    require(cudaFree(table));
  }

  void reset() {
    for (; !swapsBack_.empty(); swapsBack_.pop_back()) swapsBack_.back()();
    for (const Buffer& each : buffers_) {
      require(each.initial != nullptr
                  ? cudaMemcpyAsync(each.live, each.initial, each.bytes(), cudaMemcpyDeviceToDevice)
                  : cudaMemsetAsync(each.live, kPoison, each.bytes()));
      if (each.publish) each.publish();
    }
    for (const Restore& each : variables_)
      require(cudaMemcpyAsync(each.to, each.from, each.bytes, cudaMemcpyDeviceToDevice));
  }

  template <class Launches>
  void run(const Launches& launches) {
    beforeLaunches();
    launches();
    afterLaunches();
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
  }

  static Bytes startOf(const Buffer& buffer) {
    return buffer.initial != nullptr ? download(buffer.initial, buffer.bytes())
                                     : Bytes(buffer.bytes(), kPoison);
  }

  void reach(Buffer& table) {
    if (table.reached) return;
    table.reached = true;
    for (size_t word = 0; mayHoldPointers(table.shape.element) && word < table.got.size();
         word += 8) {
      const Bits pointer = loadBits(addressOf(table.got) + word, 8);
      for (Buffer& each : buffers_) {
        if (pointer - reinterpret_cast<Bits>(each.live) < each.bytes()) reach(each);
      }
    }
  }

  void takeResults(std::initializer_list<const void*> given) {
    for (Buffer& each : buffers_) {
      each.got = download(each.live, each.bytes());
      each.changed = each.got != startOf(each);
      each.reached = false;
    }
    for (Buffer& each : buffers_) {
      if (each.changed || each.publish ||
          std::count(given.begin(), given.end(), each.live) +
                  std::count(given.begin(), given.end(), each.home) >
              0)
        reach(each);
    }
  }

  void keepAsReference(const char* name) {
    reference_ = name;
    for (Buffer& each : buffers_) {
      if (each.reached && !each.expected) each.want = each.got;
    }
  }

  static std::vector<ElementType> perturbable(const Buffer& input) {
    std::vector<ElementType> types;
    for (const Part& part : input.parts) {
      if (input.initial != nullptr && canBePerturbed(part.type)) types.push_back(part.type);
    }
    return types;
  }

  bool hasInputs() const {
    return std::any_of(buffers_.begin(), buffers_.end(),
                       [](const Buffer& input) { return !perturbable(input).empty(); });
  }

  /// The largest typical size of any buffer that starts with floating-point values.
  double inputSize() const {
    double size = 0;
    for (const Buffer& input : buffers_) {
      if (input.publish || perturbable(input).empty()) continue;
      const Bytes values = startOf(input);
      for (const ElementType& type : perturbable(input))
        size = std::max(size, HostCheck(type, values, values, {}).typicalWanted());
    }
    return size;
  }

  /// What `output` holds after a run with the last digits of the inputs changed.
  template <class Launches>
  Bytes runPerturbed(const Buffer& output, const ElementType& part, const Launches& launches) {
    reset();
    for (const Buffer& input : buffers_) {
      if (perturbable(input).empty()) continue;
      Bytes values = startOf(input);
      for (const ElementType& type : perturbable(input)) {
        const Perturbation perturbation{type, addressOf(values), input.count,
                                        stepsToPerturb(type, part), ++perturbations_};
        for (long long scalar = 0; scalar < input.count * type.components; ++scalar)
          perturbScalar(perturbation, scalar);
      }
      require(cudaMemcpy(input.live, values.data(), values.size(), cudaMemcpyHostToDevice));
      if (input.publish) input.publish();
    }
    run(launches);
    return download(output.live, output.bytes());
  }

  template <class Launches>
  void judge(const Buffer& buffer, const Launches& launches, Findings& findings) {
    const std::string name = buffer.name;
    const bool decidesVerdict = buffer.expected || !hasExpectations_;
    bool comparable = buffer.expected || (buffer.reached && !buffer.want.empty() &&
                                          (buffer.changed || buffer.got != buffer.want));
    if (comparable && buffer.parts.empty() && buffer.got != buffer.want) {
      findings.warn(name, std::string("the bytes differ from those of variant ") + reference_);
      findings.incomplete = findings.incomplete || decidesVerdict;
      comparable = false;
    }
    if (buffer.changed && !(comparable && decidesVerdict))
      findings.details += "  " + name + " changed, and is unchecked.\n";
    if (!comparable) return;
    findings.compared = findings.compared || decidesVerdict;
    for (const Part& part : buffer.parts) compare(buffer, part, launches, findings);
  }

  template <class Launches>
  void compare(const Buffer& buffer, const Part& part, const Launches& launches,
               Findings& findings) {
    const auto warn = [&](const std::string& text) {
      findings.warn(buffer.name + part.label(), text);
    };
    HostCheck check(part.type, buffer.got, buffer.want, part.toleranceBy(buffer.tolerance));
    if (check.hasDoubts() && !hasInputs()) check.weighDoubts();
    if (check.hasDoubts() && hasInputs())
      check.settleDoubts([&] { return runPerturbed(buffer, part.type, launches); }, inputSize());
    if (!buffer.expected && hasExpectations_) {
      if (check.wrongCount() > 0)
        warn(std::string("the values differ from those of variant ") + reference_);
      return;
    }
    findings.wrong = findings.wrong || check.wrongCount() > 0;
    findings.details += check.describe(buffer.name, part.label());
    if (check.wrongCount() > 0) return;
    const bool updated = buffer.expected && buffer.initial != nullptr;
    if (const char* doubt = check.warning(updated ? startOf(buffer) : Bytes())) warn(doubt);
    if (buffer.unfit != 0)
      warn("the value wanted of element " + std::to_string(~buffer.unfit) +
           " does not fit the type");
  }

  template <class Launches>
  cudaGraphExec_t graphOf(const Launches& launches) {
    reset();
    beforeLaunches();
    cudaGraph_t captured = nullptr;
    cudaGraphExec_t graph = nullptr;
    require(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeRelaxed));
    launches();
    require(cudaStreamEndCapture(stream(), &captured));
    require(cudaGraphInstantiateWithFlags(&graph, captured, 0));
    require(cudaGraphDestroy(captured));
    return graph;
  }

  /// Between two events, with whatever L2 holds after the buffers are restored.
  template <class Launches>
  double medianMicroseconds(const Launches& launches) {
    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;
    require(cudaEventCreate(&start));
    require(cudaEventCreate(&stop));
    const cudaGraphExec_t graph = timedAs_ == TimedAs::Graph ? graphOf(launches) : nullptr;
    std::vector<float> milliseconds(9);
    for (float& sample : milliseconds) {
      reset();
      beforeLaunches();
      require(cudaEventRecord(start, stream()));
      if (graph != nullptr) {
        require(cudaGraphLaunch(graph, stream()));
      } else {
        launches();
      }
      require(cudaEventRecord(stop, stream()));
      require(cudaEventSynchronize(stop));
      require(cudaEventElapsedTime(&sample, start, stop));
    }
    if (graph != nullptr) require(cudaGraphExecDestroy(graph));
    require(cudaEventDestroy(start));
    require(cudaEventDestroy(stop));
    std::sort(milliseconds.begin(), milliseconds.end());
    return 1000.0 * milliseconds[milliseconds.size() / 2];
  }

  std::string caseName_;
  TimedAs timedAs_ = TimedAs::Launches;
  std::vector<Buffer> buffers_;
  std::vector<std::function<void*()>> views_;
  std::vector<std::function<void()>> swapsBack_;
  std::vector<Restore> variables_;
  /// The variant that buffers with no expectation are compared with, once it has run.
  const char* reference_ = nullptr;
  unsigned long long perturbations_ = 0;
  bool hasExpectations_ = false;
  bool passed_ = true;
};

}  // namespace __kp
