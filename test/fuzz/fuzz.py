#!/usr/bin/env python3
"""Compares random kernels on each device with their serial build, and shrinks what differs. See docs/testing.md."""

import argparse
import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from cases import Case, make_case

FOLDER = Path(__file__).resolve().parent
BUILD = FOLDER.parents[1] / "build"
# The one reason for which a device may turn a case down: a bare pointer whose addresses the host cannot work out.
NO_SOUND_RANGE = "nothing shows which elements"


@dataclass(frozen=True)
class Failure:
    number: int  # of the case in its program
    settings: str  # of the run, or "build"
    detail: str


def execute(command: Sequence[str | Path], settings: str = "") -> subprocess.CompletedProcess[str]:
    environment = os.environ | dict(word.split("=") for word in settings.split())
    return subprocess.run(["timeout", "300", *command], env=environment, capture_output=True, text=True)


def by_case(output: str) -> list[str]:
    return re.split(r"^case \d+\n", output, flags=re.MULTILINE)[1:]


class Program:
    """Some cases in one file, since most of a build's time goes on headers."""

    def __init__(self, name: str, options: argparse.Namespace) -> None:
        self.options = options
        self.executable: Path = options.out / name
        self.source: Path = self.executable.with_suffix(".cpp")
        self.expected: Path = self.executable.with_suffix(".txt")

    def build(self, cases: list[Case], bodies: list[str]) -> list[Failure]:
        text = '#include "support.hpp"\n'
        for k, (case, body) in enumerate(zip(cases, bodies)):
            text += f"\n// seed {case.seed}\nvoid case{k}(int n, int m, int p) {{\n{body}}}\n"
        calls = (f"run_case({k}, case{k}, {str(c.sizes)[1:-1]}, {c.has_race:d});\n" for k, c in enumerate(cases))
        self.source.write_text(f"{text}\nint main() {{\n{''.join(calls)}}}\n")
        common = ["-std=c++20", "-w", f"-I{FOLDER}", str(self.source), "-o", str(self.executable)]
        subprocess.run(["g++", "-DFUZZ_REFERENCE", *common], check=True)
        reference = execute([self.executable])
        reference.check_returncode()
        self.expected.write_text(reference.stdout)

        built = execute([self.options.compiler, "--no-spirv", "-s", *common])
        if built.returncode == 0:
            return []
        self.executable.unlink(missing_ok=True)
        lines = text.splitlines()
        errors = re.findall(rf"{self.source.name}:(\d+):\d+: error: (.*)", built.stderr)
        at_fault = {sum(s.startswith("// seed") for s in lines[: int(line)]) - 1: what for line, what in errors}
        return [Failure(k, "build", what) for k, what in (at_fault or {-1: built.stderr[-600:]}).items()]

    def run(self, all_settings: list[str]) -> list[Failure]:
        failures: dict[int, Failure] = {}
        expected = by_case(self.expected.read_text())
        for settings in all_settings:
            result = execute([self.executable], settings)
            got = by_case(result.stdout)
            if result.returncode != 0:
                detail = f"exited with {result.returncode}: {result.stderr[-600:]}"
                failures.setdefault(len(got) - 1, Failure(len(got) - 1, settings, detail))
            for k, (text, wanted) in enumerate(zip(got, expected)):
                if text != wanted and NO_SOUND_RANGE not in text:
                    extra = " ".join(word for word in text.split() if word not in wanted.split())
                    failures.setdefault(k, Failure(k, settings, f"differs from the serial build in: {extra[:600]}"))
        return list(failures.values())

    def test(self, cases: list[Case], bodies: list[str], all_settings: list[str]) -> list[Failure]:
        return self.build(cases, bodies) or self.run(all_settings)


def shrink(case: Case, failure: Failure, options: argparse.Namespace) -> Path:
    """Makes the largest part simpler that leaves the case failing, again and again. Returns the smallest program."""
    program = Program(f"failure{case.seed}", options)
    settings = [] if failure.settings == "build" else [failure.settings]
    deadline = time.monotonic() + options.shrink_seconds
    needed = set()
    while time.monotonic() < deadline:
        parts = [node for node in case.body.reducible() if node not in needed]
        if not parts:
            break
        part = max(parts, key=lambda node: len(str(node)))
        found = program.test([case], [case.body.text_without(part)], settings)
        if any(each.settings == failure.settings for each in found):
            part.parts = [part.simplest or ""]
        else:
            needed.add(part)
    program.build([case], [str(case.body)])
    return program.source


def fuzz(seeds: range, options: argparse.Namespace) -> int:
    """Returns the number of failures."""
    program = Program(f"seeds{seeds.start}", options)
    cases = [make_case(seed) for seed in seeds]
    settings = [
        f"PCC_DEVICE={d} PCC_CANDIDATE={k}" for d in options.device.split(",") for k in range(options.schedules)
    ]
    settings = [] if options.build_only else [*settings, "PCC_DEVICE=cpu PCC_CHECK=1"]
    if options.run_only:
        failures = program.run(settings)
    else:
        failures = program.test(cases, [str(case.body) for case in cases], settings)
    if failures and failures[0].settings == "build" and len(seeds) > 1:
        middle = len(seeds) // 2
        return fuzz(seeds[:middle], options) + fuzz(seeds[middle:], options)
    for failure in failures:
        case = cases[failure.number]
        source = program.source if options.run_only else shrink(case, failure, options)
        print(f"seed {case.seed}, {failure.settings}: {failure.detail}\n  see {source}", flush=True)
    return len(failures)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first case; the others follow it")
    parser.add_argument("--count", type=int, default=100, help="how many cases")
    parser.add_argument("--batch", type=int, default=20, help="cases in one program")
    parser.add_argument("--device", default="cpu,opencl", help="values of PCC_DEVICE")
    parser.add_argument("--schedules", type=int, default=3, help="how many of each kernel's candidates run")
    parser.add_argument("--shrink-seconds", type=float, default=120, help="for each failure")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--compiler", default=BUILD / "bin/pcc-c++")
    parser.add_argument("--out", type=Path, default=BUILD / "test/fuzz", help="the folder for the programs")
    stage = parser.add_mutually_exclusive_group()
    stage.add_argument("--build-only", action="store_true", help="fill the --out folder and run nothing")
    stage.add_argument("--run-only", action="store_true", help="run what the --out folder holds; needs no compiler")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    options.out = options.out.resolve()
    options.out.mkdir(parents=True, exist_ok=True)
    os.environ["PCC_CACHE_DIR"] = str(options.out / "cache")
    seeds = range(options.seed, options.seed + options.count)
    batches = [seeds[k : k + options.batch] for k in range(0, len(seeds), options.batch)]
    with ThreadPoolExecutor(options.jobs) as pool:
        failures = sum(pool.map(lambda batch: fuzz(batch, options), batches))
    print(f"{len(seeds)} cases from seed {options.seed}: {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
