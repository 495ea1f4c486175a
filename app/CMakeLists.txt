find_package(CLI11 REQUIRED)

add_executable(kpad
  kpad/arch_command.cpp
  kpad/compile_command.cpp
  kpad/devices_command.cpp
  kpad/doctor_command.cpp
  kpad/export_command.cpp
  kpad/machines.cpp
  kpad/main.cpp
  kpad/monitor_command.cpp
  kpad/occupancy_command.cpp
  kpad/run_command.cpp
  kpad/run_follow_up.cpp
  kpad/run_text.cpp
  kpad/source_options.cpp
  kpad/sweep_command.cpp
  kpad/sweep_devices.cpp
  kpad/terminal.cpp)
target_link_libraries(kpad PRIVATE CLI11::CLI11 kp_compile kp_report kp_worker_client kp_worker_server)
target_precompile_headers(kpad REUSE_FROM kp_core_headers)

add_executable(kernelpad kernelpad/main.cpp)
target_link_libraries(kernelpad PRIVATE kp_ui)
add_dependencies(kernelpad kpad)

# The programs look for NVIDIA's wheels in ../cuda, and bootstrap puts them in .cuda/parts.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/.cuda/parts ${PROJECT_BINARY_DIR}/cuda SYMBOLIC)
