# clang-tidy spends most of a minute on Qt's headers in each unit, whatever else is in it. So it
# gets all the sources as a few units. These targets are never built.

# kernelpad_lint_unit(NAME folder...)
function(kernelpad_lint_unit name)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE sources ${ARGN})
  add_library(lint_${name} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(lint_${name} PRIVATE ${libraries})
  set_target_properties(lint_${name} PROPERTIES
    UNITY_BUILD ON
    UNITY_BUILD_BATCH_SIZE 0
    # Each program's main gets a name of its own.
    UNITY_BUILD_UNIQUE_ID main)
endfunction()

find_package(CLI11 REQUIRED)
find_package(rapidcheck REQUIRED)
set(libraries
  CLI11::CLI11 CudaHeaders::CudaHeaders kp_ui_dependencies Qt6::Sql Qt6::Test rapidcheck tl::expected)
kernelpad_lint_unit(core core app/kpad)
kernelpad_lint_unit(window ui app/kernelpad)
kernelpad_lint_unit(tests tests/app tests/core tests/fuzz tests/support)
kernelpad_lint_unit(window_tests tests/bench tests/ui)
kernelpad_lint_unit(tracer resources/tracer)
kernelpad_lint_unit(runtime resources/runtime)
# It is compiled on users' machines, whose g++ may be older.
set_target_properties(lint_runtime PROPERTIES CXX_STANDARD 17)
