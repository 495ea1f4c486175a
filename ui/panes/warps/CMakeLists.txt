kernelpad_folder(USES core/base core/data core/report ui/kit ui/state)
