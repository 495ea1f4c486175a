#!/usr/bin/env python3
"""Gathers the first inputs of each fuzz target: seeds.py KPAD FOLDER"""

import hashlib
import json
import re
import struct
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PTX_HEAD = b".version 8.0\n.target sm_80\n.address_size 64\n"
SECOND_PASS = b'.pragma "kernelpad second_pass";\n'
PTX_TAIL = b'\t.file\t1 "a.cu"\n'


def contents(*patterns):
    return [
        path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))
    ]


def literals(*patterns):
    """The texts in some tests: raw strings, and plain ones with their neighbours joined."""
    found = []
    for test in contents(*patterns):
        found += [
            text for _, text in re.findall(rb'R"(\w*)\((.*?)\)\1"', test, re.DOTALL)
        ]
        for row in re.findall(rb'(?:"(?:[^"\\\n]|\\.)*"\s*)+', test):
            text = b"".join(re.findall(rb'"((?:[^"\\\n]|\\.)*)"', row))
            found.append(
                text.replace(b"\\n", b"\n").replace(b"\\t", b"\t").replace(b'\\"', b'"')
            )
    return [text for text in found if len(text) > 20]


def compiled(kpad, language, patterns=("tests/data/kernels/*.cu", "kernels/*.cu")):
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    for path in sorted(paths):
        command = [kpad, "compile", path, "--arch", "sm_80", "--emit", language]
        code = subprocess.run(command, capture_output=True, check=False).stdout
        yield code.replace(bytes(path), b"a.cu")


def small_modules(ptx):
    """libFuzzer cuts long inputs short, so each function and each opcode gets its own module."""
    pieces = re.split(rb"(?m)^(?=\.(?:visible|func|extern|global|const|weak))", ptx)[1:]
    yield from (PTX_HEAD + piece + PTX_TAIL for piece in pieces if len(piece) < 1400)
    registers = b".reg .pred %p<9>; .reg .b16 %rs<9>; .reg .b32 %r<9>, %f<9>;"
    registers += b" .reg .b64 %rd<9>, %fd<9>;"
    lines = {line.split()[0]: line for line in re.findall(rb"(?m)^\t[a-z].*;$", ptx)}
    for line in lines.values():
        yield PTX_HEAD + b".entry k()\n{\n" + registers + b"\n" + line + b"\n}\n"


def arrays():
    """After the bytes that choose a 2 by 3 buffer of each kind of element."""
    kinds = ["<f4", ">f8", "<f2", "<c8", ">i4", "|b1", "<u2", "<f4", "|V6"]
    components = {2: ", 2", 4: ", 3", 6: ", 4"}
    for index, kind in enumerate(kinds):
        shape = f"(2, 3{components.get(index, '')})"
        header = f"{{'descr': '{kind}', 'fortran_order': {index % 2 == 1}, 'shape': {shape}, }}\n"
        for version, length in [(1, "<H"), (2, "<I")]:
            start = (
                b"\x93NUMPY" + bytes([version, 0]) + struct.pack(length, len(header))
            )
            yield bytes([index, 0, 1, 2]) + start + header.encode() + bytes(range(80))


def clangd_messages():
    place = {"start": {"line": 1, "character": 2}}
    for result in [
        {"isIncomplete": False, "items": [{"filterText": "x"}]},
        {
            "activeParameter": 0,
            "signatures": [{"label": "f(int a)", "parameters": [{"label": [2, 7]}]}],
        },
        {"contents": {"value": "variable a\n\nType: int\n\nint a"}},
        [{"uri": "file:///a.cu", "range": place}],
        {"changes": {"file:///a.cu": [{"range": place}]}},
    ]:
        body = json.dumps({"id": 1, "result": result}).encode()
        yield body
        yield b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def images():
    """The start of a JPEG and of a PNG that are turned, in both byte orders."""
    for mark, order in [(b"II", "<"), (b"MM", ">")]:
        tags = mark + struct.pack(order + "HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, 6, 0, 0)
        yield (
            b"\xff\xd8\xff\xe1" + struct.pack(">H", len(tags) + 8) + b"Exif\0\0" + tags
        )
        yield (
            b"\x89PNG\r\n\x1a\n"
            + struct.pack(">I", len(tags))
            + b"eXIf"
            + tags
            + bytes(4)
        )


def archives():
    for archive in contents("tests/data/archives/*"):
        yield bytes([0, 0, 1, 2]) + archive


def seeds(kpad):
    kernels = contents("kernels/**/*.cu", "tests/data/kernels/*")
    snippets = literals("tests/core/source/*.cpp", "tests/core/compile/*.cpp")
    modules = [module for ptx in compiled(kpad, "ptx") for module in small_modules(ptx)]
    sass = [text[text.find(b"\t.section\t.text") :] for text in compiled(kpad, "sass")]
    recording = contents("resources/recordings/*.csv")[0].splitlines(keepends=True)
    return {
        "clangd": clangd_messages(),
        "editor": kernels + snippets + literals("tests/core/language/*.cpp"),
        "exif": images(),
        "processes": literals("tests/core/monitor/processes_test.cpp"),
        "symbols": re.findall(
            rb"_Z\w+", b" ".join(modules + literals("tests/core/assembly/*.cpp"))
        ),
        "directives": kernels
        + [text for text in snippets if b"//" in text or b"/*" in text],
        "listings": modules[::4] + sass + literals("tests/core/assembly/*.cpp"),
        "logs": contents("tests/data/*.log", "tests/fuzz/*.log")
        + literals("tests/core/*/*log_test.cpp"),
        "messages": [
            bytes([kind, *[fill] * 200]) for kind in range(6) for fill in (0, 1, 2)
        ]
        + [b"\6\0\0\0\4\x83\1\x0f\xf6\n"],
        "npy": [*arrays(), *archives()],
        "ptx": modules
        + list(compiled(kpad, "ptx", ["tests/fuzz/scopes.cu"]))
        + [module + SECOND_PASS for module in modules[::4]]
        + [PTX_HEAD + text for text in literals("tests/core/sim/ptx_test.cpp")],
        "recording": [
            b"".join(recording[:5]),
            *literals("tests/core/monitor/recording_test.cpp"),
        ],
        "source_pass": kernels + snippets + [b'#include "1.h"\n\f' + kernels[0]],
        "stored_run": contents("kernels/lessons/*/times/*.json"),
    }


def main(kpad, folder):
    for target, inputs in seeds(kpad).items():
        place = Path(folder, target)
        place.mkdir(parents=True, exist_ok=True)
        for data in inputs:
            (place / hashlib.sha1(data).hexdigest()).write_bytes(data)


if __name__ == "__main__":
    main(*sys.argv[1:])
