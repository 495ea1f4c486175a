kernelpad_library(kp_compile
  PRECOMPILED kp_core_headers
  SOURCES
    cached_compile.cpp
    compiler.cpp
    compiler_log.cpp
    directive_code.cpp
    disassembler.cpp
    generated_text.cpp
    hints.cpp
    kernel_list.cpp
    launch_preview.cpp
    log_mapper.cpp
    precompiled_headers.cpp
    program_builder.cpp
    remarks.cpp
    simulator_annotations.cpp
    source_rewrite.cpp
    trait_finder.cpp
    translation_units.cpp
  PUBLIC kp_assembly kp_cuda kp_hardware kp_source
  PRIVATE kp_run kp_sim kp_standalone)

set(device_code ${PROJECT_SOURCE_DIR}/resources/device)
qt_add_resources(kp_compile device_code
  PREFIX /device
  BASE ${device_code}
  FILES
    ${device_code}/binding.cuh
    ${device_code}/harness.cuh
    ${device_code}/judging.h
    ${device_code}/layout.h
    ${device_code}/prelude.cuh
    ${device_code}/support.cu
    ${device_code}/timing.cuh
    ${device_code}/values.cuh)
