# Each folder of core/, ui/ and app/ is one target, named after it: core/engine/gpu is kp_engine_gpu,
# and ui/kit is kp_ui_kit.

# kernelpad_targets_of(VARIABLE folder...)
function(kernelpad_targets_of variable)
  list(TRANSFORM ARGN REPLACE "^core/" "")
  list(TRANSFORM ARGN REPLACE "/" "_")
  list(TRANSFORM ARGN PREPEND kp_)
  set(${variable} ${ARGN} PARENT_SCOPE)
endfunction()

# kernelpad_folder([USES folder...] [LIBRARIES target...] [PRIVATE_LIBRARIES target...]
#                  [RESOURCES file...] [PROGRAM name] [MOC] [OWN_HEADERS] [COLD])
#
# Makes a library of the files in the current folder, or with PROGRAM an executable. They may include
# only headers of the folders in USES, which .ci/check_layers.py holds them to. RESOURCES are files of
# resources/, and "report/page.html" is then read as ":/report/page.html". Unless OWN_HEADERS is
# given, the target shares the precompiled headers that KERNELPAD_PRECOMPILED names. COLD is for code
# that spends its time waiting or in libraries, so that optimising it would only slow the build.
function(kernelpad_folder)
  cmake_parse_arguments(PARSE_ARGV 0 arg
    "MOC;OWN_HEADERS;COLD" "PROGRAM" "USES;LIBRARIES;PRIVATE_LIBRARIES;RESOURCES")
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  kernelpad_targets_of(target ${folder})
  kernelpad_targets_of(used ${arg_USES})
  foreach(each IN LISTS used)
    if(NOT TARGET ${each})
      message(FATAL_ERROR "${folder} uses ${each}, which must be added before it.")
    endif()
  endforeach()

  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB headers CONFIGURE_DEPENDS *.h)
  if(NOT sources)
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${used} ${arg_LIBRARIES})
    return()
  endif()
  if(arg_PROGRAM)
    set(target ${arg_PROGRAM})
    add_executable(${target} ${sources} ${headers})
  else()
    add_library(${target} STATIC ${sources} ${headers})
  endif()
  target_link_libraries(${target} PUBLIC ${used} ${arg_LIBRARIES} PRIVATE ${arg_PRIVATE_LIBRARIES})
  set_target_properties(${target} PROPERTIES AUTOMOC ${arg_MOC})
  if(arg_COLD)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
    # A check at each use of a pointer is a third of its build, and ASan still sees a wild one.
    if(KERNELPAD_SANITIZERS STREQUAL "address,undefined")
      target_compile_options(${target} PRIVATE -fno-sanitize=null,alignment,vptr,pointer-overflow)
    endif()
  endif()
  if(KERNELPAD_PRECOMPILED AND NOT arg_OWN_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${KERNELPAD_PRECOMPILED})
  endif()
  if(arg_RESOURCES)
    list(TRANSFORM arg_RESOURCES PREPEND ${PROJECT_SOURCE_DIR}/resources/)
    qt_add_resources(${target} ${target}_files
      PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${arg_RESOURCES})
  endif()
endfunction()
