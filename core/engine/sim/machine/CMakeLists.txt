kernelpad_folder(
  USES core/base core/model core/engine/sim/base core/engine/sim/arithmetic core/engine/sim/memory
    core/engine/sim/code core/engine/sim/plan core/engine/sim/checks core/engine/sim/effects)
