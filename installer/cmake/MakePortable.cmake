# Gathers the programs with their libraries, fonts and licences, and packs them. Run with cmake -P.
cmake_policy(VERSION 3.25)

set(root ${BUILD}/portable/${NAME})
file(REMOVE_RECURSE ${root})

file(COPY ${PROGRAMS} DESTINATION ${root}/bin)
file(WRITE ${root}/bin/qt.conf "[Paths]\nPrefix = ..\nPlugins = plugins\n")
file(COPY ${SOURCE}/LICENSE ${SOURCE}/README.md ${SOURCE}/docs ${SOURCE}/kernels DESTINATION ${root})
file(COPY ${SOURCE}/installer/portable/fonts DESTINATION ${root})
if(WITH_TESTS)
  file(COPY ${SOURCE}/installer/portable/run-tests DESTINATION ${root})
  file(COPY ${BUILD}/fakes ${SOURCE}/tests/bench DESTINATION ${root} PATTERN *.cpp EXCLUDE PATTERN *.h EXCLUDE PATTERN *.txt EXCLUDE)
  file(COPY ${SOURCE}/tests/data/record.py ${SOURCE}/tests/data/record_lessons.py
    ${SOURCE}/tests/data/gpu_origin.py DESTINATION ${root}/bench)
endif()

set(plugins platforms/libqoffscreen.so platforms/libqxcb.so sqldrivers/libqsqlite.so
  platforminputcontexts/libcomposeplatforminputcontextplugin.so)
foreach(plugin ${plugins})
  cmake_path(GET plugin PARENT_PATH kind)
  file(COPY ${QT_PLUGINS}/${plugin} DESTINATION ${root}/plugins/${kind})
endforeach()
list(TRANSFORM plugins PREPEND ${QT_PLUGINS}/)

# The C and C++ runtimes come from the machine, since NVIDIA's libraries need its own.
file(GET_RUNTIME_DEPENDENCIES
  EXECUTABLES ${PROGRAMS}
  MODULES ${plugins}
  RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.so")
file(COPY ${libraries} DESTINATION ${root}/lib FOLLOW_SYMLINK_CHAIN)

file(GLOB_RECURSE fonts
  /usr/share/fonts/Inter-Regular.* /usr/share/fonts/Inter-SemiBold.* /usr/share/fonts/DejaVuSansMono.ttf)
if(NOT fonts)
  message(FATAL_ERROR "The archive needs the fonts Inter and DejaVu Sans Mono.")
endif()
file(COPY ${fonts} DESTINATION ${root}/fonts)

# Each library and font goes with the licence that its Debian package states.
find_program(dpkg_query dpkg-query)
file(MAKE_DIRECTORY ${root}/licences)
if(dpkg_query)
  file(GLOB bundled RELATIVE ${root}/lib ${root}/lib/*)
  list(TRANSFORM bundled PREPEND "*-linux-gnu/")
  execute_process(COMMAND ${dpkg_query} --search ${bundled} ${fonts} OUTPUT_VARIABLE owners ERROR_QUIET)
  string(REGEX MATCHALL "(^|\n)[^:\n]+" packages "${owners}")
  # That one is linked into the programs.
  foreach(package ${packages} libiberty-dev)
    string(STRIP ${package} package)
    if(EXISTS /usr/share/doc/${package}/copyright)
      file(COPY_FILE /usr/share/doc/${package}/copyright ${root}/licences/${package})
    endif()
  endforeach()
endif()

foreach(program ${PROGRAMS})
  cmake_path(GET program FILENAME program)
  execute_process(COMMAND ${STRIP} ${root}/bin/${program} COMMAND_ERROR_IS_FATAL ANY)
endforeach()

execute_process(
  COMMAND ${CMAKE_COMMAND} -E env "XZ_OPT=-T0 -2" tar --owner=0 --group=0 -cJf ${BUILD}/${NAME}.tar.xz ${NAME}
  WORKING_DIRECTORY ${BUILD}/portable
  COMMAND_ERROR_IS_FATAL ANY)
message(STATUS "Made ${BUILD}/${NAME}.tar.xz")
