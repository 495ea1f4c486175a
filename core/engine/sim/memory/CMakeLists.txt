kernelpad_folder(USES core/engine/sim/base core/engine/sim/ptx)
