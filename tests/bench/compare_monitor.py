#!/usr/bin/env python3
"""Measures the monitor beside nvidia-smi, and the ceilings beside their peaks, on GPU 0.

Usage: compare_monitor.py BIN, where BIN holds kpad. The GPU must be idle. The load needs CuPy.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MEBIBYTE = 1 << 20
# Kernelpad's key, nvidia-smi's, and how many of Kernelpad's units make one of nvidia-smi's.
READINGS = [
    ("utilisation_percent", "utilization.gpu", 1),
    ("memory_used_bytes", "memory.used", MEBIBYTE),
    ("memory_reserved_bytes", "memory.reserved", MEBIBYTE),
    ("memory_free_bytes", "memory.free", MEBIBYTE),
    ("temperature_c", "temperature.gpu", 1),
    ("power_w", "power.draw", 1),
    ("power_limit_w", "enforced.power.limit", 1),
    ("sm_clock_mhz", "clocks.sm", 1),
    ("memory_clock_mhz", "clocks.mem", 1),
]
LOAD = """
import cupy, time
a, end = cupy.random.rand(8192, 8192, dtype=cupy.float32), None
while end is None or time.time() < end:
    (a @ a).sum().item()
    if end is None:
        print(flush=True)
        end = time.time() + 9
"""


def output_of(*command):
    return subprocess.check_output([str(part) for part in command], text=True)


def print_readings(kpad, state):
    lines = output_of(kpad, "monitor", "--json", "--count", 2).splitlines()
    fields = ",".join(name for _, name, _ in READINGS)
    theirs = output_of(
        "nvidia-smi", "--id=0", "--format=csv,noheader,nounits", "--query-gpu=" + fields
    )
    ours = json.loads(lines[-1])["gpus"][0]
    print(f"{state}: Kernelpad, nvidia-smi")
    for (key, name, unit), value in zip(READINGS, theirs.split(","), strict=True):
        print(f"  {name}: {ours[key] / unit:.1f}, {value.strip()}")
    print("  processes:", ours["processes"], "missing:", ours["missing"])


def cpu_milliseconds(*command):
    """Of the command and its children."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output_of(*command)
    return 1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def print_ceilings(kpad):
    report = output_of(kpad, "devices", "--measure", "--device", 0, "--json")
    gpu = json.loads(report)["devices"][0]
    peaks, measured = gpu["peaks"], gpu["measured"]
    print(gpu["name"], "peaks:", peaks, "measured:", measured)
    dram = measured["dram_bytes_per_second"] / measured["device_copy_bytes_per_second"]
    peak = peaks["fp32_flops_per_second"] * measured["clock_hz"] / peaks["clock_hz"]
    print(f"DRAM over a device-to-device copy: {dram:.3f}")
    print(
        f"FP32 over the peak at its clock: {measured['fp32_flops_per_second'] / peak:.3f}"
    )


def print_conditions(kpad, state):
    with tempfile.NamedTemporaryFile("w", suffix=".cu") as source:
        source.write("//> launch k<<<1, 1>>>()\n__global__ void k() {}")
        source.flush()
        report = json.loads(output_of(kpad, "run", source.name, "--json"))
    timing = report["variants"][0]["time_us"]
    print(f"{state}: shared {timing['shared']}, throttled by {timing['throttled_by']}")


def main():
    kpad = Path(sys.argv[1]) / "kpad"
    print_readings(kpad, "Idle")
    print("CPU milliseconds for 15 samples, one a second:")
    print("  kpad monitor:", cpu_milliseconds(kpad, "monitor", "--count", 15))
    print("  nvidia-smi dmon:", cpu_milliseconds("nvidia-smi", "dmon", "-c", 15))
    print_conditions(kpad, "A timing alone")
    print_ceilings(kpad)
    with subprocess.Popen([sys.executable, "-c", LOAD], stdout=subprocess.PIPE) as load:
        load.stdout.readline()
        time.sleep(3)
        print_readings(kpad, "Under load")
        print_conditions(kpad, "A timing beside the load")


if __name__ == "__main__":
    main()
