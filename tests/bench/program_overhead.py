#!/usr/bin/env python3
"""Times whole programs on a GPU: as nvcc builds them, and under `kpad exec`, in turn.

Usage: program_overhead.py KPAD FILE.cu... [-I FOLDER]

The builds are left out. `whole` adds kpad's own start, in which it finds the GPU and the build.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROUNDS = 5


def timed(command, folder):
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    return time.perf_counter() - start, done.stdout


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("kpad")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("-I", dest="include", default=".", type=Path)
    given = parser.parse_args()
    include = f"-I{given.include.resolve()}"
    with tempfile.TemporaryDirectory() as folder:

        def build(index):
            source = given.files[index].resolve()
            alone = [f"{folder}/{index}"]
            timed(["nvcc", "-arch=native", include, source, "-o", *alone], folder)
            watched = [given.kpad, "exec", "--json", include, source]
            timed(watched, folder)
            return source.name, alone, watched

        with ThreadPoolExecutor() as pool:
            programs = list(pool.map(build, range(len(given.files))))
        ratios = []
        for name, alone, watched in programs:
            rounds = []
            for _ in range(ROUNDS):
                plain, _ = timed(alone, folder)
                whole, answer = timed(watched, folder)
                rounds.append((plain, json.loads(answer)["seconds"], whole))
            plain, own, whole = (statistics.median(each) for each in zip(*rounds))
            ratios.append(own / plain)
            print(
                f"{name}: {plain:.2f} s alone, {own:.2f} s watched ({own / plain:.2f}), "
                f"{whole:.2f} s whole",
                flush=True,
            )
    print(f"median {statistics.median(ratios):.2f}, most {max(ratios):.2f}")


if __name__ == "__main__":
    main()
