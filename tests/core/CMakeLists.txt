kernelpad_tests(core_tests
  SOURCES
    ../support/core_main.cpp
    base/units_test.cpp
  LIBRARIES kp_base)
