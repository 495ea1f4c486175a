kernelpad_folder(
  USES core/model core/engine/device core/engine/sim/arithmetic core/engine/sim/memory core/engine/sim/code)
