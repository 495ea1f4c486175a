kernelpad_library(kp_cuda
  PRECOMPILED kp_core_headers
  SOURCES cupti.cpp driver.cpp nvml.cpp nvrtc.cpp search_paths.cpp shared_library.cpp status.cpp
  PUBLIC kp_base CudaHeaders::CudaHeaders
  PRIVATE ${CMAKE_DL_LIBS})
