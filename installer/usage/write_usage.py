"""Writes the man pages and shell completions from kpad's own help, so that they cannot go stale."""

import argparse
import gzip
import os
import subprocess
import time
from pathlib import Path

import completions
import man_page
from help_text import read_command


def write_usage(kpad: str, folder: Path) -> None:
    program = read_command(kpad)
    seconds = int(os.environ.get("SOURCE_DATE_EPOCH", time.time()))
    fields = {
        "@VERSION@": subprocess.check_output([kpad, "--version"], text=True).split()[
            -1
        ],
        "@DATE@": time.strftime("%Y-%m-%d", time.gmtime(seconds)),
        "@OPTIONS@": man_page.options_section(program),
        "@COMMANDS@": man_page.commands_section(program),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for template in Path(__file__).parent.glob("*.1.in"):
        page = template.read_text()
        for field, text in fields.items():
            page = page.replace(field, text)
        (folder / f"{template.stem}.gz").write_bytes(
            gzip.compress(page.encode(), mtime=0)
        )
    (folder / "kpad").write_text(completions.bash(program))
    (folder / "_kpad").write_text(completions.zsh(program))
    (folder / "kpad.fish").write_text(completions.fish(program))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kpad", help="the program")
    parser.add_argument("folder", type=Path, help="where the files go")
    write_usage(**vars(parser.parse_args()))
