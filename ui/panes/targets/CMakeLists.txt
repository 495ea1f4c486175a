kernelpad_folder(USES core/base core/hardware core/report ui/kit ui/state)
