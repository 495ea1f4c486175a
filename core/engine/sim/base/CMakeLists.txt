kernelpad_folder(LIBRARIES Qt6::Core)
