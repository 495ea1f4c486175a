kernelpad_folder(
  USES core/model core/engine/sim/ptx core/engine/sim/arithmetic core/engine/sim/memory)
