#!/usr/bin/env python3
"""Measures Kernelpad beside nvcc, CuPy, Triton's do_bench and Nsight Compute, on one GPU.

Usage: compare.py BIN, where BIN holds kpad and latency_bench.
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

KERNELS = """
extern "C" __global__ void empty() {}
extern "C" __global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}
"""
ADD_ALONE = KERNELS.split("\n", 2)[2]

EXPERIMENT = """
//> let n = 1
//> buffer float a[n] = uniform(-1, 1)
//> buffer float b[n] = uniform(-1, 1)
//> buffer float c[n]
//> variant add
//> launch add<<<ceil_div(n, 256), 256>>>(a, b, c, n)
"""

# Takes a number of launches and then sizes, of which 0 means the empty kernel.
HOST_PROGRAM = """
#include <cstdlib>
__global__ void fill(float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = sinf(i);
}
int main(int argc, char** argv) {
  for (int argument = 2; argument < argc; ++argument) {
    int n = atoi(argv[argument]), blocks = n / 256 + 1;
    float* x[3];
    for (float*& each : x) {
      cudaMalloc(&each, 4ull * n + 4);
      fill<<<blocks, 256>>>(each, n);
    }
    for (int launch = 0; launch < atoi(argv[1]); ++launch) {
      if (n == 0) empty<<<1, 1>>>();
      else add<<<n / 256, 256>>>(x[0], x[1], x[2], n);
    }
  }
  return cudaDeviceSynchronize();
}
"""

SIZES = {"empty": 0, "2^16": 1 << 16, "2^20": 1 << 20, "2^26": 1 << 26}
CACHES = ("cold", "warm")


def output_of(*command):
    arguments = [str(part) for part in command]
    return subprocess.run(
        arguments, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def median_milliseconds(action, repeats):
    times = []
    for repeat in range(repeats):
        start = time.perf_counter()
        action(repeat)
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times)


def edited(repeat):
    return ADD_ALONE.replace("i < n", f"i < n && i != -{repeat + 1}")


def nvcc_and_run(folder):
    """Leaves the program in the folder, as `host`."""
    target = "sm_" + output_of(
        "nvidia-smi", "--id=0", "--query-gpu=compute_cap", "--format=csv,noheader"
    ).strip().replace(".", "")
    (folder / "host.cu").write_text(KERNELS + HOST_PROGRAM)

    def once(_):
        output_of("nvcc", "-arch", target, folder / "host.cu", "-o", folder / "host")
        output_of(folder / "host", 1, 1 << 24)

    return median_milliseconds(once, 3)


def nsight_times(folder, cache):
    launches = 15
    report = output_of(
        *"ncu --csv --print-units base --clock-control none".split(),
        *"--metrics gpu__time_duration.sum -k regex:add|empty --cache-control".split(),
        "all" if cache == "cold" else "none",
        folder / "host",
        launches,
        *SIZES.values(),
    )
    rows = csv.DictReader(line for line in report.splitlines() if line[:1] == '"')
    times = [float(row["Metric Value"].replace(",", "")) / 1000 for row in rows]
    return {
        name: statistics.median(times[at * launches + 2 : (at + 1) * launches])
        for at, name in enumerate(SIZES)
    }


def kernelpad_time(kpad, folder, n, cache, timer):
    path = folder / "experiment.cu"
    path.write_text(KERNELS + (EXPERIMENT if n else "//> launch empty<<<1, 1>>>()"))
    size = ["--set", f"n={n}"] if n else []
    report = output_of(
        kpad, "run", path, "--json", "--cache", cache, "--timer", timer, *size
    )
    timing = json.loads(report)["variants"][0]["time_us"]
    assert timing["method"] == timer, timing
    return timing["median"]


def cupy_launcher(source, n):
    import cupy

    kernel = cupy.RawKernel(source, "add" if n else "empty")
    if not n:
        return lambda: kernel((1,), (1,), ())
    a, b, c = (cupy.random.rand(n, dtype=cupy.float32) for _ in range(3))
    return lambda: kernel((n // 256,), (256,), (a, b, c, cupy.int32(n)))


def cupy_compile_and_launch():
    import cupy

    launchers = [cupy_launcher(edited(repeat), 1 << 24) for repeat in range(22)]
    launchers.pop()()

    def once(repeat):
        launchers[repeat]()
        cupy.cuda.Device().synchronize()

    return median_milliseconds(once, len(launchers))


def peer_time(n, cache):
    """do_bench always clears L2, and CuPy's benchmark never does."""
    import cupyx.profiler
    import triton.testing

    launch = cupy_launcher(KERNELS, n)
    if cache == "cold":
        return triton.testing.do_bench(launch, return_mode="median") * 1e3
    times = cupyx.profiler.benchmark(launch, n_repeat=300).gpu_times[0]
    return statistics.median(times) * 1e6


def print_times(kpad, folder):
    measured = []
    for cache in CACHES:
        nsight = nsight_times(folder, cache)
        for name, n in SIZES.items():
            ours = [
                kernelpad_time(kpad, folder, n, cache, timer)
                for timer in ("cupti", "events")
            ]
            measured.append((name, cache, nsight[name], ours))

    print("| Kernel | L2 | Nsight Compute | CUPTI | Events | Peer | CUPTI on target |")
    for name, cache, reference, ours in measured:
        times = [*ours, peer_time(SIZES[name], cache)]
        cells = " | ".join(f"{each:.2f} ({each - reference:+.2f})" for each in times)
        holds = abs(ours[0] - reference) <= max(1, 0.02 * reference)
        print(f"| {name} | {cache} | {reference:.2f} | {cells} | {holds} |")


def main():
    programs = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["CUPY_CACHE_DIR"] = str(folder / "cupy")
        os.environ["CUDA_CACHE_PATH"] = str(folder / "driver")
        waits = json.loads(output_of(programs / "latency_bench"))
        waits["nvcc_and_run"] = nvcc_and_run(folder)
        print("Kernel times in microseconds, with the error against Nsight Compute:")
        print_times(programs / "kpad", folder)
        waits["cupy_compile_and_launch"] = cupy_compile_and_launch()
    print("Waits in milliseconds:")
    for measure, figure in waits.items():
        print(f"{measure}: {figure}")


if __name__ == "__main__":
    main()
