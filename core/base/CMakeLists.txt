kernelpad_library(kp_base
  SOURCES units.cpp
  PUBLIC Qt6::Core tl::expected)
