#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

#include "core/engine/compile/compiler.h"
#include "core/engine/marking/examiner.h"
#include "core/engine/servers/servers.h"
#include "core/ipc/channel.h"

namespace kernelpad {
namespace {

class MarkServer {
 public:
  void serve() { channel_.serve(*this); }

  requests::Reply<Compilation> answer(const requests::Compile& request) {
    return {compiler_.compile(request.source)};
  }

  requests::Reply<Examination> answer(const requests::ExamineSubmission& request) {
    const Result<Examination> examination = examiner_.examine(
        request.source, [this](const Overrun& overrun) { channel_.update(cbor::write(overrun)); });
    if (!examination) return {.problem = examination.error()};
    // What one submission leaves behind must not widen the next one's bound by much.
    return {.answer = *examination,
            .usable = Watchdog::residentBytes() < request.source.bounds.bytes / 2};
  }

 private:
  Channel channel_;
  Compiler compiler_;
  Examiner examiner_;
};

}  // namespace

void serveMarks() {
#ifdef M_TRIM_THRESHOLD
  // As in a compile worker.
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
  MarkServer().serve();
}

}  // namespace kernelpad
