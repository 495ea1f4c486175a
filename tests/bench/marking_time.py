#!/usr/bin/env python3
"""Times kpad grade on 200 different answers to a tiled matrix product, and checks every mark.

Usage: taskset -c 0,1 tests/bench/marking_time.py build/bin/kpad
"""

import argparse
import collections
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LINES = """//> let n = 64
//> cases n = 1, 17, 33
//> buffer float a[n][n] = uniform(-1, 1)
//> buffer float b[n][n] = uniform(-1, 1)
//> buffer float c[n][n]
//> launch product<<<dim3(ceil_div(n, 16), ceil_div(n, 16)), dim3(16, 16)>>>(a, b, c, n)
//> expect c = dot(a, b, row, col, n)
//> require global_load_sectors <= 2 * (n + 16) * (n + 16) * (n + 16) / 64

__device__ double dot(const float* a, const float* b, int row, int col, int n) {
  double sum = 0;
  for (int k = 0; k < n; ++k) sum += double(a[row * n + k]) * b[k * n + col];
  return sum;
}
"""

HEAD = "__global__ void product(const float* a, const float* b, float* c, int n) {\n"

SOLUTION = (
    HEAD
    + """  __shared__ float left[16][16], right[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    left[y][x] = row < n && t + x < n ? a[row * n + t + x] : 0;
    right[y][x] = t + y < n && col < n ? b[(t + y) * n + col] : 0;
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();  // again
  }
  if (row < n && col < n) c[row * n + col] = sum;
}
"""
)

BOMB = "#define A0 1+\n" + "".join(
    f"#define A{k} A{k - 1} A{k - 1}\n" for k in range(1, 40)
)

# How many there are of each, the outcome that they must have, and the edit of the solution.
KINDS = [
    (100, "passed", "", ""),
    (10, "passed", HEAD, "#include <cuda_fp16.h>\n" + HEAD),
    (15, "wrong", "right[k][x]", "right[x][k]"),
    (10, "fault", "__syncthreads();  // again", ""),
    (10, "fault", "if (row < n && col < n) c", "c"),
    (5, "warning", "float sum = 0;", "float sum;"),
    (
        10,
        "missed_limit",
        "sum += left[y][k] * right[k][x];",
        "if (row < n && col < n && t + k < n) sum += a[row * n + t + k] * b[(t + k) * n + col];",
    ),
    (15, "compile_error", "float sum = 0;", "float sum = 0"),
    (3, "refused", HEAD, '#include "../product.solution.cu"\n' + HEAD),
    (10, "stopped", "t += 16", "t += 0"),
    (
        10,
        "stopped",
        "float sum = 0;",
        "float sum = 0; for (volatile long k = 1; k; k = k + 1) {}",
    ),
    (2, "stopped", "float sum = 0;", "float sum =\n" + BOMB + "A39 0;"),
]


def write_class(folder: Path) -> dict[str, str]:
    """Gives the outcome that each file must have."""
    (folder / "product.cu").write_text(LINES + HEAD + "}\n")
    (folder / "product.solution.cu").write_text(LINES + SOLUTION)
    (folder / "class").mkdir()
    kinds = [kind[1:] for kind in KINDS for _ in range(kind[0])]
    wanted = {}
    for number, (outcome, old, new) in enumerate(kinds):
        # The kinds are spread over the class, and no two answers compile to the same code.
        name = f"student{number * 77 % len(kinds):03}.cu"
        kernel = SOLUTION.replace(old, new) if old else SOLUTION
        kernel = kernel.replace(
            "  int x =", f"  if (n == {1000 + number}) return;\n  int x ="
        )
        (folder / "class" / name).write_text(
            LINES + kernel.replace("sum", f"sum{number}")
        )
        wanted[name] = outcome
    return wanted


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kpad")
    kpad = parser.parse_args().kpad
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        wanted = write_class(folder)
        command = [
            kpad,
            "grade",
            str(folder / "product.cu"),
            str(folder / "class"),
            "--json",
        ]
        start = time.monotonic()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds = time.monotonic() - start
    if done.returncode != 0:
        print(done.stdout, done.stderr)
        return 1
    marks = {
        Path(mark["file"]).name: mark for mark in json.loads(done.stdout)["submissions"]
    }
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{len(marks)} submissions in {seconds:.1f} s", end=", ")
    print(f"with {usage.ru_utime + usage.ru_stime:.1f} s of processor time")
    print(dict(collections.Counter(mark["outcome"] for mark in marks.values())))
    surprises = [name for name in wanted if marks[name]["outcome"] != wanted[name]]
    for name in surprises:
        print(f"{name} should be {wanted[name]}: {marks[name]['feedback']}")
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main())
