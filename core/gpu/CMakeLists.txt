kernelpad_library(kp_gpu
  PRECOMPILED kp_core_headers
  SOURCES
    ceiling_meter.cpp
    driver_survey.cpp
    gate.cpp
    gpu_context.cpp
    gpu_device.cpp
    gpu_memory.cpp
    gpu_module.cpp
    gpu_sampler.cpp
    stream_capture.cpp
  PUBLIC kp_cuda kp_hardware kp_results)
