// Stands before the C library's reading and writing. The system refuses a closed page of the arena
// with no signal, so the worker must hear of such an access beforehand.

#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>

#include "connection.h"

namespace kernelpad_runtime {
namespace {

void announce(const void* bytes, size_t count) {
  if (count == 0 || !wire::isInArena(addressOf(bytes)) || isSending()) return;
  Message message = messageOf("", wire::Touch{{addressOf(bytes), count}});
  send(message);
}

}  // namespace

#define CALL_LIBRARY(function, ...)                                                              \
  static const auto real = reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function)); \
  return real(__VA_ARGS__)

extern "C" {

[[gnu::weak]] ssize_t read(int file, void* bytes, size_t count) {
  announce(bytes, count);
  CALL_LIBRARY(read, file, bytes, count);
}

[[gnu::weak]] ssize_t write(int file, const void* bytes, size_t count) {
  announce(bytes, count);
  CALL_LIBRARY(write, file, bytes, count);
}

[[gnu::weak]] ssize_t pread(int file, void* bytes, size_t count, off_t offset) {
  announce(bytes, count);
  CALL_LIBRARY(pread, file, bytes, count, offset);
}

[[gnu::weak]] ssize_t pwrite(int file, const void* bytes, size_t count, off_t offset) {
  announce(bytes, count);
  CALL_LIBRARY(pwrite, file, bytes, count, offset);
}

[[gnu::weak]] ssize_t writev(int file, const iovec* pieces, int count) {
  for (int at = 0; at < count; ++at) announce(pieces[at].iov_base, pieces[at].iov_len);
  CALL_LIBRARY(writev, file, pieces, count);
}

[[gnu::weak]] size_t fread(void* bytes, size_t size, size_t count, FILE* file) {
  announce(bytes, size * count);
  CALL_LIBRARY(fread, bytes, size, count, file);
}

[[gnu::weak]] size_t fwrite(const void* bytes, size_t size, size_t count, FILE* file) {
  announce(bytes, size * count);
  CALL_LIBRARY(fwrite, bytes, size, count, file);
}
}

#undef CALL_LIBRARY

}  // namespace kernelpad_runtime
