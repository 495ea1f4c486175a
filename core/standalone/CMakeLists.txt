kernelpad_library(kp_standalone
  PRECOMPILED kp_core_headers
  SOURCES flat_source.cpp standalone.cpp
  PUBLIC kp_assembly kp_data kp_source)

set(device_code ${PROJECT_SOURCE_DIR}/resources/device)
qt_add_resources(kp_standalone standalone_code
  PREFIX /device
  BASE ${device_code}
  FILES ${device_code}/host_check.h ${device_code}/standalone.cuh ${device_code}/tolerance.h)
