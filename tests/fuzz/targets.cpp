#include "tests/fuzz/targets.h"

namespace kernelpad::fuzz {

const QMap<QString, FuzzTarget>& fuzzTargets() {
  static const QMap<QString, FuzzTarget> all = {
      {"directives", fuzzDirectives},
      {"listings", fuzzListings},
      {"logs", fuzzLogs},
      {"messages", fuzzMessages},
      {"npy", fuzzNpy},
      {"ptx", fuzzPtx},
      {"recording", fuzzRecording},
      {"source_pass", fuzzSourcePass},
      {"stored_run", fuzzStoredRun},
  };
  return all;
}

}  // namespace kernelpad::fuzz
