# `cmake --build --preset release --target portable` makes kernelpad-VERSION-linux-CPU.tar.xz.

get_property(programs GLOBAL PROPERTY KERNELPAD_TEST_PROGRAMS)
get_property(stand_ins GLOBAL PROPERTY KERNELPAD_STAND_INS)
list(PREPEND programs kernelpad kpad)
list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE program_files)

cmake_path(ABSOLUTE_PATH QT6_INSTALL_PLUGINS BASE_DIRECTORY ${QT6_INSTALL_PREFIX} OUTPUT_VARIABLE plugins)

add_custom_target(portable
  COMMAND ${CMAKE_COMMAND}
    -D NAME=kernelpad-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}
    -D SOURCE=${PROJECT_SOURCE_DIR}
    -D BUILD=${PROJECT_BINARY_DIR}
    -D "PROGRAMS=${program_files}"
    -D QT_PLUGINS=${plugins}
    -D STRIP=${CMAKE_STRIP}
    -D CMAKE_OBJDUMP=${CMAKE_OBJDUMP}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/MakePortable.cmake
  DEPENDS ${programs} ${stand_ins}
  USES_TERMINAL
  VERBATIM)
