kernelpad_library(kp_base
  PRECOMPILED kp_core_headers
  SOURCES csv.cpp files.cpp line_changes.cpp units.cpp
  PUBLIC Qt6::Core tl::expected)
