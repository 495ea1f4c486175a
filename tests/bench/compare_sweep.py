"""Times `kpad sweep` against Kernel Tuner's brute-force search of the same space.

Usage: compare_sweep.py KPAD tuned_product.cu. It needs a GPU, CuPy and Kernel Tuner.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time

# CuPy keeps compiled kernels on disk, and a second search would compile nothing.
os.environ["CUPY_CACHE_DIR"] = tempfile.mkdtemp()
os.environ["CUDA_CACHE_DISABLE"] = "1"

import kernel_tuner
import numpy as np

KPAD, PATH = sys.argv[1:3]
N = 4096


def kpad(*arguments: str) -> dict:
    command = [KPAD, *arguments, PATH, "--variant", "registers", "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def settled_time(values: dict) -> float:
    """The median of five full timings, in microseconds."""
    flags = [f"--set={name}={value}" for name, value in values.items()]
    times = [kpad("run", *flags)["variants"][0]["time_us"]["median"] for _ in range(5)]
    return float(np.median(times))


def search(space: dict[str, list[int]], points: list[dict]) -> tuple[float, int, dict]:
    """Kernel Tuner with its defaults, which check no results."""
    with open(PATH) as file:
        source = re.sub(r"(?m)^#define .*$", "", file.read())
    source = source.replace(
        "__global__ void __launch", 'extern "C" __global__ void __launch'
    )
    random = np.random.default_rng(0)
    matrices = [random.standard_normal((N, N), dtype=np.float32) for _ in range(3)]
    allowed = {tuple(point["values"][name] for name in space) for point in points}
    started = time.perf_counter()
    results, _ = kernel_tuner.tune_kernel(
        "registers",
        source,
        (N, N),
        [*matrices, np.int32(N)],
        space | {"block_size_x": [64, 128, 256, 512]},
        grid_div_x=["BN"],
        grid_div_y=["BM"],
        restrictions=[
            "block_size_x * TM * TN == BM * BN",
            "(BM + 4 + BN) * BK <= 12288",
        ],
        lang="cupy",
        compiler_options=["--std=c++17"],
        quiet=True,
    )
    seconds = time.perf_counter() - started
    assert {tuple(result[name] for name in space) for result in results} == allowed
    best = min(results, key=lambda result: result["time"])
    return seconds, len(results), {name: best[name] for name in space}


def main() -> None:
    started = time.perf_counter()
    sweep = kpad("sweep")
    own_seconds = time.perf_counter() - started
    points = sweep["points"]
    own = sweep["best"]["values"]
    passed = sum(point["verdict"] == "correct" for point in points)
    print(
        f"kpad sweep: {len(points)} points, {passed} correct, {own_seconds:.1f} s, best {own}"
    )
    space = {name: sorted({point["values"][name] for point in points}) for name in own}
    seconds, count, other = search(space, points)
    print(
        f"Kernel Tuner {kernel_tuner.__version__}: {count} points, {seconds:.1f} s, best {other}"
    )
    print(f"{seconds / own_seconds:.1f} times faster, on {os.cpu_count()} cores")
    print(f"Winners: {settled_time(own):.1f} us against {settled_time(other):.1f} us")


main()
