kernelpad_folder(USES core/base core/model)
