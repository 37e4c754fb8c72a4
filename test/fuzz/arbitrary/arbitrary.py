#!/usr/bin/env python3
"""Runs arbitrary marked loops or OpenMP programs, which must give their twin's answer. See docs/testing.md."""

import argparse
import json
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import generate_c
import generate_openmp
import generate_remote
from generate import MARK, make_body, without_mark

sys.path.append(str(Path(__file__).resolve().parents[1]))
sys.path.append(str(Path(__file__).resolve().parents[2] / "support"))
from batch import execute
from runner import add_build_options
from settings import SIMULATORS

FOLDER = Path(__file__).resolve().parent
FAILURES = ("wrong", "crashed", "broke the build")


def settings_of(device: str) -> list[list[str]]:
    if device == "cpu":
        return [["PCC_DEVICE=cpu", "PCC_REVERSE_TASKS=1"], ["PCC_DEVICE=cpu", "OMP_NUM_THREADS=4"]]
    return [["PCC_DEVICE=opencl", *SIMULATORS[device]] if device in SIMULATORS else [f"PCC_DEVICE={device}"]]


class Batch:
    """Many programs in one file. Each is there twice, with its marks and without."""

    def __init__(self, seeds: range | list[int], options: argparse.Namespace, name: str = "seeds") -> None:
        self.is_c = options.language == "c"
        generate = generate_c.make_body if self.is_c else generate_remote.make_body if options.parts else make_body
        if options.language == "openmp":
            generate = generate_openmp.make_body
        self.bodies = {seed: generate(seed) for seed in seeds}
        self.options = options
        self.executable = options.out / f"{name}{seeds[0]}"
        self.source = self.executable.with_suffix(".c" if self.is_c else ".cpp")
        self.counts: Counter[str] = Counter()

    def write(self) -> dict[int, tuple[int, int]]:
        """Returns, for each line of a marked loop, the seed and the place of its mark."""
        header = "view.h" if self.is_c else "remote.hpp" if self.options.parts else "world.hpp"
        lines, marks = [f'#include "{header}"'], {}
        parameter = "struct view* seen" if self.is_c else "world& w"
        for seed, body in self.bodies.items():
            lines += [f"void serial{seed}({parameter}) {{", *map(without_mark, body), "}"]
            lines.append(f"void marked{seed}({parameter}) {{")
            mark = None
            for k, line in enumerate(body):
                lines.append(f"  {line}")
                mark = k if MARK in line else mark
                if mark is not None:
                    marks[len(lines)] = seed, mark
            lines.append("}")
        self.source.write_text("\n".join([*lines, self.main()]))
        return marks

    def main(self) -> str:
        table = ", ".join(f"{{{seed}, serial{seed}, marked{seed}}}" for seed in self.bodies)
        in_c = " ".join(f"compare_in_c(first, {seed}, serial{seed}, marked{seed});" for seed in self.bodies)
        calls = in_c if self.is_c else f"compare(first, {{{table}}});"
        return f"int main(int count, char** words) {{ const int first = atoi(words[1]); {calls} }}\n"

    def compile(self, *more: str | Path) -> tuple[int, str]:
        language = ["-std=gnu17", "-x", "c"] if self.is_c else ["-std=c++20"]
        flags = [*language, f"-I{FOLDER}", "-include", str(FOLDER.parent / "quick.hpp")]
        command = [self.options.compiler, "--host", self.options.host, "-s", *flags, self.source, "-x", "none"]
        return execute([*command, *more, self.options.out / "world.o", "-o", self.executable])

    def build(self) -> str:
        """A loop that is refused loses its mark. Returns what went wrong in any other way."""
        marks = self.write()
        status, output = self.compile("-w", *self.options.parts)
        if status == 0:
            return ""
        refused = set()
        for error in re.split(r"^(?=\S+: error: )", output, flags=re.MULTILINE)[1:]:
            lines = re.findall(rf"{self.source.name}:(\d+):", error.split(": warning: ")[0].rsplit("\n", 1)[0])
            refused |= {marks[int(line)] for line in lines[:1] if int(line) in marks}
        refused = {(seed, mark) for seed, mark in refused if MARK in self.bodies[seed][mark]}
        if status != 1 or not refused or "internal compiler error" in output:
            return output[-1500:]
        for seed, mark in refused:
            self.bodies[seed][mark] = without_mark(self.bodies[seed][mark])
        self.counts["loops refused"] += len(refused)
        return self.build()

    def report(self, seed: int, verdict: str, detail: str) -> None:
        self.counts[verdict] += 1
        alone = type(self)([seed], self.options, "failure")
        alone.bodies[seed] = self.bodies[seed]
        alone.write()
        print(f"seed {seed} {verdict}: {detail}\n  see {alone.source}", flush=True)

    def run(self, device: str, settings: list[str]) -> None:
        statistics = self.executable.with_suffix(".json")
        first = min(self.bodies)
        while first <= max(self.bodies):
            statistics.unlink(missing_ok=True)
            status, output = execute([self.executable, str(first)], [*settings, f"PCC_STATS={statistics}"])
            for seed, verdict in re.findall(r"^verdict (\d+) (\w+)$", output, flags=re.MULTILINE):
                if verdict == "wrong":
                    self.report(int(seed), verdict, " ".join(settings))
                elif settings == settings_of(device)[0]:
                    self.counts[f"{verdict} on {device}"] += 1
            if status == 0:
                launches = json.loads(statistics.read_text())["launches"] if statistics.exists() else {}
                self.counts["launches in order"] += launches.pop("serial", 0)
                self.counts["launches in parallel"] += sum(launches.values())
                return
            last = int([first, *re.findall(r"^start (\d+)$", output, flags=re.MULTILINE)][-1])
            self.report(last, "crashed", f"{' '.join(settings)}: status {status}: {output[-300:]}")
            first = last + 1


class OpenmpBatch(Batch):
    """The twin of each program is the same text, which the host compiler builds without pcc."""

    def write(self) -> dict[int, tuple[int, int]]:
        lines = ['#include "world.hpp"', generate_openmp.PREAMBLE]
        for seed, body in self.bodies.items():
            lines += [f"void serial{seed}(world& w);", f"void TWIN({seed})(world& w) {{", *body, "}"]
        self.source.write_text("\n".join([*lines, "#ifdef HAS_MAIN", self.main(), "#endif\n"]))
        return {}

    def build(self) -> str:
        self.write()
        twin = self.executable.with_suffix(".o")
        flags = ["-std=c++20", "-w", "-fopenmp", f"-I{FOLDER}", "-DTWIN(seed)=serial##seed"]
        status, output = execute([self.options.host, *flags, "-c", self.source, "-o", twin])
        if status == 0:
            status, output = self.compile("--openmp", "-DTWIN(seed)=marked##seed", "-DHAS_MAIN", twin)
        if status != 0 or "Clang cannot compile it" in output:
            return output[-1500:]
        self.counts["loops stay OpenMP"] += output.count("stays OpenMP")
        return ""


def fuzz(seeds: range, options: argparse.Namespace) -> Counter[str]:
    batch = (OpenmpBatch if options.language == "openmp" else Batch)(seeds, options)
    if failure := batch.build():
        if len(seeds) > 1:
            return fuzz(seeds[: len(seeds) // 2], options) + fuzz(seeds[len(seeds) // 2 :], options)
        batch.report(seeds[0], "broke the build", failure)
        return batch.counts
    for device in options.device.split(","):
        for settings in settings_of(device):
            batch.run(device, settings)
    batch.executable.unlink()
    return batch.counts


def build_parts(options: argparse.Namespace) -> list[Path]:
    objects = []
    for name, language in [("remote.cpp", "-std=c++20"), ("remote_in_c.c", "-xc")]:
        objects.append(options.out / f"{name}.o")
        command = [options.compiler, "--host", options.host, language, "-c", FOLDER / name, "-o", objects[-1]]
        subprocess.run(command, check=True)
    return objects


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first program; the others follow it")
    parser.add_argument("--count", type=int, default=200, help="how many programs")
    parser.add_argument("--batch", type=int, default=100, help="programs in one file")
    parser.add_argument("--device", default="cpu", help="values of PCC_DEVICE, or `oclgrind`")
    parser.add_argument("--host", default=os.environ.get("PCC_CXX", "clang++-22"), help="the host compiler")
    parser.add_argument("--language", choices=["c++", "c", "openmp"], default="c++")
    parser.add_argument("--several-files", action="store_true", help="C++ loops call helpers of other files")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    add_build_options(parser, "arbitrary", in_stages=False)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    os.environ |= {"PCC_CACHE_DIR": str(options.out / "cache"), "POCL_CACHE_DIR": str(options.out / "pocl")}
    os.environ.setdefault("PCC_VERIFY_IR", "1")
    if options.language == "openmp":
        os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    harness = [options.host, "-std=c++20", "-O2", "-c", FOLDER / "world.cpp", "-o", options.out / "world.o"]
    subprocess.run(harness, check=True)
    options.parts = build_parts(options) if options.several_files else []

    seeds = range(options.seed, options.seed + options.count)
    batches = [seeds[k : k + options.batch] for k in range(0, len(seeds), options.batch)]
    with ThreadPoolExecutor(options.jobs) as pool:
        totals = sum(pool.map(lambda batch: fuzz(batch, options), batches), Counter[str]())
    print(f"seeds {seeds.start} to {seeds.stop - 1}:", ", ".join(f"{n} {what}" for what, n in sorted(totals.items())))
    return 1 if any(totals[each] for each in FAILURES) or not totals["launches in parallel"] else 0


if __name__ == "__main__":
    sys.exit(main())
