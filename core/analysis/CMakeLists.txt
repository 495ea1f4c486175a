kernelpad_folder(USES core/base core/model core/source core/hardware)
