kernelpad_tests(core_tests
  SOURCES
    ../support/core_main.cpp
    assembly/assembly_test.cpp
    base/output_file_test.cpp
    base/units_test.cpp
    compile/binding_test.cpp
    compile/call_build_test.cpp
    compile/compiler_test.cpp
    compile/directive_errors_test.cpp
    compile/hints_test.cpp
    compile/log_test.cpp
    compile/performance_notes_test.cpp
    compile/proposal_test.cpp
    compile/real_files_test.cpp
    compile/traits_test.cpp
    counters/causes_test.cpp
    counters/cupti_test.cpp
    data/exif_test.cpp
    data/npy_test.cpp
    hardware/ceilings_test.cpp
    hardware/hardware_gpu_test.cpp
    hardware/occupancy_test.cpp
    hardware/target_test.cpp
    history/run_history_test.cpp
    jobs/run_job_test.cpp
    language/clangd_test.cpp
    language/formatting_test.cpp
    language/names_test.cpp
    monitor/alerts_test.cpp
    monitor/history_test.cpp
    monitor/nvml_test.cpp
    monitor/processes_test.cpp
    monitor/recording_test.cpp
    report/counts_test.cpp
    report/figures_test.cpp
    report/lessons_test.cpp
    report/limit_test.cpp
    run/buffer_test.cpp
    run/comparison_test.cpp
    run/coverage_test.cpp
    run/elements_test.cpp
    run/forms_test.cpp
    run/gpu_test.cpp
    run/run_test.cpp
    run/sanitizer_log_test.cpp
    run/search_test.cpp
    run/settling_test.cpp
    run/timing_test.cpp
    run/tolerance_test.cpp
    run/debugger_test.cpp
    run/tracing_test.cpp
    source/device_code_test.cpp
    source/directives_test.cpp
    source/editing_test.cpp
    source/experiment_test.cpp
    source/host_call_sites_test.cpp
    source/lesson_text_test.cpp
    source/scanner_test.cpp
    source/sliders_test.cpp
    source/submission_text_test.cpp
    source/sweep_search_test.cpp
    source/text_file_test.cpp
    source/watch_expression_test.cpp
    store/earlier_release_test.cpp
    store/store_test.cpp
    worker/worker_test.cpp
  LIBRARIES kp_engine_compile kp_engine_execute kp_engine_gpu kp_engine_sim kp_engine_tracing
    kp_engine_nvml kp_language kp_test_support Qt6::Sql)
target_precompile_headers(core_tests REUSE_FROM kp_test_headers)

set(folder ${PROJECT_SOURCE_DIR}/tests/data)
file(GLOB data CONFIGURE_DEPENDS ${folder}/*.csv ${folder}/*.log ${folder}/archives/*
  ${folder}/timing/* ${folder}/checks/*.cu ${folder}/debugger/*)
qt_add_resources(core_tests core_test_data PREFIX /data BASE ${folder} FILES ${data})

add_subdirectory(sim)
