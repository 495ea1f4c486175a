"""Reads kpad's commands and options from what its --help prints."""

import re
import subprocess
from dataclasses import dataclass

# Where CLI11 starts descriptions. One that follows a longer entry has a line to itself.
COLUMN = 30


@dataclass
class Argument:
    """An option, or a positional argument, whose one name has no dash."""

    names: list[str]
    description: str
    # Such as "DIR" or "cold|warm". It is empty for a flag.
    value: str
    repeatable: bool
    required: bool

    @property
    def choices(self) -> list[str]:
        """The literal words among the values: "sim" of "N|UUID|sim"."""
        return [
            word
            for word in re.split(r"[|,]", self.value)
            if re.fullmatch(r"[a-z]+", word)
        ]

    @property
    def completes(self) -> str:
        """What a shell should offer: "words", "sources", "folders", "files" or "nothing"."""
        if self.choices:
            return "words"
        if self.value in ("FILE", "EXERCISE"):
            return "sources"
        if self.value == "SUBMISSION":
            return "files"
        if self.value == "DIR":
            return "folders"
        return (
            "files" if re.fullmatch(r"OUT|[A-Z]+\.[a-z-]+", self.value) else "nothing"
        )


@dataclass
class Command:
    name: str
    description: str
    options: list[Argument]
    positionals: list[Argument]
    commands: list["Command"]

    @property
    def positional(self) -> Argument | None:
        """The last, which is offered for all by a shell that does not count them."""
        return self.positionals[-1] if self.positionals else None


def sections(text: str) -> dict[str, list[tuple[str, str]]]:
    """Maps each heading to its entries, as pairs of the left column and the description."""
    found: dict[str, list[tuple[str, str]]] = {}
    for heading, body in re.findall(r"^(\w[\w ]*):\n((?:  .*\n)+)", text, re.MULTILINE):
        entries = found.setdefault(heading, [])
        for line, below in re.findall(
            rf"^  (\S.*)\n(?: {{{COLUMN}}}(.*)\n)?", body, re.MULTILINE
        ):
            left, beside = line[: COLUMN - 2], line[COLUMN - 2 :]
            fits = not below and left.endswith(" ")
            entries.append((left.strip(), beside) if fits else (line.strip(), below))
    return found


def argument(left: str, description: str) -> Argument:
    names, *rest = re.split(r" (?:Needs|Excludes):", left)[0].split()
    value = rest[0] if rest else ""
    if members := re.search(r"\{(.*)\}", value):
        value = members[1].replace(",", "|")
    elif not names.startswith("-"):
        value = names
    else:
        value = value.split(":")[0]
        value = {"INT": "N", "UINT": "N", "FLOAT": "NUMBER"}.get(value, value)
    return Argument(
        names.split(","), description, value, "..." in rest, "REQUIRED" in rest
    )


def read_command(program: str, *words: str) -> Command:
    text = subprocess.check_output([program, *words, "--help"], text=True)
    entries = sections(text)
    commands = [
        read_command(program, *words, name)
        for name, _ in entries.pop("Subcommands", [])
    ]
    positionals = [argument(*entry) for entry in entries.pop("Positionals", [])]
    options = [argument(*entry) for group in entries.values() for entry in group]
    if not options or not (words or commands):
        raise ValueError(f"This help has a form that is not understood:\n{text}")
    if words:
        options = [option for option in options if "--help" not in option.names]
    name = words[-1] if words else "kpad"
    return Command(name, text.splitlines()[0], options, positionals, commands)
