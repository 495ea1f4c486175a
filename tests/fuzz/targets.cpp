#include "tests/fuzz/targets.h"

namespace kernelpad::fuzz {

const QMap<QString, FuzzTarget>& fuzzTargets() {
  static const QMap<QString, FuzzTarget> all = {
      {"clangd", fuzzClangdMessages}, {"directives", fuzzDirectives},
      {"editor", fuzzEditorHelp},     {"exif", fuzzExif},
      {"listings", fuzzListings},     {"logs", fuzzLogs},
      {"messages", fuzzMessages},     {"npy", fuzzNpy},
      {"processes", fuzzProcessText}, {"ptx", fuzzPtx},
      {"recording", fuzzRecording},   {"source_pass", fuzzSourcePass},
      {"stored_run", fuzzStoredRun},  {"symbols", fuzzSymbols},
  };
  return all;
}

}  // namespace kernelpad::fuzz
