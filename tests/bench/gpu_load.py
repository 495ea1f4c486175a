#!/usr/bin/env python3
"""Gives GPU 0 one kind of work after another, for the Monitor's pictures and sample recording.

Usage: gpu_load.py SECONDS. It needs CuPy, and a third of the GPU's memory.
"""

import sys
import time

import cupy
import cupyx

SECONDS = float(sys.argv[1])


def during(share, work):
    end = time.time() + share * SECONDS
    while time.time() < end:
        work()
        cupy.cuda.Device().synchronize()
    time.sleep(0.04 * SECONDS)


def main():
    host = cupyx.empty_pinned(1 << 27, cupy.float32)
    staged = cupy.empty(1 << 27, cupy.float32)
    during(0.12, lambda: staged.set(host))
    large = cupy.ones(cupy.cuda.Device().mem_info[1] // 16, cupy.float32)
    during(0.16, lambda: cupy.multiply(large, 1.0001, out=large))
    singles = cupy.random.rand(8192, 8192, dtype=cupy.float32)
    during(0.16, lambda: singles @ singles)
    halves = cupy.random.randn(16384, 16384, dtype=cupy.float32).astype(cupy.float16)
    during(0.24, lambda: halves @ halves)
    during(0.12, lambda: staged.get(out=host))


if __name__ == "__main__":
    main()
