#!/usr/bin/env python3
"""Holds the includes of core/, ui/ and app/ to the layers that their CMakeLists.txt files declare.

Usage: check_layers.py [ROOT]. It prints each breach, and exits with 1 if there is any.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath

TOPS = ("core", "ui", "app")
MOST_USERS_OF_A_UI_HEADER = 12
# Who may not use what, even by way of other folders, and why.
BANS = (
    (r"ui/.*|app/kernelpad", r"core/engine/.*", "the window loads no NVIDIA library"),
    (r"core/engine/.*", r"core/jobs", "workers start no jobs"),
    (r"core/.*", r"(ui|app)/.*", "core lies below both programs"),
    (r"ui/kit", r"core/(?!base$).*|ui/.*", "the kit knows nothing of CUDA"),
    (r"ui/panes/.*", r"ui/(panes|pages)/.*", "each pane stands alone"),
)

Graph = dict[str, set[str]]


def folder_of(path: str) -> str:
    return str(PurePosixPath(path).parent)


def read_includes(root: Path) -> Graph:
    """Each source file, with the headers that it includes in quotes."""
    return {
        path.relative_to(root).as_posix(): set(
            re.findall(
                r'^\s*#\s*include\s*"(.*?)"', path.read_text("utf-8"), re.MULTILINE
            )
        )
        for top in TOPS
        for path in sorted((root / top).rglob("*"))
        if path.suffix in (".h", ".cpp")
    }


def read_uses(folder: Path) -> set[str] | None:
    """The folders after USES in the folder's kernelpad_folder(), or None if it has no such call."""
    lists = folder / "CMakeLists.txt"
    text = re.sub("#.*", "", lists.read_text("utf-8")) if lists.exists() else ""
    call = re.search(r"kernelpad_folder\(([^)]*)\)", text)
    if not call:
        return None
    uses = re.search(r"\bUSES((?:\s+[a-z][\w/]*)*)", call[1])
    return set(uses[1].split()) if uses else set()


def undeclared(includes: Graph, uses: Graph) -> Iterator[str]:
    needed: Graph = defaultdict(set)
    for file, headers in includes.items():
        own = folder_of(file)
        for header in sorted(headers):
            if header.startswith("resources/"):
                continue
            needed[own].add(folder_of(header))
            if header not in includes:
                yield f"{file} includes {header}, which is not a path from the root."
            elif folder_of(header) not in uses[own] | {own}:
                yield f"{file} includes {header}, but {own} does not use {folder_of(header)}."
    for folder, used in uses.items():
        for idle in sorted(used - needed[folder]):
            yield f"{folder} uses {idle}, but includes nothing of it."


def banned(uses: Graph) -> Iterator[str]:
    reached: Graph = {}
    try:
        order = list(TopologicalSorter(uses).static_order())
    except CycleError as error:
        yield f"These lie on a circle: {', '.join(error.args[1][1:])}."
        return
    for folder in order:
        direct = uses.get(folder, set())
        reached[folder] = direct.union(*(reached[each] for each in direct))
        for user, used, reason in BANS:
            for each in sorted(reached[folder]):
                if re.fullmatch(user, folder) and re.fullmatch(used, each):
                    yield f"{folder} reaches {each}, but {reason}."


def overused(includes: Graph) -> Iterator[str]:
    for header in includes:
        if not header.startswith("ui/") or folder_of(header) == "ui/kit":
            continue
        users = sum(
            header in headers and folder_of(file) != folder_of(header)
            for file, headers in includes.items()
        )
        if users > MOST_USERS_OF_A_UI_HEADER:
            yield f"{header} has {users} users in other folders, over {MOST_USERS_OF_A_UI_HEADER}."


def breaches(root: Path) -> Iterator[str]:
    includes = read_includes(root)
    uses: Graph = {}
    for folder in sorted(set(map(folder_of, includes))):
        declared = read_uses(root / folder)
        if declared is None:
            yield f"{folder} has sources, but no kernelpad_folder() in a CMakeLists.txt."
        uses[folder] = declared or set()
    yield from undeclared(includes, uses)
    yield from banned(uses)
    yield from overused(includes)


def main() -> int:
    found = list(
        breaches(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent)
    )
    for breach in found:
        print(breach)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
