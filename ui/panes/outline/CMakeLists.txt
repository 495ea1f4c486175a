kernelpad_folder(USES core/source ui/kit ui/state)
