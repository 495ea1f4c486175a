#!/usr/bin/env python3
"""Measures the simulator beside Numba's CUDA simulator. It needs Numba, but no GPU.

Usage: compare_simulator.py BIN, where BIN holds simulator_bench.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

os.environ["NUMBA_ENABLE_CUDASIM"] = "1"

import numpy  # noqa: E402
from numba import cuda  # noqa: E402


@cuda.jit
def add(a, b, c, n):
    i = cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x
    if i < n:
        c[i] = a[i] + b[i]


def numba_threads_per_second():
    n = 1 << 13
    a, b, c = (numpy.ones(n, numpy.float32) for _ in range(3))
    rates = []
    for _ in range(3):
        start = time.perf_counter()
        add[n // 256, 256](a, b, c, n)
        rates.append(n / (time.perf_counter() - start))
    assert (c == 2).all()
    return statistics.median(rates)


def main():
    numba = numba_threads_per_second()
    print(f"Numba: {numba:.0f} threads a second")
    for threads in sorted({1, 2, len(os.sched_getaffinity(0))}):
        command = [Path(sys.argv[1]) / "simulator_bench", str(threads)]
        figures = json.loads(subprocess.check_output(command))
        figures["times_numba"] = figures["vector_add_threads_per_second"] / numba
        print(f"{threads} host threads: {figures}")


if __name__ == "__main__":
    main()
