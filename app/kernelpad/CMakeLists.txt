kernelpad_folder(PROGRAM kernelpad USES core/base ui/shell LIBRARIES kp_ui OWN_HEADERS)
add_dependencies(kernelpad kpad)
