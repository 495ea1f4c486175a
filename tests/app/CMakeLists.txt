kernelpad_tests(kpad_tests
  SOURCES
    ../support/core_main.cpp
    calls_test.cpp
    checks_test.cpp
    commands_test.cpp
    compilers_test.cpp
    data_files_test.cpp
    exercise_marks_test.cpp
    fast_path_test.cpp
    gpu_programs_test.cpp
    hand_offs_test.cpp
    hardware_test.cpp
    history_command_test.cpp
    kpad_process.cpp
    libraries_test.cpp
    marking_test.cpp
    mishaps_test.cpp
    outputs_test.cpp
    programs_test.cpp
    python_test.cpp
    remote_test.cpp
    ssh_server.cpp
    ssh_test.cpp
    sweep_test.cpp
  LIBRARIES kp_test_support)
target_precompile_headers(kpad_tests REUSE_FROM kp_test_headers)
qt_add_resources(kpad_tests app_test_data PREFIX /app FILES numpy_files.py)
file(GLOB checks CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/data/checks/*.cu
  ${PROJECT_SOURCE_DIR}/tests/data/calls/*.cu ${PROJECT_SOURCE_DIR}/tests/data/exercises/*.json
  ${PROJECT_SOURCE_DIR}/tests/data/compiling/*.cu ${PROJECT_SOURCE_DIR}/tests/data/programs/*)
qt_add_resources(kpad_tests app_checks
  PREFIX /data BASE ${PROJECT_SOURCE_DIR}/tests/data FILES ${checks})

