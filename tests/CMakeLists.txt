find_package(rapidcheck REQUIRED)

# Tests wait for the programs, which are optimised, and are not worth optimising themselves.
add_compile_options(-O0)
# Nor are they worth instrumenting, which would make their build three times as long.
if(KERNELPAD_SANITIZERS MATCHES address AND NOT KERNELPAD_SANITIZERS MATCHES fuzzer)
  add_compile_options(-fno-sanitize=all)
endif()

# Qt Test defines each test's folder as a macro, which would keep them from sharing headers.
set_property(TARGET Qt6::Test PROPERTY INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)
kernelpad_precompiled(kp_test_headers Qt6::Test <QTest> <QProcess> <QJsonObject>)
kernelpad_library(kp_test_main SOURCES support/suite.cpp PUBLIC Qt6::Test kp_base)
kernelpad_library(kp_test_support
  PRECOMPILED kp_test_headers
  SOURCES support/gpu_users.cpp support/lab.cpp support/processes.cpp support/property.cpp
    support/recorded_counters.cpp
  PUBLIC kp_report kp_test_main kp_jobs rapidcheck)
add_dependencies(kp_test_support kpad)
file(GLOB_RECURSE stored CONFIGURE_DEPENDS data/release-*/* data/causes/* data/forms/*
  data/lessons/*)
qt_add_resources(kp_test_support earlier_releases PREFIX / BASE ${CMAKE_CURRENT_SOURCE_DIR}/data FILES ${stored})

# Where bootstrap puts an NVRTC of each major version.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/.cuda/test ${PROJECT_BINARY_DIR}/test-compilers SYMBOLIC)
# The portable archive has the examples beside bin, and so has a build.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/kernels ${PROJECT_BINARY_DIR}/kernels SYMBOLIC)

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
        LABELS ${program} TIMEOUT 600 SKIP_REGULAR_EXPRESSION "Totals: [0-2] passed, 0 failed, [1-9][0-9]* skipped")
    endforeach()
  endforeach()
endfunction()

add_subdirectory(fakes)
get_property(stand_ins GLOBAL PROPERTY KERNELPAD_STAND_INS)
add_dependencies(kp_test_support ${stand_ins})
add_subdirectory(core)
add_subdirectory(app)
add_subdirectory(ui)
add_subdirectory(bench)
add_subdirectory(fuzz)
