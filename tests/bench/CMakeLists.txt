foreach(program comparison_bench editing_bench latency_bench monitor_bench soak_bench window_pictures)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE kp_window_driver)
  target_precompile_headers(${program} REUSE_FROM kp_window_test_headers)
  set_property(GLOBAL APPEND PROPERTY KERNELPAD_TEST_PROGRAMS ${program})
endforeach()

target_link_libraries(editing_bench PRIVATE kp_engine_cuda)

foreach(program causes_bench compilers_bench)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE kp_test_support)
  set_property(GLOBAL APPEND PROPERTY KERNELPAD_TEST_PROGRAMS ${program})
endforeach()

add_executable(simulator_bench simulator_bench.cpp)
# It times scalar C++ of its own.
target_compile_options(simulator_bench PRIVATE -O2)
target_link_libraries(simulator_bench PRIVATE kp_engine_compile kp_model kp_engine_sim)
set_property(GLOBAL APPEND PROPERTY KERNELPAD_TEST_PROGRAMS simulator_bench)
