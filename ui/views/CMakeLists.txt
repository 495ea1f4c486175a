kernelpad_folder(USES core/base core/model core/hardware core/storage core/report ui/kit)
