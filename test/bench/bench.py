#!/usr/bin/env python3
"""Builds the benchmarks, times each loop beside its peer, and prints the ratios. See docs/performance.md."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import chart

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from runner import add_build_options

FOLDER = Path(__file__).resolve().parent


@dataclass
class Row:
    name: str
    device: str
    hardware: str
    peer: str
    unit: str
    rate: float
    peer_rate: float
    ratio: float
    seconds: float

    @staticmethod
    def parse(line: str, device: str) -> "Row":
        name, hardware, peer, unit, *numbers = line.split("\t")
        work, ours, theirs = map(float, numbers)
        return Row(name, device, hardware, peer, unit, work / ours / 1e9, work / theirs / 1e9, theirs / ours, ours)


def call(command: Sequence[str | Path]) -> None:
    if subprocess.run(command).returncode != 0:
        sys.exit(f"bench.py: {command[0]} failed on {command[-1]}")


def directive(source: Path, name: str) -> list[str]:
    return " ".join(re.findall(rf"^// {name}: (.*)", source.read_text(), re.MULTILINE)).split()


def build(groups: list[Path], options: argparse.Namespace) -> None:
    """Links each group's loops once with its CPU peers, and once with its GPU peers where there is nvcc."""
    compilers = {
        "loops": [options.compiler, "-O2"],
        "cpu": ["g++", "-O3", f"-march={options.march}", "-fopenmp"],
        "gpu": ["nvcc", "-O3", f"-arch={options.arch}"],
    }
    sides = {"cpu": ".cpp"} | ({"gpu": ".cu"} if shutil.which("nvcc") and options.device != "cpu" else {})
    objects = options.out / "objects"
    objects.mkdir(parents=True, exist_ok=True)

    def object_of(source: Path) -> Path:
        return Path(objects, f"{source.parent.name}-{source.name}.o")

    def compile_source(source: Path) -> None:
        side = ("gpu" if source.suffix == ".cu" else "cpu") if source.name.startswith("peer") else "loops"
        # Peers are slow to compile, and depend on nothing outside this folder. The loops depend on all of pcc.
        newest = max(file.stat().st_mtime for file in [source, FOLDER / "peer.hpp", *source.parent.glob("peer*")])
        if side != "gpu" or not object_of(source).exists() or object_of(source).stat().st_mtime < newest:
            call([*compilers[side], *directive(source, "FLAGS"), "-std=c++20", "-c", "-o", object_of(source), source])

    programs = {
        (group, side): [FOLDER / "harness.cpp", group / "loops.cpp", FOLDER / f"peer_{side}{suffix}", *peers]
        for group in groups
        for side, suffix in sides.items()
        if (peers := list(group.glob(f"peers{suffix}"))) or not any(group.glob("peers*"))
    }
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(compile_source, {source for sources in programs.values() for source in sources}))
    for (group, side), sources in programs.items():
        libraries = directive(sources[-1], "LINK")
        libraries += cuda_runtime() if side == "gpu" else ["-fopenmp"]
        call([options.compiler, *map(object_of, sources), *libraries, "-s", "-o", options.out / f"{group.name}-{side}"])


def cuda_runtime() -> list[str]:
    folder = Path(shutil.which("nvcc") or "").resolve().parents[1] / "lib64"
    return [f"-L{folder}", f"-Wl,-rpath,{folder}", "-lcudart_static"]


def measure(group: Path, device: str, options: argparse.Namespace) -> tuple[list[Row], bool]:
    program = options.out / f"{group.name}-{'cpu' if device == 'cpu' else 'gpu'}"
    if not program.exists():
        print(f"{group.name} on {device}: skipped, because {program} was not built", file=sys.stderr)
        return [], True
    command = [program, *options.row, *(["--quick"] if options.quick else [])]
    settings = dict(word.partition("=")[::2] for word in directive(group / "loops.cpp", "ENV")) | {"PCC_DEVICE": device}
    result = subprocess.run(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        print(f"{group.name} on {device}: exited with {result.returncode}", file=sys.stderr)
    return [Row.parse(line, device) for line in result.stdout.splitlines()], result.returncode == 0


def print_table(rows: list[Row]) -> None:
    cells = [["Loop", "Device", "pcc", "Peer", "Its speed", "Ratio"]] + [
        [row.name, row.device, f"{row.rate:,.1f} {row.unit}", row.peer, f"{row.peer_rate:,.1f}", f"{row.ratio:.2f}"]
        for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    for line in cells:
        print("| " + " | ".join(map(str.ljust, line, widths)) + " |")
    for device, hardware in sorted({(row.device, row.hardware) for row in rows}):
        print(f"{device}: {hardware}")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help="folders of test/bench, by name; all by default")
    parser.add_argument("--row", action="append", default=[], help="only the rows whose names hold this text")
    parser.add_argument("--device", default="cpu", help="values of PCC_DEVICE; all but cpu race the NVIDIA peers")
    parser.add_argument("--json", type=Path, help="also write the rows to this file")
    parser.add_argument("--chart", type=Path, help="also draw the ratios in this SVG file")
    parser.add_argument("--quick", action="store_true", help="small sizes: checks the results, and times nothing well")
    parser.add_argument("--march", default="native", help="the CPU that the peers are built for")
    parser.add_argument("--arch", default="sm_90", help="the GPU that the peers are built for")
    add_build_options(parser, "bench")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    groups = [FOLDER / name for name in options.groups] or sorted(path.parent for path in FOLDER.glob("*/loops.cpp"))
    if not options.run_only:
        build(groups, options)
    if options.build_only:
        return 0
    results = [measure(group, device, options) for device in options.device.split(",") for group in groups]
    rows = [row for group_rows, _ in results for row in group_rows]
    print_table(rows)
    if options.json:
        options.json.write_text(json.dumps(list(map(asdict, rows)), indent=2) + "\n")
    if options.chart and rows:
        options.chart.write_text(chart.draw({(row.name, row.device): row.ratio for row in rows}))
    return 0 if rows and all(passed for _, passed in results) else 1


if __name__ == "__main__":
    sys.exit(main())
