kernelpad_folder(USES core/base core/model core/engine/cuda)
