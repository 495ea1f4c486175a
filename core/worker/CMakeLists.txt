# The client links nothing that can load an NVIDIA library, so the window cannot call one.
kernelpad_library(kp_worker_client
  PRECOMPILED kp_core_headers
  SOURCES
    answer_checks.cpp
    buffer_saving.cpp
    ceilings_client.cpp
    compile_client.cpp
    device_client.cpp
    local_stream.cpp
    monitor_client.cpp
    protocol.cpp
    remote/launcher.cpp
    remote/link.cpp
    remote/outbox.cpp
    remote/remote_stream.cpp
    second_pass_client.cpp
    sweep_client.cpp
    timing_watch.cpp
    tool_client.cpp
    worker_process.cpp
    worker_stream.h
  PUBLIC kp_hardware kp_readings kp_results kp_sim_info kp_source kp_store kp_sweep)
set_target_properties(kp_worker_client PROPERTIES AUTOMOC ON)

set(device_code ${PROJECT_SOURCE_DIR}/resources/device)
qt_add_resources(kp_worker_client ceiling_kernels
  PREFIX /device BASE ${device_code} FILES ${device_code}/ceilings.cu)

kernelpad_library(kp_worker_server
  PRECOMPILED kp_core_headers
  SOURCES
    channel.cpp
    compile_server.cpp
    device_server.cpp
    monitor_server.cpp
    remote/machine_server.cpp
    standard_streams.cpp
  PRIVATE kp_compile kp_gpu kp_monitor kp_run kp_sim kp_worker_client)
