kernelpad_library(kp_test_main SOURCES support/suite.cpp PUBLIC Qt6::Test kp_base)

# kernelpad_tests(PROGRAM SOURCES file... LIBRARIES library...)
# Links the suites into one program, and registers each KERNELPAD_SUITE in them with CTest.
function(kernelpad_tests program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${program} ${arg_SOURCES})
  set_target_properties(${program} PROPERTIES AUTOMOC ON)
  target_link_libraries(${program} PRIVATE kp_test_main ${arg_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY KERNELPAD_TEST_PROGRAMS ${program})
  foreach(source ${arg_SOURCES})
    file(STRINGS ${source} lines REGEX "^KERNELPAD_SUITE")
    foreach(line ${lines})
      string(REGEX REPLACE ".*\\((.*)\\).*" "\\1" suite "${line}")
      add_test(NAME ${suite} COMMAND ${program} ${suite})
      set_tests_properties(${suite} PROPERTIES
        TIMEOUT 600 SKIP_REGULAR_EXPRESSION "Totals: [0-2] passed, 0 failed, [1-9][0-9]* skipped")
    endforeach()
  endforeach()
endfunction()

add_subdirectory(core)
