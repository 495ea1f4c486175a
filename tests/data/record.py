#!/usr/bin/env python3
"""Records what a GPU and Nsight Compute give, for the tests that compare the simulator with them.

Usage: record.py BIN FOLDER [FILE...], where BIN holds sim_tests and kpad. FOLDER is normally
tests/data/recorded. It records the FILEs named, or else all. FOLDER's origin.json says which GPU and
driver made each.
"""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

from gpu_origin import origin_of_first_gpu

METRICS = {
    "global_load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "global_store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "shared_load_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "shared_store_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
}
RECORDERS = {
    "instructions.z": ["InstructionTest", "agreesWithTheGpu"],
    "kernels.z": ["AgreementTest", "agreesWithTheGpu"],
    "hopper.z": ["HopperTest", "agreesWithTheGpu"],
    "textures_and_fp8.z": ["TextureAndFp8Test"],
}


def record_counts(tests, path):
    report = subprocess.run(
        [
            *"ncu --csv --page raw --clock-control none -k regex:^counted_".split(),
            *["--metrics", ",".join(METRICS.values())],
            *[tests, "AgreementTest", "agreesWithTheGpu", "-silent"],
        ],
        check=False,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout
    rows = csv.DictReader(line for line in report.splitlines() if line[:1] == '"')
    lines = [",".join(["kernel", *METRICS])]
    for row in rows:
        if row["Kernel Name"]:
            counts = (row[metric].replace(",", "") for metric in METRICS.values())
            lines.append(",".join([row["Kernel Name"], *counts]))
    if len(lines) == 1:
        sys.exit("Nsight Compute measured nothing:\n" + report)
    path.write_text("\n".join(lines) + "\n")


def main():
    tests, folder = Path(sys.argv[1]) / "sim_tests", Path(sys.argv[2])
    origin = origin_of_first_gpu(tests.with_name("kpad"))
    listing = folder / "origin.json"
    origins = json.loads(listing.read_text()) if listing.exists() else {}
    for name in sys.argv[3:] or [*RECORDERS, "counts.csv"]:
        if name == "counts.csv":
            record_counts(tests, folder / name)
        else:
            subprocess.run(
                [tests, *RECORDERS[name], "-silent"],
                check=False,
                env={**os.environ, "KERNELPAD_RECORD_INTO": str(folder)},
            )
        origins[name] = origin
        listing.write_text(json.dumps(origins, indent=2, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
