# What a run is asked and answers. The window links this, and never the engine.
kernelpad_library(kp_results
  PRECOMPILED kp_core_headers
  SOURCES comparison.cpp result.cpp sanitizer_log.cpp second_pass.cpp statistics.cpp
  PUBLIC kp_data)

kernelpad_library(kp_run
  PRECOMPILED kp_core_headers
  SOURCES
    buffer_answer.cpp
    buffer_comparison.cpp
    buffer_reader.cpp
    buffer_search.cpp
    host_search.cpp
    launch_check.cpp
    plan.cpp
    reached_buffers.cpp
    restores.cpp
    runner.cpp
    settling.cpp
    shaken_runs.cpp
    timing_loop.cpp
    trial.cpp
    variant_check.cpp
    workspace.cpp
  PUBLIC kp_results)
