kernelpad_library(kp_hardware
  PRECOMPILED kp_core_headers
  SOURCES architecture.cpp ceilings.cpp occupancy.cpp target.cpp
  PUBLIC kp_base)

set(tables ${PROJECT_SOURCE_DIR}/resources/hardware)
qt_add_resources(kp_hardware hardware_tables
  PREFIX /hardware
  BASE ${tables}
  FILES ${tables}/architectures.csv ${tables}/properties.csv)
