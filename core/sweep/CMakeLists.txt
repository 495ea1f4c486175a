kernelpad_library(kp_sweep
  PRECOMPILED kp_core_headers
  SOURCES sweep.cpp
  PUBLIC kp_results kp_source)
