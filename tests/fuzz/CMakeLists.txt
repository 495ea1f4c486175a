kernelpad_library(kp_fuzz_targets
  SOURCES
    directives.cpp
    editor.cpp
    foreign_text.cpp
    invariants.cpp
    listings.cpp
    logs.cpp
    messages.cpp
    npy.cpp
    ptx.cpp
    recording.cpp
    source_pass.cpp
    stored_run.cpp
    targets.cpp
  PUBLIC kp_engine_compile kp_engine_debugger kp_engine_nvml kp_language kp_report kp_engine_sim kp_jobs)

kernelpad_tests(fuzz_tests
  SOURCES ../support/core_main.cpp findings_test.cpp
  LIBRARIES kp_fuzz_targets)
target_precompile_headers(fuzz_tests REUSE_FROM kp_test_headers)

if(KERNELPAD_SANITIZERS MATCHES fuzzer)
  target_compile_options(kp_fuzz_targets PRIVATE -O1)
  add_executable(fuzz fuzzer.cpp mutator.cpp)
  # What the mutator does is no coverage.
  target_compile_options(fuzz PRIVATE -O1 -fno-sanitize=all)
  target_link_libraries(fuzz PRIVATE kp_fuzz_targets)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
