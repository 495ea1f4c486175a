#!/usr/bin/env python3
"""Sets kpad monitor's processes and CPU time beside nvitop's, with GPU 0 under load.

Usage: compare_processes.py BIN, where BIN holds kpad. It needs CuPy and nvitop.
"""

import json
import os
import pty
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
from nvitop import Device

SECONDS = 30
LOAD = """
import cupy, sys, time
held, a = cupy.zeros(int(sys.argv[1]) << 20, cupy.uint8), cupy.ones((8192, 8192), cupy.float32)
(a @ a).sum().item()
print(flush=True)
end = time.time() + 140
while time.time() < end:
    (a @ a).sum().item() if sys.argv[2] == "busy" else time.sleep(1)
"""


def print_tables(kpad):
    theirs = Device(0).processes()
    for process in theirs.values():
        process.as_snapshot()
    lines = subprocess.check_output(
        [kpad, "monitor", "--json", "--count", "3"]
    ).splitlines()
    gpu = json.loads(lines[-1])["gpus"][0]
    theirs = {pid: each.as_snapshot() for pid, each in Device(0).processes().items()}
    print("Ids:", sorted(each["pid"] for each in gpu["processes"]), sorted(theirs))
    for ours in gpu["processes"]:
        other = theirs[ours["pid"]]
        print(f"Process {ours['pid']}: Kernelpad, nvitop")
        for key, value in [
            ("user", other.username),
            ("memory_bytes", other.gpu_memory),
            ("sm_percent", other.gpu_sm_utilization),
            ("cpu_percent", other.cpu_percent),
            ("host_memory_bytes", other.host_memory),
            ("age_seconds", other.running_time_in_seconds),
            ("command", other.command),
        ]:
            print(f"  {key}: {str(ours[key])[-30:]}, {str(value)[-30:]}")
    print("NVLink:", gpu["nvlink_tx_bytes_per_second"], gpu["missing"])


def drain(terminal):
    try:
        while os.read(terminal, 1 << 16):
            pass
    except OSError:
        pass


def cpu_milliseconds(process):
    """Of all threads of it and of its children, since they started."""
    family = [process, *process.children(recursive=True)]
    return 1000 * sum(sum(each.cpu_times()[:2]) for each in family)


def print_cost(name, command):
    """In a terminal, as people run it."""
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "LINES": "50", "COLUMNS": "140"}
    with psutil.Popen(command, stdin=theirs, stdout=theirs, env=environment) as process:
        threading.Thread(target=drain, args=[ours], daemon=True).start()
        time.sleep(5)
        start = cpu_milliseconds(process)
        time.sleep(SECONDS)
        whole = cpu_milliseconds(process)
        process.terminate()
    print(
        f"{name}: {start:.0f} ms in the first 5 s, {whole - start:.0f} ms in the next {SECONDS} s"
    )


def main():
    kpad = str(Path(sys.argv[1]) / "kpad")
    loads = [
        subprocess.Popen(
            [sys.executable, "-c", LOAD, size, kind], stdout=subprocess.PIPE
        )
        for size, kind in [("4096", "busy"), ("1024", "idle")]
    ]
    try:
        for load in loads:
            load.stdout.readline()
        time.sleep(2)
        print_tables(kpad)
        print_cost("kpad monitor", [kpad, "monitor"])
        print_cost(
            "nvitop", [sys.executable, "-m", "nvitop", "--monitor", "--interval", "1"]
        )
        print_cost("nvitop, by default", [sys.executable, "-m", "nvitop", "--monitor"])
    finally:
        for load in loads:
            load.kill()


if __name__ == "__main__":
    main()
