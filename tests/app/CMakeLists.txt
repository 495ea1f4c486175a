kernelpad_tests(kpad_tests
  SOURCES ../support/core_main.cpp commands_test.cpp hardware_test.cpp kpad_process.cpp libraries_test.cpp
  LIBRARIES kp_test_support)
target_precompile_headers(kpad_tests REUSE_FROM kp_test_headers)

