// Linked into every program. Its streams are pipes, which the C library would buffer whole, so
// output would come late, a crash would lose it, and a prompt would not show before its scanf.

#include <cstdio>

namespace {

[[gnu::constructor(101)]] void bufferAsOnATerminal() {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  std::setvbuf(stdin, nullptr, _IOLBF, BUFSIZ);
}

}  // namespace
