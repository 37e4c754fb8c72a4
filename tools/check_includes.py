#!/usr/bin/env python3
"""Checks that includes run in one direction and, with --compile, that each file compiles by itself."""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A folder includes only itself and the layers before its own. Folders that share a layer do not include each other.
LAYERS = {
    "compiler": [
        "ir",
        "analysis",
        "simplify",
        "parallelise/reduce",
        "parallelise/privatise",
        "parallelise/inspect",
        "parallelise/speculate",
        "parallelise",
        "schedule/loops",
        "schedule/gpu schedule/cpu",
        "schedule",
        "emit",
        "frontend/source",
        "frontend/lower frontend/sharing",
        "frontend/openmp",
        "frontend/rewrite",
        "driver",
    ],
    "runtime": ["include", "support", "backends", "device", "memory", "inspect", "execute", "check", "api"],
}


def files_of(part: str) -> list[Path]:
    return sorted(file for file in (ROOT / part).rglob("*") if file.suffix in (".cpp", ".hpp", ".h"))


def layer_of(part: str, file: Path) -> tuple[int, str]:
    """The layer and the name of the innermost listed folder that holds the file."""
    listed = [(rank, name) for rank, layer in enumerate(LAYERS[part]) for name in layer.split()]
    around = [entry for entry in listed if file.is_relative_to(ROOT / part / entry[1])]
    if not around:
        sys.exit(f"{file}: its folder has no place in LAYERS of {Path(__file__).name}")
    return max(around, key=lambda entry: len(entry[1]))


def misdirected_includes(part: str) -> Iterator[str]:
    modules: dict[Path, set[Path]] = {}
    for file in files_of(part):
        rank, folder = layer_of(part, file)
        for name in re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE):
            header = ROOT / part / name if (ROOT / part / name).exists() else file.parent / name
            their_rank, their_folder = layer_of(part, header)
            if their_folder != folder and their_rank >= rank:
                yield f"{file.relative_to(ROOT)}: {folder} may not include {name}"
            elif header.with_suffix("") != file.with_suffix(""):
                modules.setdefault(file.with_suffix(""), set()).add(header.with_suffix(""))
    try:
        TopologicalSorter(modules).prepare()
    except CycleError as cycle:
        yield "these include each other: " + ", ".join(str(each.relative_to(ROOT)) for each in cycle.args[1][1:])


def compile_alone(files: list[Path], build: Path) -> Iterator[str]:
    """Unity builds hide missing includes. Each file gets the search paths and the macros of all the targets."""
    words = [
        word
        for entry in json.loads((build / "compile_commands.json").read_text())
        if "/test/" not in entry["directory"] + entry["file"]
        for word in shlex.split(entry["command"].replace("-isystem ", "-isystem"))
    ]
    # No target includes pcc/mpi.hpp, which needs the headers of the user's MPI.
    if shutil.which("mpicxx"):
        words += shlex.split(subprocess.check_output(["mpicxx", "-show"], text=True))
    else:
        files = [file for file in files if file != ROOT / "runtime/include/pcc/mpi.hpp"]
    flags = list(dict.fromkeys(word for word in words if word.startswith(("-I", "-isystem", "-D"))))

    def errors_in(file: Path) -> str:
        command = ["g++", "-std=c++20", "-fopenmp", "-fsyntax-only", "-w", *flags, "-xc++", str(file)]
        return subprocess.run(command, capture_output=True, text=True).stderr

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from filter(None, pool.map(errors_in, files))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], help="what to compile; everything by default")
    parser.add_argument("--compile", type=Path, metavar="BUILD", help="a configured build folder")
    options = parser.parse_args()
    faults = [fault for part in LAYERS for fault in misdirected_includes(part)]
    if options.compile:
        wanted = [path.resolve() for path in options.paths]
        files = [file for part in LAYERS for file in files_of(part) if any(map(file.is_relative_to, wanted))]
        faults += compile_alone(files, options.compile)
    print(*faults, sep="\n", end="\n" if faults else "")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
