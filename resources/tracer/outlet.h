#pragma once

#include <pthread.h>

#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "resources/runtime/basics.h"
#include "resources/tracer/records.h"

/// The program's end of records.h.
namespace kernelpad_tracer {

namespace records = kernelpad_records;
namespace wire = kernelpad_wire;
using kernelpad_runtime::addressOf;
using kernelpad_runtime::lasting;
using kernelpad_runtime::pointerTo;
using wire::Address;
using wire::Size;

template <class T>
std::string_view viewOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// As a thread_local, but on the heap: those are taken from each thread's stack, which may be
/// small.
template <class T>
T& threadsOwn() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* own) { delete static_cast<T*>(own); });
    return made;
  }();
  if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new T());
  return *static_cast<T*>(pthread_getspecific(key));
}

/// This process's socket. Records are gathered, since a system call takes as long as a launch. If
/// the worker cannot be reached they are dropped, and the program runs as it would alone.
class Outlet {
 public:
  /// A forked child gets its own.
  static Outlet& own();

  template <class Record>
  void add(const Record& record, std::string_view more = {}) {
    add(Record::kKind, viewOf(record), more);
  }
  void flush();
  /// The process is ending, so nothing is kept back any more.
  void stopGathering();
  /// For a signal handler, which must neither allocate nor wait for its own thread.
  void sendFromHandler(const records::Called& record);
  /// Tells the worker of a symbol that is new.
  std::uint32_t numberOf(const char* symbol);
  /// False if the worker has gone.
  bool receive(void* bytes, Size count) const;

 private:
  Outlet();
  void add(records::Kind kind, std::string_view record, std::string_view more);
  void sendAll(std::string_view bytes) const;

  int socket_ = -1;
  std::recursive_timed_mutex mutex_;
  std::string gathered_;
  bool gathers_ = true;
  std::unordered_map<std::string, std::uint32_t> symbols_;
  /// The last one that was looked up, since the next is most often the same.
  const std::pair<const std::string, std::uint32_t>* latest_ = nullptr;
};

}  // namespace kernelpad_tracer
