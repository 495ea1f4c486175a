kernelpad_library(kp_sim_info SOURCES sim_info.cpp PUBLIC kp_base)

find_package(Threads REQUIRED)
kernelpad_library(kp_sim
  SOURCES
    arithmetic/bits.cpp
    arithmetic/conversions.cpp
    arithmetic/floats.cpp
    arithmetic/formats.cpp
    arithmetic/integers.cpp
    checks/access_costs.cpp
    checks/findings.cpp
    checks/ordering.cpp
    checks/shared_races.cpp
    code/builder.cpp
    code/decode_arithmetic.cpp
    code/decode_control.cpp
    code/decode_data.cpp
    code/decode_function.cpp
    code/decode_matrix.cpp
    code/decode_memory.cpp
    code/flow.cpp
    code/opcode.cpp
    code/program.cpp
    code/registers.cpp
    code/symbols.cpp
    launch/global_writer.cpp
    launch/grid_run.cpp
    launch/pace.cpp
    launch/plan.cpp
    machine/accesses.cpp
    machine/addresses.cpp
    machine/async_copies.cpp
    machine/barriers.cpp
    machine/block.cpp
    machine/collectives.cpp
    machine/control.cpp
    machine/definedness.cpp
    machine/interpreter.cpp
    machine/matrices.cpp
    machine/printing.cpp
    machine/traffic.cpp
    memory/global_memory.cpp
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
  PUBLIC kp_sim_info
  PRIVATE Threads::Threads)
# A product and a sum must round twice where PTX says so, also on hosts that could fuse them.
target_compile_options(kp_sim PRIVATE -ffp-contract=off -fno-math-errno)
target_precompile_headers(kp_sim PRIVATE <QList> <QString> <tl/expected.hpp> <map> <set> <unordered_map>)
