kernelpad_folder(USES core/report ui/kit ui/state)
