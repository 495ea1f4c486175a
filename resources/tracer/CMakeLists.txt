# The library that is loaded into a program on a GPU. kpad carries it as a resource. It must load
# into any process, so it has a C++ library of its own, and no sanitizer.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kp_tracer MODULE ${sources} ../runtime/crashes.cpp ../runtime/host_blocks.cpp)
target_link_libraries(kp_tracer PRIVATE CudaHeaders::CudaHeaders ${CMAKE_DL_LIBS})
target_compile_options(kp_tracer PRIVATE -O2 -fno-sanitize=all -ffunction-sections)
target_link_options(kp_tracer PRIVATE -fno-sanitize=all -s -static-libstdc++ -static-libgcc
  LINKER:--gc-sections,-z,defs,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(kp_tracer PROPERTIES
  OUTPUT_NAME tracer PREFIX "" SKIP_BUILD_RPATH ON UNITY_BUILD_BATCH_SIZE 0)
