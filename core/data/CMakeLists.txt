find_package(Stb REQUIRED)

kernelpad_library(kp_data
  PRECOMPILED kp_core_headers
  SOURCES data_file.cpp element_text.cpp elements.cpp exif.cpp npy.cpp
  PUBLIC kp_base
  PRIVATE Stb::Stb)
