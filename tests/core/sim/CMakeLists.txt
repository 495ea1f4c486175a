kernelpad_tests(sim_tests
  SOURCES
    ../../support/core_main.cpp
    agreement_test.cpp
    bugs_test.cpp
    corpus.cpp
    debug_info_test.cpp
    direct_run.cpp
    hardware_rules_test.cpp
    hopper_forms.cpp
    hopper_test.cpp
    instruction_forms.cpp
    instruction_test.cpp
    limits_test.cpp
    operand_values.cpp
    ptx_test.cpp
    race_history_test.cpp
    races_test.cpp
    second_pass_test.cpp
    speculation_test.cpp
    texture_test.cpp
  LIBRARIES kp_engine_compile kp_engine_debugger kp_engine_execute kp_engine_gpu kp_engine_sim kp_test_support)
target_precompile_headers(sim_tests REUSE_FROM kp_test_headers)

set(folder ${PROJECT_SOURCE_DIR}/tests/data)
file(GLOB data CONFIGURE_DEPENDS ${folder}/*.txt ${folder}/hopper/* ${folder}/kernels/* ${folder}/recorded/*)
qt_add_resources(sim_tests sim_test_data PREFIX /data BASE ${folder} BIG_RESOURCES FILES ${data})

# Processors without AVX2 run other code, which must give the same bits.
foreach(suite AgreementTest InstructionTest)
  add_test(NAME ${suite}WithoutAvx2 COMMAND sim_tests ${suite})
  set_tests_properties(${suite}WithoutAvx2 PROPERTIES TIMEOUT 600 ENVIRONMENT KERNELPAD_NO_AVX2=1)
endforeach()
