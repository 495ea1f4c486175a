# The client links nothing that can load an NVIDIA library, so the window cannot call one.
kernelpad_library(kp_worker_client
  PRECOMPILED kp_core_headers
  SOURCES compile_client.cpp device_client.cpp protocol.cpp worker_process.cpp
  PUBLIC kp_hardware kp_results kp_sim_info kp_source)

kernelpad_library(kp_worker_server
  PRECOMPILED kp_core_headers
  SOURCES channel.cpp compile_server.cpp device_server.cpp
  PRIVATE kp_compile kp_gpu kp_run kp_sim kp_worker_client)
