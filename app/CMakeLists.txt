add_subdirectory(kpad)
add_subdirectory(kernelpad)

# The programs look for NVIDIA's wheels in ../cuda, and bootstrap puts them in .cuda/parts.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/.cuda/parts ${PROJECT_BINARY_DIR}/cuda SYMBOLIC)
