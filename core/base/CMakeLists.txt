kernelpad_library(kp_base
  PRECOMPILED kp_core_headers
  SOURCES compiled_name.cpp csv.cpp descriptor.cpp files.cpp line_changes.cpp output_file.cpp
    protected_files.cpp units.cpp
  PUBLIC Qt6::Core tl::expected)
