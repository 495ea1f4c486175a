"""Runs each lesson of a folder on a GPU, and writes the times that it shows where there is none.

Usage: record_lessons.py KPAD FOLDER. Of each run it keeps only what Kernelpad reads back, and
which GPU and driver made it.
"""

import json
import subprocess
import sys
from pathlib import Path

from gpu_origin import origin_of_first_gpu

kpad, folder = sys.argv[1], Path(sys.argv[2])
origin = origin_of_first_gpu(kpad)
(folder / "times").mkdir(exist_ok=True)
for lesson in sorted(folder.glob("*.cu")):
    command = [kpad, "run", lesson, "--device", "0", "--json"]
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
    (folder / "times" / f"{lesson.stem}.json").write_text(json.dumps(kept) + "\n")
