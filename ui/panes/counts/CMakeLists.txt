kernelpad_folder(USES core/base core/report ui/kit ui/state)
