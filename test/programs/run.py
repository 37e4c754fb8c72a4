#!/usr/bin/env python3
"""Builds test programs with pcc-c++ and runs them on each device. docs/testing.md lists their directives."""

import argparse
import ctypes
import functools
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from program import FOLDER, Mismatch, Program

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from runner import add_build_options


@functools.cache
def has_nvidia_gpu() -> bool:
    """Asks the driver and not pcc, so that a fault in pcc cannot turn failures into skips."""
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def report(outcome: str, name: str, reason: str = "") -> str:
    print(f"{outcome:8}{name}{reason and ': '}{reason}\n", end="", flush=True)
    return outcome


def attempt(name: str, step: Callable[[], None]) -> str:
    try:
        step()
    except (Mismatch, OSError, subprocess.TimeoutExpired) as problem:
        return report("failed", name, str(problem))
    return report("passed", name)


def run_on(device: str, program: Program) -> str:
    name, backend = f"{program.name}:{device}", device.partition(":")[0]
    if not program.runs_on(backend):
        return report("skipped", name, "it is for other devices")
    if backend == "cuda" and not has_nvidia_gpu():
        return report("skipped", name, "there is no NVIDIA GPU")
    return attempt(name, lambda: program.run(device))


def test(program: Program, options: argparse.Namespace) -> list[str]:
    outcomes = [] if options.run_only else [attempt(f"{program.name}:build", lambda: program.build(options.compiler))]
    if options.build_only or program.refusals or "failed" in outcomes:
        return outcomes
    return outcomes + [run_on(device, program) for device in options.device.split(",")]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[FOLDER], help="programs, or folders of them")
    parser.add_argument("--device", default="cpu,opencl,cuda", help="values of PCC_DEVICE, separated by commas")
    parser.add_argument("--jobs", "-j", type=int, default=os.cpu_count())
    add_build_options(parser, "programs")
    return parser.parse_args()


def find_sources(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    sources = [*path.rglob("*.c"), *path.rglob("*.cpp")]
    return sorted(source for source in sources if "Inputs" not in source.relative_to(path).parts)


def main() -> int:
    options = parse_options()
    programs = [Program(source, options.out) for path in options.paths for source in find_sources(path.resolve())]
    with ThreadPoolExecutor(options.jobs) as pool:
        totals = sum(map(Counter, pool.map(lambda program: test(program, options), programs)), Counter[str]())
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
    return 1 if totals["failed"] or not totals else 0


if __name__ == "__main__":
    sys.exit(main())
