kernelpad_folder(
  USES core/model core/engine/sim/base core/engine/sim/memory core/engine/sim/code
    core/engine/sim/plan)
