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
#include <vector>

#include "kernelpad/values.cuh"

#define KERNELPAD_FOR_EACH(at, job) \
  for (long long at = __kp::firstIndex(); at < __kp::countOf(job); at += __kp::gridStride())

namespace __kp {

[[maybe_unused]] constexpr bool simulated = false;

template <class A, class B>
__host__ __device__ constexpr auto ceil_div(A a, B b) {
  return a / b + (a % b != 0 && (a > 0) == (b > 0) ? 1 : 0);
}

inline void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <class... Parameters>
void allowShared(void (*kernel)(Parameters...), long long bytes) {
  cudaFuncAttributes attributes{};
  require(cudaFuncGetAttributes(&attributes, kernel));
  if (bytes <= attributes.maxDynamicSharedSizeBytes) return;
  require(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(bytes)));
}

class Bench {
 public:
  template <class T>
  T* buffer(const char* name, unsigned long long randomKey, long long planes, long long rows,
            long long columns) {
    using E = Element<T>;
    const Shape shape{{E::scalar, E::scalarBytes, E::components, sizeof(T)}, planes, rows, columns};
    Buffer added{name, randomKey, shape, planes * rows * columns};
    require(cudaMalloc(&added.live, added.bytes()));
    require(cudaMemset(added.live, kPoison, added.bytes()));
    buffers_.push_back(added);
    return static_cast<T*>(added.live);
  }

  /// `values` is a kernel that works them out, or their bytes.
  template <class Values>
  void fill(const void* address, Values values) {
    Buffer& filled = at(address);
    write(filled, filled.live, values);
    filled.initial = copyOf(filled.live, filled.bytes());
  }

  template <class Variable, class Values>
  void variable(const char* name, unsigned long long randomKey, Variable& symbol, Values values) {
    using V = VariableLayout<Variable>;
    using T = typename V::ElementOfVariable;
    T* staging = buffer<T>(name, randomKey, sizeof symbol / sizeof(T) / V::rows / V::columns,
                           V::rows, V::columns);
    fill(staging, values);
    require(cudaMemcpyToSymbol(symbol, staging, sizeof symbol, 0, cudaMemcpyDeviceToDevice));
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
  void expect(const void* address, Values values, double tolerance = -1) {
    Buffer& expected = at(address);
    void* wanted = copyOf(expected.live, expected.bytes());
    write(expected, wanted, values);
    expected.want = download(wanted, expected.bytes());
    expected.tolerance = tolerance;
    hasExpectations_ = true;
    require(cudaFree(wanted));
  }

  /// With no expectations, the buffers that it is given are compared with the first variant's.
  template <class Launches>
  void variant(const char* name, std::initializer_list<const void*> given,
               const Launches& launches) {
    reset();
    launches();
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
    long long wrong = 0;
    bool compared = false;
    for (Buffer& each : buffers_) {
      const bool isGiven = std::find(given.begin(), given.end(), each.live) != given.end();
      if (!hasExpectations_ && isGiven && variants_ == 0) {
        each.want = download(each.live, each.bytes());
      } else if (!each.want.empty() && (hasExpectations_ || isGiven) &&
                 each.shape.element.scalar != Scalar::Opaque) {
        wrong += countWrong(each, download(each.live, each.bytes()));
        compared = true;
      }
    }
    ++variants_;
    passed_ = passed_ && wrong == 0;
    const char* verdict = compared ? "correct" : "unchecked";
    std::printf("%s: %s, %.1f us\n", name, wrong > 0 ? "wrong" : verdict,
                medianMicroseconds(launches));
  }

  bool passed() const { return passed_; }

 private:
  using Bytes = std::vector<unsigned char>;

  /// A NaN as any float, so that an element that nothing writes fails its check.
  static constexpr int kPoison = 0xFF;

  struct Buffer {
    const char* name;
    unsigned long long randomKey;
    Shape shape;
    long long count;
    void* live = nullptr;
    void* initial = nullptr;
    Bytes want = {};
    /// Negative for the type's own.
    double tolerance = -1;

    size_t bytes() const { return static_cast<size_t>(count * shape.element.bytes); }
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

  static void write(const Buffer& target, void* out, const char* bytes) {
    require(cudaMemcpy(out, bytes, target.bytes(), cudaMemcpyHostToDevice));
  }

  void write(const Buffer& target, void* out, void (*kernel)(FillJob)) {
    std::vector<void*> addresses;
    for (const Buffer& each : buffers_) addresses.push_back(each.live);
    void* table = copyOf(addresses.data(), addresses.size() * sizeof(void*));
    FillJob job{reinterpret_cast<unsigned long long>(out),
                reinterpret_cast<unsigned long long>(table),
                target.count,
                target.shape.rows,
                target.shape.columns,
                target.randomKey};
    void* arguments[] = {&job};
    require(cudaLaunchKernel(kernel, 1024, 256, arguments));
    require(cudaDeviceSynchronize());
    require(cudaFree(table));
  }

  void reset() {
    for (const Buffer& each : buffers_) {
      require(each.initial != nullptr
                  ? cudaMemcpyAsync(each.live, each.initial, each.bytes(), cudaMemcpyDeviceToDevice)
                  : cudaMemsetAsync(each.live, kPoison, each.bytes()));
    }
    for (const Restore& each : variables_)
      require(cudaMemcpyAsync(each.to, each.from, each.bytes, cudaMemcpyDeviceToDevice));
  }

  template <class T>
  static T read(const unsigned char* bytes) {
    T value;
    std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
    return value;
  }

  static long double realAt(const Bytes& bytes, size_t at, const ElementType& type) {
    if (type.scalarBytes == 8) return read<double>(&bytes[at]);
    if (type.scalarBytes == 4) return read<float>(&bytes[at]);
    if (type.scalar == Scalar::Float) return __half2float(read<__half>(&bytes[at]));
    const unsigned char upperHalf[] = {0, 0, bytes[at], bytes[at + 1]};
    return read<float>(upperHalf);
  }

  /// Integers must be equal. Others pass where |got - want| <= tolerance * (|want| + rms(want)).
  static long long countWrong(const Buffer& checked, const Bytes& got) {
    const ElementType& type = checked.shape.element;
    const bool real = type.scalar == Scalar::Float || type.scalar == Scalar::BrainFloat;
    const double usual = type.scalarBytes == 2 ? 1e-2 : (type.scalarBytes == 4 ? 1e-5 : 1e-12);
    const double tolerance = checked.tolerance < 0 ? usual : checked.tolerance;
    long double squares = 0;
    long long finite = 0;
    for (size_t at = 0; real && at < got.size(); at += type.scalarBytes) {
      const long double want = realAt(checked.want, at, type);
      if (!std::isfinite(want)) continue;
      squares += want * want;
      ++finite;
    }
    const long double rms = finite > 0 ? std::sqrt(squares / finite) : 0;
    long long wrong = 0;
    for (size_t at = 0; at < got.size(); at += type.scalarBytes) {
      if (std::memcmp(&got[at], &checked.want[at], type.scalarBytes) == 0) continue;
      if (real) {
        const long double value = realAt(got, at, type);
        const long double want = realAt(checked.want, at, type);
        if (std::isnan(value) && std::isnan(want)) continue;
        if (std::isfinite(want) && std::fabs(value - want) <= tolerance * (std::fabs(want) + rms))
          continue;
      }
      if (wrong++ == 0)
        std::printf("%s[%lld] is the first wrong element of it.\n", checked.name,
                    static_cast<long long>(at) / type.bytes);
    }
    return wrong;
  }

  /// Between two events, with whatever L2 holds after the buffers are restored.
  template <class Launches>
  double medianMicroseconds(const Launches& launches) {
    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;
    require(cudaEventCreate(&start));
    require(cudaEventCreate(&stop));
    std::vector<float> milliseconds(9);
    for (float& sample : milliseconds) {
      reset();
      require(cudaEventRecord(start));
      launches();
      require(cudaEventRecord(stop));
      require(cudaEventSynchronize(stop));
      require(cudaEventElapsedTime(&sample, start, stop));
    }
    require(cudaEventDestroy(start));
    require(cudaEventDestroy(stop));
    std::sort(milliseconds.begin(), milliseconds.end());
    return 1000.0 * milliseconds[milliseconds.size() / 2];
  }

  std::vector<Buffer> buffers_;
  std::vector<Restore> variables_;
  int variants_ = 0;
  bool hasExpectations_ = false;
  bool passed_ = true;
};

}  // namespace __kp
