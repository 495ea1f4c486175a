kernelpad_folder(USES core/base core/model core/hardware core/engine/cuda core/engine/device)
