kernelpad_folder(USES core/base)
