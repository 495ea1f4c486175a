# What a run is asked and answers. The window links this, and never the engine.
kernelpad_library(kp_results
  PRECOMPILED kp_core_headers
  SOURCES result.cpp statistics.cpp
  PUBLIC kp_base)

kernelpad_library(kp_run
  PRECOMPILED kp_core_headers
  SOURCES
    buffer_search.cpp
    element_text.cpp
    launch_check.cpp
    plan.cpp
    runner.cpp
    settling.cpp
    variant_check.cpp
    workspace.cpp
  PUBLIC kp_results)
