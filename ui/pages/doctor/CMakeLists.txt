kernelpad_folder(USES core/jobs ui/kit ui/state)
