kernelpad_folder(USES core/engine/sim/ptx)
