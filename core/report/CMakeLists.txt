kernelpad_library(kp_report
  PRECOMPILED kp_core_headers
  SOURCES doctor.cpp json.cpp phrases.cpp
  PUBLIC kp_hardware kp_results kp_source)
