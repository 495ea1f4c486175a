kernelpad_folder(USES core/base core/model core/report ui/kit ui/state)
