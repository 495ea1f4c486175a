kernelpad_precompiled(kp_core_headers Qt6::Core)

add_subdirectory(base)
add_subdirectory(hardware)
add_subdirectory(source)
add_subdirectory(cuda)
add_subdirectory(compile)
