kernelpad_library(kp_report
  PRECOMPILED kp_core_headers
  SOURCES
    architecture_text.cpp
    card.cpp
    doctor.cpp
    hardware_json.cpp
    json.cpp
    launch_occupancy.cpp
    phrases.cpp
    reading_text.cpp
  PUBLIC kp_hardware kp_readings kp_results kp_source kp_store)
