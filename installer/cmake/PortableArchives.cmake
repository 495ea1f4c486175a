# The target `portable` makes kernelpad-VERSION-linux-CPU.tar.xz, for users. `portable-tests` makes
# kernelpad-tests-VERSION-linux-CPU.tar.xz, which adds the tests and benchmarks.

cmake_path(ABSOLUTE_PATH QT6_INSTALL_PLUGINS BASE_DIRECTORY ${QT6_INSTALL_PREFIX} OUTPUT_VARIABLE plugins)

# kernelpad_archive(TARGET NAME [WITH_TESTS] PROGRAMS target...)
function(kernelpad_archive target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "WITH_TESTS" "" "PROGRAMS")
  list(TRANSFORM arg_PROGRAMS REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE program_files)
  add_custom_target(${target}
    COMMAND ${CMAKE_COMMAND}
      -D NAME=${name}-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}
      -D SOURCE=${PROJECT_SOURCE_DIR}
      -D BUILD=${PROJECT_BINARY_DIR}
      -D "PROGRAMS=${program_files}"
      -D WITH_TESTS=${arg_WITH_TESTS}
      -D QT_PLUGINS=${plugins}
      -D STRIP=${CMAKE_STRIP}
      -D CMAKE_OBJDUMP=${CMAKE_OBJDUMP}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/MakePortable.cmake
    DEPENDS ${arg_PROGRAMS}
    USES_TERMINAL
    VERBATIM)
endfunction()

kernelpad_archive(portable kernelpad PROGRAMS kernelpad kpad)

if(BUILD_TESTING)
  get_property(test_programs GLOBAL PROPERTY KERNELPAD_TEST_PROGRAMS)
  get_property(stand_ins GLOBAL PROPERTY KERNELPAD_STAND_INS)
  kernelpad_archive(portable-tests kernelpad-tests WITH_TESTS PROGRAMS kernelpad kpad ${test_programs})
  add_dependencies(portable-tests ${stand_ins})
endif()
