kernelpad_library(kp_hardware
  PRECOMPILED kp_core_headers
  SOURCES target.cpp
  PUBLIC kp_base)
