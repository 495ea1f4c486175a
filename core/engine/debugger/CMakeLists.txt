kernelpad_folder(
  USES core/base core/model core/source core/data core/engine/device core/engine/execute
    core/engine/sim core/engine/sim/ptx core/engine/sim/memory core/engine/sim/code
    core/engine/sim/plan core/engine/sim/checks core/engine/sim/machine core/engine/sim/launch)
