#!/usr/bin/env python3
"""Compares the counters of `kpad run --why` with Nsight Compute's, and how soon each comes.

Usage: compare_counters.py BIN FILE..., where BIN holds kpad and causes_bench. Each file has one
launch. Nsight Compute watches the same kernel, through `kpad run --profile`. Its wait is
that of `ncu --set full` on the program that `kpad export` writes.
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


def timed(*command):
    """The command's output, and its seconds."""
    start = time.perf_counter()
    arguments = [str(part) for part in command]
    done = subprocess.run(
        arguments, check=command[0] != "ncu", stdout=subprocess.PIPE, text=True
    )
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
    timed(
        "nvcc",
        "-O2",
        "-std=c++17",
        "-arch=native",
        "--expt-relaxed-constexpr",
        f"{program}.cu",
        "-o",
        program,
    )
    symbol = report["kernels"][0]["symbol"]
    kernel = ["--kernel-name-base", "mangled", "-k", symbol, "-c", "1", "--kill", "yes"]
    _, full_seconds = timed(
        "ncu", "--clock-control", "none", *kernel, "--set", "full", program
    )
    timed(kpad, "run", path, "--profile", f"{program}.ncu-rep")
    page = ["--csv", "--page", "raw", "--print-units", "base"]
    theirs = figures_of(timed("ncu", "--import", f"{program}.ncu-rep", *page)[0])
    _, plain_seconds = timed(kpad, "run", path)
    print(f"{Path(path).stem}, {variant['time_us']['median']:.1f} us:")
    print(f"  kpad run: {plain_seconds:.2f} s, and {own_seconds:.2f} s with --why")
    print(f"  ncu --set full: {full_seconds:.2f} s")
    for key, name in (COUNTS | SHARES).items():
        ours = variant["metrics"].get(key, float("nan"))
        other = float(theirs.get(name, "nan").replace(",", "").split()[0])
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
