#!/usr/bin/env python3
"""Compiles each header of core/, ui/ and app/ by itself, to find the includes that it lacks.

Usage: check_headers.py BUILD, where BUILD was configured with the preset "lint".

Nearly all of the time would go on Qt's headers and the standard library's. So a few sets of those are
precompiled, and a header gets a set only if it would read all of its files anyway. That hides nothing.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PRECOMPILED_SETS = 10

Includes = frozenset[str]


@cache
def system_includes(header: Path) -> Includes:
    """Its own, and those of the project's headers that it includes."""
    text = header.read_text()
    own = re.findall(r'^#include "(.*)"', text, re.MULTILINE)
    found = frozenset(re.findall(r"^#include (<.*>)", text, re.MULTILINE))
    return found.union(
        *(system_includes(ROOT / name) for name in own if (ROOT / name).exists())
    )


def files_read_for(compiler: list[str], include: str) -> frozenset[str]:
    command = [*compiler, "-M", "-x", "c++", "-"]
    rule = subprocess.check_output(command, input=f"#include {include}\n", text=True)
    return frozenset(word for word in rule.split() if word.startswith("/"))


def share_out(
    needs: list[Includes], files: dict[str, frozenset[str]]
) -> list[Includes]:
    """The set to precompile for each need. Each round adds the one that saves the most files."""
    candidates = sorted({*needs, *(Includes([name]) for name in files)}, key=sorted)
    read = {
        each: Includes().union(*(files[name] for name in each)) for each in candidates
    }
    users = {
        each: [at for at, need in enumerate(needs) if read[each] <= read[need]]
        for each in candidates
    }
    given = [Includes()] * len(needs)
    saved = [0] * len(needs)
    for _ in range(PRECOMPILED_SETS):
        best = max(
            candidates,
            key=lambda each: sum(
                max(0, len(read[each]) - saved[at]) for at in users[each]
            ),
        )
        for at in users[best]:
            if len(read[best]) > saved[at]:
                given[at], saved[at] = best, len(read[best])
    return given


def compiler_in(build: Path) -> list[str]:
    units = json.loads((build / "compile_commands.json").read_text())
    words = shlex.split(
        next(u["command"] for u in units if "lint_window.dir" in u["file"])
    )
    return [word for word in words[: words.index("-o")] if word != "-g"]


def main() -> int:
    compiler = compiler_in(Path(sys.argv[1]))
    headers = sorted(
        path for top in ("core", "ui", "app") for path in (ROOT / top).rglob("*.h")
    )
    needs = [system_includes(header) for header in headers]
    names = sorted(Includes().union(*needs))
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        files = pool.map(partial(files_read_for, compiler), names)
        given = share_out(needs, dict(zip(names, files)))
        paths = {each: Path(folder, f"{at}.h") for at, each in enumerate(set(given))}

        def precompile(shared: Includes) -> None:
            paths[shared].write_text(
                "".join(f"#include {name}\n" for name in sorted(shared))
            )
            subprocess.run([*compiler, "-x", "c++-header", paths[shared]], check=True)

        def compiles(header: Path, shared: Includes) -> bool:
            command = [
                *compiler,
                "-fsyntax-only",
                "-include",
                str(paths[shared]),
                "-x",
                "c++",
                "-",
            ]
            unit = f'#include "{header}"\n'
            return (
                subprocess.run(command, input=unit, text=True, check=False).returncode
                == 0
            )

        list(pool.map(precompile, paths))
        failures = list(pool.map(compiles, headers, given)).count(False)
    print(f"{len(headers) - failures} of {len(headers)} headers compile by themselves.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
