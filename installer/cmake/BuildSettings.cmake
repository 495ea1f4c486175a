# Compiler settings for every target, and the function that declares a library.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Several files to a unit take a third less time to build. So file-local names are unique in a
# target, as the linter's units need too.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several files as one")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

# In the portable archive the libraries are in ../lib. The older kind of tag serves theirs too.
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib")
add_link_options(LINKER:--disable-new-dtags)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
include_directories(${PROJECT_SOURCE_DIR})

set(KERNELPAD_SANITIZERS "" CACHE STRING "The value for -fsanitize=")
if(KERNELPAD_SANITIZERS)
  # Optimising would take far longer than it saves in the tests.
  add_compile_options(-O0 -g1 -fsanitize=${KERNELPAD_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${KERNELPAD_SANITIZERS})
endif()
if(KERNELPAD_SANITIZERS MATCHES fuzzer)
  # Most comparisons are UBSan's own, and tracing them takes half of the time.
  add_compile_options(-O1 -fno-sanitize-coverage=trace-cmp)
  add_compile_definitions(_GLIBCXX_ASSERTIONS QT_FORCE_ASSERTS)
endif()

# Parsing Qt's headers is most of the work of compiling a file, so that is done once for a layer.
# kernelpad_precompiled(NAME LIBRARY header...)
function(kernelpad_precompiled name library)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE ${library} tl::expected)
  target_precompile_headers(${name} PRIVATE
    <QCborValue> <QDir> <QHash> <QObject> <QRegularExpression> <QStringList> <algorithm>
    <functional> <memory> <optional> <span> <tl/expected.hpp> ${ARGN})
endfunction()

# kernelpad_library(NAME SOURCES file... [PUBLIC library...] [PRIVATE library...] [PRECOMPILED name])
function(kernelpad_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PRECOMPILED" "SOURCES;PUBLIC;PRIVATE")
  add_library(${name} STATIC ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_PRECOMPILED)
    target_precompile_headers(${name} REUSE_FROM ${arg_PRECOMPILED})
  endif()
endfunction()
