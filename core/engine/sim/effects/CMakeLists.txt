kernelpad_folder(
  USES core/engine/device core/engine/sim/memory core/engine/sim/plan core/engine/sim/checks)
