kernelpad_tests(core_tests
  SOURCES
    ../support/core_main.cpp
    base/units_test.cpp
    compile/compiler_test.cpp
    compile/directive_errors_test.cpp
    compile/log_test.cpp
    hardware/hardware_gpu_test.cpp
    hardware/occupancy_test.cpp
    hardware/target_test.cpp
    monitor/history_test.cpp
    monitor/nvml_test.cpp
    monitor/recording_test.cpp
    run/gpu_test.cpp
    run/run_test.cpp
    run/settling_test.cpp
    source/experiment_test.cpp
    source/scanner_test.cpp
    source/text_file_test.cpp
    worker/worker_test.cpp
  LIBRARIES kp_compile kp_run kp_test_support)
target_precompile_headers(core_tests REUSE_FROM kp_test_headers)
add_subdirectory(sim)
