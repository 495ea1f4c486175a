#!/usr/bin/env python3
"""Prints each tensor ceiling of GPU 0 beside the best rate that cuBLAS reaches there.

Usage: compare_ceilings.py BIN, where BIN holds kpad. The GPU must be idle. It needs PyTorch.
It exits with 1 if a ceiling is under 90 % of cuBLAS's rate.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import torch

SIZES = [4096, 8192]
LEAST_SHARE = 0.9


def scaled_product(a, b):
    one = a.new_ones((), dtype=torch.float32)
    return lambda: torch._scaled_mm(
        a, b, one, one, out_dtype=torch.bfloat16, use_fast_accum=True
    )


def integer_product(a, b):
    return lambda: torch._int_mm(a, b)


def plain_product(a, b):
    return lambda: a @ b


KINDS = [
    ("tensor_tf32_flops_per_second", torch.float32, plain_product),
    ("tensor_fp16_flops_per_second", torch.float16, plain_product),
    ("tensor_bf16_flops_per_second", torch.bfloat16, plain_product),
    ("tensor_fp8_flops_per_second", torch.float8_e4m3fn, scaled_product),
    ("tensor_int8_ops_per_second", torch.int8, integer_product),
    ("tensor_fp64_flops_per_second", torch.float64, plain_product),
]


def best_rate(dtype, product, size, scale):
    """Of a few short bursts. With a scale of 0 the operands draw the least power."""
    a, b = ((torch.randn(size, size, device="cuda") * scale).to(dtype) for _ in "ab")
    multiply = product(a, b.t())
    multiply()
    start, end = (torch.cuda.Event(enable_timing=True) for _ in "se")
    milliseconds = []
    for _ in range(3):
        # The first product hides the time that the host takes to queue the others.
        multiply()
        start.record()
        multiply()
        multiply()
        end.record()
        end.synchronize()
        milliseconds.append(start.elapsed_time(end) / 2)
    return 2 * size**3 / min(milliseconds) * 1e3


def main():
    kpad = Path(sys.argv[1]) / "kpad"
    command = [str(kpad), "devices", "--measure", "--device", "0", "--json"]
    start = time.monotonic()
    gpu = json.loads(subprocess.check_output(command))["devices"][0]
    print(f"{gpu['name']}, measured in {time.monotonic() - start:.1f} s")
    for key, value in gpu["measured"].items():
        if isinstance(value, (int, float)) and not key.startswith("tensor"):
            print(f"  {key}: {value:.4g}")

    torch.backends.cuda.matmul.allow_tf32 = True
    print("Tera-operations a second: ceiling, cuBLAS on random data and on zeros")
    short = False
    for key, dtype, product in KINDS:
        ceiling = gpu["measured"][key]
        if ceiling is None:
            print(f"  {key}: {gpu['why_unmeasured'][key]}")
            continue
        random, zeros = (
            max(best_rate(dtype, product, size, scale) for size in SIZES)
            for scale in (8, 0)
        )
        share = ceiling / max(random, zeros)
        short = short or share < LEAST_SHARE
        rates = ", ".join(f"{rate / 1e12:.1f}" for rate in (ceiling, random, zeros))
        print(f"  {key}: {rates}; {100 * share:.0f} % of the better")
    return int(short)


if __name__ == "__main__":
    sys.exit(main())
