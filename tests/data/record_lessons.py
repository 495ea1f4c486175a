"""Runs lessons on a GPU, and writes the times that each shows where there is none.

Usage: record_lessons.py KPAD LESSON.cu... Of each run it keeps only what Kernelpad reads back, and
which GPU and driver made it.
"""

import json
import subprocess
import sys
from pathlib import Path

from gpu_origin import origin_of_first_gpu

kpad = sys.argv[1]
origin = origin_of_first_gpu(kpad)
for lesson in map(Path, sys.argv[2:]):
    command = [kpad, "run", lesson, "--device", "0", "--host", "--json"]
    run = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    kept = {
        "format": run["format"],
        "device": origin,
        "source": {"code_sha256": run["source"]["code_sha256"]},
        "variants": [
            {
                "name": variant["name"],
                "verdict": variant["verdict"],
                "time_us": {
                    key: round(variant["time_us"][key], 2)
                    for key in ("median", "p05", "p95")
                },
            }
            for variant in run["variants"]
        ],
    }
    times = lesson.parent / "times"
    times.mkdir(exist_ok=True)
    (times / f"{lesson.stem}.json").write_text(json.dumps(kept) + "\n")
