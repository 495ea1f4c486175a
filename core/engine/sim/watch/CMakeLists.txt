kernelpad_folder(USES core/engine/sim/code core/engine/sim/memory core/engine/sim/checks core/engine/sim/machine)
