#!/usr/bin/env python3
"""Records what a GPU and Nsight Compute give, for the tests that compare the simulator with them.

Usage: record.py BIN FOLDER, where BIN holds sim_tests and kpad. FOLDER is normally
tests/data/recorded. Its origin.json says which GPU and driver made the other files.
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
    (folder / "origin.json").write_text(json.dumps(origin) + "\n")
    for suite in ("InstructionTest", "AgreementTest"):
        subprocess.run(
            [tests, suite, "agreesWithTheGpu", "-silent"],
            check=False,
            env={**os.environ, "KERNELPAD_RECORD_INTO": str(folder)},
        )
    record_counts(tests, folder / "counts.csv")


if __name__ == "__main__":
    main()
