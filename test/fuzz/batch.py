"""Builds many cases as one program, since headers take long to parse, and compares its runs with the serial build."""

import json
import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from cases import Case
from settings import Setting

FOLDER = Path(__file__).resolve().parent
# A device may turn down a bare pointer whose addresses the host cannot work out, and an iteration that does not fit.
NO_SOUND_RANGE, TOO_LARGE = "nothing shows which elements", "for one iteration, and at most"
DEPENDENCE = "iterations of this parallel loop depend on each other"
UNDEFINED = "float-cast-overflow,signed-integer-overflow,shift"
NOISE = re.compile(r"^(pcc: warning: .* runs in order .*|\d+ warnings? generated\.)\n", flags=re.MULTILINE)


class Entry(TypedDict):
    """What a run needs to know of a case."""

    seed: int
    nests: int
    race: str
    may_run_in_order: bool
    expected: list[str]


@dataclass(frozen=True)
class Failure:
    seed: int
    setting: Setting | None  # of the run, if it was built
    detail: str


@dataclass(frozen=True)
class Tools:
    driver: str
    host: str
    optimise: bool
    spirv: bool
    out: Path

    @property
    def harness(self) -> Path:
        return self.out / "harness.o"

    def prepare(self) -> None:
        sources = [FOLDER / "harness.cpp", FOLDER / "harness.hpp"]
        if not self.harness.exists() or any(each.stat().st_mtime > self.harness.stat().st_mtime for each in sources):
            subprocess.run([self.host, "-std=c++20", "-O2", "-c", sources[0], "-o", self.harness], check=True)


def execute(command: Sequence[str | Path], settings: Sequence[str] = (), seconds: float = 3600) -> tuple[int, str]:
    """The status, and all that it printed."""
    result = subprocess.run(
        ["timeout", f"{seconds:.1f}", *command],
        env=os.environ | dict(word.split("=") for word in settings),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    return result.returncode, result.stdout


def by_case(output: str) -> list[str]:
    return re.split(r"^case \d+\n", output, flags=re.MULTILINE)[1:]


def by_run(output: str) -> list[str]:
    """The last part is what came after the complete runs."""
    return NOISE.sub("", output).split("\nend of run\n")


class Program:
    def __init__(self, name: str, tools: Tools) -> None:
        self.tools = tools
        self.executable = tools.out / name
        self.source = self.executable.with_suffix(".cpp")
        self.manifest = self.executable.with_suffix(".json")
        self.flags = ["-std=c++20", "-Wno-attributes", f"-I{FOLDER}", str(self.source), str(tools.harness)]
        self.compared: Counter[str] = Counter()  # nests, by the title of the setting

    def write(self, cases: Sequence[Case]) -> list[int]:
        """Returns the first line of each case."""
        text, starts = '#include "support.hpp"\n', []
        for k, case in enumerate(cases):
            starts.append(text.count("\n") + 1)
            text += f"\n// seed {case.seed}\nvoid case{k}() {{\n{case.body}}}\n"
        table = ", ".join(f"{{case{k}}}" for k in range(len(cases)))
        self.source.write_text(f"{text}\nint main(int, char** words) {{ return run_cases(words, {{{table}}}); }}\n")
        return starts

    def translate(self, cases: Sequence[Case]) -> list[Failure]:
        """Whatever pcc says of a case is a failure, a warning too."""
        starts = self.write(cases)
        speed = ["-O2"] if self.tools.optimise else ["-include", "quick.hpp"]
        quiet = ["-Wno-everything"] if "clang" in self.tools.host else ["-Wno-overflow", "-Wno-narrowing"]
        forms = ["--embed-spirv"] if self.tools.spirv else []
        driver = [self.tools.driver, "--host", self.tools.host, *forms, "-s", *speed, *quiet]
        self.executable.unlink(missing_ok=True)
        status, output = execute([*driver, *self.flags, "-o", self.executable])
        found = {}
        for message in re.split(r"^(?=\S+ (?:error|warning): )", output, flags=re.MULTILINE)[1:]:
            if line := re.search(rf"{self.source.name}:(\d+)", message):
                seed = cases[sum(start <= int(line[1]) for start in starts) - 1].seed
                found[seed] = Failure(seed, None, message.partition("\n")[0])
        if status == 0 or found:
            return list(found.values())
        if not cases:
            raise RuntimeError(output)
        if len(cases) == 1:
            return [Failure(cases[0].seed, None, output[:1000])]
        # A crash names no line.
        half = len(cases) // 2
        failures = self.translate(cases[:half]) + self.translate(cases[half:])
        self.executable.unlink(missing_ok=True)
        return failures or [Failure(cases[0].seed, None, output[:1000])]

    def build(self, cases: Sequence[Case]) -> list[Failure]:
        """Leaves out the cases that do not compile, and returns them."""
        failures = self.translate(cases)
        while not self.executable.exists():
            cases = [case for case in cases if all(each.seed != case.seed for each in failures)]
            failures += self.translate(cases)
        reference = self.executable.with_suffix(".serial")
        # It stops at undefined behaviour, which would be the generator's fault. Some of that shows only on a GPU.
        checks = [f"-fsanitize={UNDEFINED}", "-fsanitize-undefined-trap-on-error"]
        subprocess.run([self.tools.host, "-w", "-DFUZZ_REFERENCE", *checks, *self.flags, "-o", reference], check=True)
        expected = by_case(subprocess.run([reference, "0", "3"], check=True, capture_output=True, text=True).stdout)
        reference.unlink()
        entries = [
            {
                "seed": case.seed,
                "nests": case.nests,
                "race": case.race,
                "may_run_in_order": case.may_run_in_order,
                "expected": by_run(text),
            }
            for case, text in zip(cases, expected)
        ]
        self.manifest.write_text(json.dumps(entries))
        return failures

    def judge(self, entry: Entry, output: str, setting: Setting) -> str | None:
        """What is wrong with the output of one case, if anything. Counts its nests if it was compared."""
        if entry["race"] == "affine" and DEPENDENCE in output:
            return None
        warning = re.search(r"pcc: warning: .*", output)
        if warning and not entry["may_run_in_order"]:
            return warning[0]
        excuses = [NO_SOUND_RANGE] + [TOO_LARGE] * ("PCC_MEMORY_LIMIT" in str(setting))
        pairs = [p for p in zip(by_run(output)[:-1], entry["expected"]) if not any(text in p[0] for text in excuses)]
        for got, wanted in pairs:
            if got != wanted:
                return f"gives {got[:700]}\n  and not {wanted[:300]}"
        if setting.title:
            self.compared[setting.title if pairs else "declined"] += entry["nests"]
        return None

    def run(self, setting: Setting, deadline: float = float("inf")) -> list[Failure]:
        """After a crash, it goes on with the next case."""
        entries: list[Entry] = json.loads(self.manifest.read_text())
        failures, first = list[Failure](), 0
        while first < len(entries) and (seconds := min(deadline - time.monotonic(), 3600)) > 1:
            status, output = execute([self.executable, str(first), str(setting.runs)], setting.words, seconds)
            cases, is_late = by_case(output), time.monotonic() >= deadline
            last = cases.pop() if cases and (status != 0 or is_late) else output
            for entry, text in zip(entries[first:], cases):
                if wrong := self.judge(entry, text, setting):
                    failures.append(Failure(entry["seed"], setting, wrong))
            first += len(cases)
            if first < len(entries) and not is_late:
                detail = f"ends with status {status}: {by_run(last)[-1][:2000]}"
                failures.append(Failure(entries[first]["seed"], setting, detail))
                first += 1
        return failures
