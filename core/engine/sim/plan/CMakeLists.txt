kernelpad_folder(USES core/model core/engine/sim/memory core/engine/sim/code)
