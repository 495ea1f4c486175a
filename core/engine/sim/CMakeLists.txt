# A product and a sum must round twice where PTX says so, also on hosts that could fuse them.
add_compile_options(-ffp-contract=off -fno-math-errno)
# Loops over lanes are vectorised only at this level.
if(KERNELPAD_SANITIZERS)
  add_compile_options(-O1)
else()
  add_compile_options($<$<CONFIG:Release>:-O3>)
endif()
# Precompiled headers serve only code with the same options.
kernelpad_precompiled(kp_sim_headers Qt6::Core <map> <set> <unordered_map>)
set(KERNELPAD_PRECOMPILED kp_sim_headers)

# A folder may use only those above it.
add_subdirectory(base)
add_subdirectory(ptx)
add_subdirectory(arithmetic)
add_subdirectory(memory)
add_subdirectory(code)
add_subdirectory(plan)
add_subdirectory(checks)
add_subdirectory(effects)
add_subdirectory(machine)
add_subdirectory(launch)
kernelpad_folder(
  USES core/base core/hardware core/engine/device core/engine/sim/ptx core/engine/sim/arithmetic
    core/engine/sim/memory core/engine/sim/plan core/engine/sim/launch)
