#include "resources/tracer/outlet.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

namespace kernelpad_tracer {
namespace {

constexpr size_t kMostGatheredBytes = 64 << 10;
/// Out of the way of a program that counts on the numbers of its own descriptors.
constexpr int kLowestDescriptor = 200;

Outlet* ownOutlet = nullptr;

}  // namespace

Outlet& Outlet::own() {
  // The first call comes before any thread of the tracer's, and before any callback.
  if (ownOutlet == nullptr) {
    ownOutlet = new Outlet();
    pthread_atfork(nullptr, nullptr, [] {
      if (ownOutlet != nullptr) close(ownOutlet->socket_);
      ownOutlet = nullptr;
    });
  }
  return *ownOutlet;
}

Outlet::Outlet() {
  gathered_.reserve(2 * kMostGatheredBytes);
  const char* name = std::getenv(records::kSocketVariable);
  sockaddr_un address{AF_UNIX};
  if (name == nullptr || std::strlen(name) + 1 >= sizeof address.sun_path) return;
  std::memcpy(address.sun_path + 1, name, std::strlen(name) + 1);
  const int first = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(first, reinterpret_cast<sockaddr*>(&address),
              offsetof(sockaddr_un, sun_path) + 1 + std::strlen(name)) == 0)
    socket_ = fcntl(first, F_DUPFD_CLOEXEC, kLowestDescriptor);
  close(first);
}

void Outlet::sendAll(std::string_view bytes) const {
  const int savedNumber = errno;
  while (!bytes.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (count <= 0) break;
    bytes.remove_prefix(count);
  }
  errno = savedNumber;
}

void Outlet::add(records::Kind kind, std::string_view record, std::string_view more) {
  const std::lock_guard lock(mutex_);
  const records::Header header{kind, static_cast<std::uint32_t>(record.size() + more.size())};
  gathered_.append(viewOf(header)).append(record).append(more);
  if (!gathers_ || gathered_.size() > kMostGatheredBytes) flush();
}

void Outlet::flush() {
  const std::lock_guard lock(mutex_);
  sendAll(gathered_);
  gathered_.clear();
}

void Outlet::stopGathering() {
  const std::lock_guard lock(mutex_);
  gathers_ = false;
  flush();
}

void Outlet::sendFromHandler(const records::Called& record) {
  const std::unique_lock lock(mutex_, std::chrono::milliseconds(500));
  if (!lock) return;
  flush();
  sendAll(viewOf(records::Header{records::Kind::Called, sizeof record}));
  sendAll(viewOf(record));
}

std::uint32_t Outlet::numberOf(const char* symbol) {
  if (symbol == nullptr) symbol = "";
  const std::lock_guard lock(mutex_);
  if (latest_ == nullptr || latest_->first != symbol) {
    const auto [known, isNew] = symbols_.try_emplace(symbol, symbols_.size());
    if (isNew) add(records::Named(), symbol);
    latest_ = &*known;
  }
  return latest_->second;
}

bool Outlet::receive(void* bytes, Size count) const {
  return count == 0 || TEMP_FAILURE_RETRY(recv(socket_, bytes, count, MSG_WAITALL)) ==
                           static_cast<ssize_t>(count);
}

}  // namespace kernelpad_tracer
