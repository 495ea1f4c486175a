add_executable(kernelpad main.cpp)
target_link_libraries(kernelpad PRIVATE kp_ui)
add_dependencies(kernelpad kpad)
