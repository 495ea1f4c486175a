find_package(Threads REQUIRED)
kernelpad_library(kp_engine_sim
  SOURCES
    arithmetic/bits.cpp
    arithmetic/conversions.cpp
    arithmetic/floats.cpp
    arithmetic/formats.cpp
    arithmetic/integers.cpp
    checks/access_costs.cpp
    checks/access_history.cpp
    checks/causality.cpp
    checks/findings.cpp
    checks/global_races.cpp
    checks/ordering.cpp
    checks/race_report.cpp
    checks/shared_races.cpp
    checks/vector_clock.cpp
    code/builder.cpp
    code/decode_arithmetic.cpp
    code/decode_control.cpp
    code/decode_data.cpp
    code/decode_function.cpp
    code/decode_matrix.cpp
    code/decode_memory.cpp
    code/flow.cpp
    code/fusion.cpp
    code/opcode.cpp
    code/program.cpp
    code/registers.cpp
    code/symbols.cpp
    code/uses.cpp
    code/variable_checks.cpp
    launch/block_order.cpp
    launch/global_state.cpp
    launch/global_writer.cpp
    launch/grid_run.cpp
    launch/pace.cpp
    launch/plan.cpp
    launch/run_ahead.cpp
    launch/thread_pool.cpp
    launch/writable_regions.cpp
    machine/accesses.cpp
    machine/addresses.cpp
    machine/async_copies.cpp
    machine/barriers.cpp
    machine/block.cpp
    machine/collectives.cpp
    machine/control.cpp
    machine/definedness.cpp
    machine/global_traffic.cpp
    machine/handover.cpp
    machine/inspections.cpp
    machine/interpreter.cpp
    machine/matrices.cpp
    machine/printing.cpp
    machine/traffic.cpp
    memory/global_memory.cpp
    ptx/annotations.cpp
    ptx/debug_info.cpp
    ptx/lexer.cpp
    ptx/loops.cpp
    ptx/parser.cpp
    ptx/pointer_flow.cpp
    ptx/terms.cpp
    ptx/type.cpp
    sim_device.cpp
    sim_module.cpp
    watch/access_record.cpp
    watch/warp_recorder.cpp
  PUBLIC kp_engine_device kp_hardware
  PRIVATE Threads::Threads)
# A product and a sum must round twice where PTX says so, also on hosts that could fuse them.
target_compile_options(kp_engine_sim PRIVATE -ffp-contract=off -fno-math-errno)
# Loops over lanes are vectorised only at this level.
if(NOT KERNELPAD_SANITIZERS)
  target_compile_options(kp_engine_sim PRIVATE $<$<CONFIG:Release>:-O3>)
endif()
target_precompile_headers(kp_engine_sim PRIVATE <QList> <QString> <tl/expected.hpp> <map> <set> <unordered_map>)
