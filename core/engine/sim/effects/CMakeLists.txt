kernelpad_folder(
  USES core/model core/engine/device core/engine/sim/memory core/engine/sim/plan
    core/engine/sim/checks)
