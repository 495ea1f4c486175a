kernelpad_folder(USES core/base core/source core/report ui/kit ui/state)
