kernelpad_folder(
  USES core/base core/model core/assembly core/hardware core/engine/device core/engine/sim
    core/engine/sim/memory core/engine/sim/ptx core/engine/sim/plan core/engine/sim/launch core/engine/execute)
