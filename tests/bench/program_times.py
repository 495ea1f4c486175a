#!/usr/bin/env python3
"""Times a small whole program: nvcc's build alone, and `kpad exec` from its start to its end.

Usage: program_times.py KPAD [DEVICE]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 9
SOURCE = """
#include <cstdio>
#include <vector>
__global__ void scale(float* a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] *= FACTOR;
}
int main() {
  const int n = 50000;
  std::vector<float> host(n, 1);
  float* device;
  cudaMalloc(&device, n * sizeof(float));
  cudaMemcpy(device, host.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  scale<<<(n + 255) / 256, 256>>>(device, n);
  cudaMemcpy(host.data(), device, n * sizeof(float), cudaMemcpyDeviceToHost);
  printf("%g\\n", host[n - 1]);
  cudaFree(device);
}
"""


def seconds(command, folder, wanted):
    start = time.perf_counter()
    done = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, "XDG_CACHE_HOME": folder},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=True,
    )
    elapsed = time.perf_counter() - start
    if done.stdout.strip() != wanted:
        sys.exit(f"{command[0]} printed {done.stdout!r}")
    return elapsed


def main():
    kpad = str(Path(sys.argv[1]).resolve())
    run = [
        kpad,
        "exec",
        "--device",
        sys.argv[2] if len(sys.argv) > 2 else "sim",
        "a.cu",
    ]
    times = {"first ever": [], "nvcc": [], "after an edit": [], "unchanged": []}
    with tempfile.TemporaryDirectory() as folder:
        for factor in range(2, ROUNDS + 3):
            Path(folder, "a.cu").write_text(SOURCE.replace("FACTOR", str(factor)))
            times["nvcc"].append(seconds(["nvcc", "a.cu", "-o", "a"], folder, ""))
            edited = "after an edit" if times["first ever"] else "first ever"
            times[edited].append(seconds(run, folder, str(factor)))
            times["unchanged"].append(seconds(run, folder, str(factor)))
    for name, all_times in times.items():
        median = statistics.median(all_times)
        print(
            f"{name}: {median:.2f} s, {median / statistics.median(times['nvcc']):.2f} of nvcc"
        )


if __name__ == "__main__":
    main()
