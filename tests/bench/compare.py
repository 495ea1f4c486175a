#!/usr/bin/env python3
"""Measures Kernelpad beside Nsight Compute, Triton's do_bench, CuPy and nvcc, on one GPU.

Usage: compare.py BIN [times | waits], where BIN holds kpad and latency_bench.
"""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timed_kernels import CASES, SOURCE, Buffer

ADD = """
extern "C" __global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}
"""
ADD_SIZE = 1 << 24
ADD_MAIN = f"""
int main() {{
  float* x[3];
  for (float*& each : x) cudaMalloc(&each, 4 * {ADD_SIZE});
  add<<<{ADD_SIZE} / 256, 256>>>(x[0], x[1], x[2], {ADD_SIZE});
  return cudaDeviceSynchronize();
}}
"""

CACHES = ("cold", "warm")
# A kernel's time depends on where its buffers lie, so Nsight Compute sees several sets.
PLACEMENTS = 3
WARM_UPS = 2
LAUNCHES = WARM_UPS + 3


def output_of(*command):
    arguments = [str(part) for part in command]
    return subprocess.run(
        arguments, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def nvcc(*arguments):
    output_of("nvcc", "-arch=native", *arguments)


def launcher(cubin, case):
    """It holds buffers of its own, and restores nothing."""
    import cupy
    import numpy as np

    def made(argument):
        if not isinstance(argument, Buffer):
            return np.int32(argument)
        dtype = {"float": "f4", "double": "f8", "int": "i4"}[argument.type]
        values = np.random.default_rng().random(min(argument.count, 1 << 22))
        values = (values * argument.below).astype(dtype)
        return cupy.asarray(np.resize(values, argument.count))

    kernel = cupy.RawModule(path=str(cubin)).get_function(case.kernel)
    arguments = tuple(made(argument) for argument in case.arguments)
    return lambda: kernel(case.grid, case.block, arguments)


def launch_all(cubin):
    """What Nsight Compute watches. Nothing of Kernelpad runs in it."""
    import cupy

    cupy.cuda.set_allocator(None)
    for case in CASES:
        for launch in [launcher(cubin, case) for _ in range(PLACEMENTS)]:
            for _ in range(LAUNCHES):
                launch()
        cupy.cuda.Device().synchronize()


def nsight_times(cubin, cache):
    """For each case, the median of each placement."""
    report = output_of(
        *"ncu --csv --print-units base --clock-control none".split(),
        *"--metrics gpu__time_duration.sum --cache-control".split(),
        "all" if cache == "cold" else "none",
        *(sys.executable, sys.argv[0], "--launch-all", cubin),
    )
    rows = csv.DictReader(line for line in report.splitlines() if line[:1] == '"')
    times = [float(row["Metric Value"].replace(",", "")) / 1000 for row in rows]
    assert len(times) == len(CASES) * PLACEMENTS * LAUNCHES, len(times)
    medians = (
        statistics.median(times[at + WARM_UPS : at + LAUNCHES])
        for at in range(0, len(times), LAUNCHES)
    )
    return [[next(medians) for _ in range(PLACEMENTS)] for _ in CASES]


def kernelpad_timing(kpad, folder, case, cache, timer):
    path = folder / "experiment.cu"
    path.write_text(case.experiment())
    report = output_of(kpad, "run", path, "--json", "--cache", cache, "--timer", timer)
    timing = json.loads(report)["variants"][0]["time_us"]
    assert timing["method"] == timer, timing
    return timing


def peer_time(cubin, case, cache):
    """do_bench always clears L2, and CuPy's benchmark never does."""
    import cupyx.profiler
    import triton.testing

    launch = launcher(cubin, case)
    if cache == "cold":
        return triton.testing.do_bench(launch, return_mode="median") * 1e3
    times = cupyx.profiler.benchmark(launch, n_repeat=50).gpu_times[0]
    return statistics.median(times) * 1e6


def verdict(microseconds, placements):
    def is_near(reference):
        return abs(microseconds - reference) <= max(1, 0.02 * reference)

    if is_near(statistics.median(placements)):
        return "Agrees."
    if is_near(min(max(microseconds, min(placements)), max(placements))):
        return "Within the range of the placements."
    return "DIFFERS."


def print_times(kpad, folder):
    cubin = folder / "kernels.cubin"
    (folder / "kernels.cu").write_text(SOURCE)
    nvcc("-cubin", folder / "kernels.cu", "-o", cubin)
    rows = []
    for cache in CACHES:
        for case, placements in zip(CASES, nsight_times(cubin, cache)):
            reference = statistics.median(placements)
            cupti, events = (
                kernelpad_timing(kpad, folder, case, cache, timer)
                for timer in ("cupti", "events")
            )
            cells = [
                f"{reference:.2f} ({min(placements):.2f} to {max(placements):.2f})",
                f"{cupti['median']:.2f}",
                f"{events['median']:.2f}",
                " ".join([verdict(cupti["median"], placements), *cupti["notes"]]),
            ]
            rows.append((case, cache, " | ".join(cells)))

    # The peers come last, so that this process does not share the GPU with the others.
    print("| Kernel | L2 | Nsight Compute | CUPTI | Events | Verdict | Peer |")
    for case, cache, cells in rows:
        peer = peer_time(cubin, case, cache)
        print(f"| {case.name} | {cache} | {cells} | {peer:.2f} |", flush=True)


def median_milliseconds(actions):
    times = []
    for action in actions:
        start = time.perf_counter()
        action()
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times)


def nvcc_and_run(folder):
    (folder / "host.cu").write_text(ADD + ADD_MAIN)

    def once():
        nvcc(folder / "host.cu", "-o", folder / "host")
        output_of(folder / "host")

    return median_milliseconds([once] * 3)


def cupy_compile_and_launch():
    import cupy

    buffers = [cupy.random.rand(ADD_SIZE, dtype=cupy.float32) for _ in range(3)]
    edits = iter(range(1, 100))

    def once():
        source = ADD.replace("i < n", f"i < n && i != -{next(edits)}")
        kernel = cupy.RawKernel(source, "add")
        kernel((ADD_SIZE // 256,), (256,), (*buffers, cupy.int32(ADD_SIZE)))
        cupy.cuda.Device().synchronize()

    once()
    return median_milliseconds([once] * 21)


def print_waits(latency_bench, folder):
    waits = json.loads(output_of(latency_bench))
    waits["nvcc_and_run"] = nvcc_and_run(folder)
    waits["cupy_compile_and_launch"] = cupy_compile_and_launch()
    print("Waits in milliseconds:")
    for measure, figure in waits.items():
        print(f"{measure}: {figure}")
    ratio = waits["edit_to_checked"]["median"] / waits["cupy_compile_and_launch"]
    print(f"An edit to a checked result takes {ratio:.2f} times as long as in CuPy.")


def main():
    if sys.argv[1:2] == ["--launch-all"]:
        return launch_all(sys.argv[2])
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["times"], ["waits"]):
        sys.exit(__doc__)
    programs = Path(sys.argv[1]).resolve()
    if len(sys.argv) == 2:
        # Each in a process that starts with no hold on the GPU.
        for part in ("times", "waits"):
            subprocess.run([sys.executable, *sys.argv, part], check=True)
        return None
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["CUPY_CACHE_DIR"] = str(folder / "cupy")
        os.environ["CUDA_CACHE_PATH"] = str(folder / "driver")
        if sys.argv[2] == "times":
            return print_times(programs / "kpad", folder)
        return print_waits(programs / "latency_bench", folder)


if __name__ == "__main__":
    main()
