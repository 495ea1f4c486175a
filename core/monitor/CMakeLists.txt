# Readings as values, their history and their files. The window links this, and never NVML.
kernelpad_library(kp_readings
  PRECOMPILED kp_core_headers
  SOURCES history.cpp recording.cpp sample.cpp
  PUBLIC kp_hardware)

kernelpad_library(kp_monitor
  PRECOMPILED kp_core_headers
  SOURCES gpu_facts.cpp gpu_reader.cpp machine_reader.cpp power_state.cpp process_list.cpp
  PUBLIC kp_cuda kp_readings)
