kernelpad_folder(USES core/base core/model core/data core/engine/device)
