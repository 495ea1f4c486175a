kernelpad_folder(USES core/language core/jobs ui/kit ui/state)
