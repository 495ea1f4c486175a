#!/usr/bin/env python3
"""Compares the counters of `kpad run --why` with Nsight Compute's, and how soon each comes.

Usage: compare_counters.py BIN FILE..., where BIN holds kpad and causes_bench. Each file has one
launch. Nsight Compute watches the same kernel, in the program that `kpad export` writes.
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PEAK = ".avg.pct_of_peak_sustained_elapsed"
COUNTS = {
    "instructions": "smsp__inst_executed.sum",
    "global_load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "global_store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "global_sectors": "memory_l2_theoretical_sectors_global",
    "shared_wavefronts": "memory_l1_wavefronts_shared",
    "active_lanes": "thread_inst_executed",
}
SHARES = {
    "sm_throughput": "sm__throughput" + PEAK,
    "l1_throughput": "l1tex__throughput" + PEAK,
    "l2_throughput": "lts__throughput" + PEAK,
    "dram_throughput": "gpu__dram_throughput" + PEAK,
    "l1_hit_rate": "l1tex__t_sector_hit_rate.pct",
    "l2_hit_rate": "lts__t_sector_hit_rate.pct",
    "achieved_occupancy": "sm__warps_active.avg.pct_of_peak_sustained_active",
}
NCU = ["ncu", "--clock-control", "none", "--csv", "--page", "raw"]


def timed(*command):
    """The command's output, and its seconds."""
    start = time.perf_counter()
    arguments = [str(part) for part in command]
    done = subprocess.run(arguments, check=command[0] != "ncu", stdout=subprocess.PIPE, text=True)
    return done.stdout, time.perf_counter() - start


def figures_of(report):
    rows = [line for line in report.splitlines() if line.startswith('"')]
    names, _, values = list(csv.reader(rows))[:3]
    return dict(zip(names, values, strict=True))


def compare(folder, kpad, path):
    text, own_seconds = timed(kpad, "run", path, "--why", "--json")
    report = json.loads(text)
    variant = report["variants"][0]
    program = folder / "program"
    timed(kpad, "export", path, "-o", f"{program}.cu")
    timed("nvcc", "-O2", "-std=c++17", "-arch=native", "--expt-relaxed-constexpr", f"{program}.cu", "-o", program)
    kernel = ["--kernel-name-base", "mangled", "-k", report["kernels"][0]["symbol"], "-c", "1"]
    _, full_seconds = timed(*NCU, *kernel, "--set", "full", "--kill", "yes", program)
    wanted = ",".join([*COUNTS.values(), *SHARES.values()])
    theirs = figures_of(timed(*NCU, *kernel, "--metrics", wanted, "--kill", "yes", program)[0])
    print(f"{Path(path).stem}, {variant['time_us']['median']:.1f} us:")
    print(f"  whole process: {own_seconds:.2f} s, and {full_seconds:.2f} s for ncu --set full")
    for key, name in (COUNTS | SHARES).items():
        ours = variant["metrics"].get(key, float("nan"))
        other = float(theirs[name].replace(",", "").split()[0])
        agrees = ours == other if key in COUNTS else abs(ours - other) <= 3
        print(f"  {key}: {ours:.1f}, {other:.1f}{'' if agrees else '  DIFFERS'}")


def main():
    programs, paths = Path(sys.argv[1]), sys.argv[2:]
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            compare(Path(folder), programs / "kpad", path)
    print(timed(programs / "causes_bench", "wait", *paths)[0])


if __name__ == "__main__":
    main()
