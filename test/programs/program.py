"""One test program: what its directives ask for, and whether a build or a run met that."""

import json
import math
import os
import re
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from spirv import unportable_parts

FOLDER = Path(__file__).resolve().parent
PCC_ONLY_FLAGS = {"--strict-fp", "--openmp", "--stdpar"}
Result = subprocess.CompletedProcess[str]


class Mismatch(Exception):
    """The program did not do what its directives ask."""


def expect(condition: object, message: str) -> None:
    if not condition:
        raise Mismatch(message)


def execute(command: Sequence[str | Path], settings: dict[str, str] | None = None) -> Result:
    environment = os.environ | (settings or {})
    return subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", timeout=600)


def expect_success(what: str, result: Result) -> None:
    expect(result.returncode == 0, f"{what} exited with {result.returncode}\n{result.stderr[-4000:]}")


def agrees(word: str, reference: str, tolerance: float) -> bool:
    """Integers and text must be equal. Real numbers may differ by the relative tolerance."""
    if word == reference or reference.lstrip("-").isdigit():
        return word == reference
    try:
        value, wanted = float(word), float(reference)
    except ValueError:
        return False
    if math.isnan(wanted):
        return math.isnan(value)
    return math.isclose(value, wanted, rel_tol=tolerance, abs_tol=tolerance / 1000)


def differences(output: str, reference: str, tolerance: float) -> Iterator[str]:
    lines, wanted_lines = output.splitlines(), reference.splitlines()
    for number, (line, wanted_line) in enumerate(zip(lines, wanted_lines), 1):
        words, wanted = line.split(), wanted_line.split()
        place = f"line {number} ({wanted_line[:24]}...)"
        if len(words) != len(wanted):
            yield f"{place} has {len(words)} words, and {len(wanted)} serially"
        for column, (word, wanted_word) in enumerate(zip(words, wanted)):
            if not agrees(word, wanted_word, tolerance):
                yield f"{place}, word {column} is {word}, and {wanted_word} serially"
    if len(lines) != len(wanted_lines):
        yield f"the output has {len(lines)} lines, and {len(wanted_lines)} serially"


class Program:
    def __init__(self, source: Path, out: Path) -> None:
        self.source = source
        self.text = source.read_text()
        self.name = str(source.relative_to(FOLDER if source.is_relative_to(FOLDER) else source.parents[1]))
        self.executable = out / Path(self.name).with_suffix("")
        self.reference = self.executable.with_suffix(".expected")
        self.checks_itself = "#include <pcc/" in self.text or bool(self.directive("FAILS"))
        self.refusals = self.marks("refused")

    def directive(self, name: str) -> list[str]:
        return re.findall(rf"^// {name}: *(.*)$", self.text, re.MULTILINE)

    def words(self, name: str) -> list[str]:
        words = shlex.split(" ".join(self.directive(name)))
        return [word.replace("%S", str(self.source.parent)) for word in words]

    def marks(self, name: str) -> dict[int, str]:
        """The pattern on each line that ends in `// <- name: pattern`."""
        pattern = re.compile(rf"// <- {name}:? *(.*)")
        return {number: m[1] for number, line in enumerate(self.text.splitlines(), 1) if (m := pattern.search(line))}

    def runs_on(self, backend: str) -> bool:
        return backend in (self.words("DEVICES") or [backend])

    def make(self, compiler_for: Callable[[Path], str], flags: list[str], output: Path) -> Result:
        """The parts are compiled one by one into a static library. Gives the result of the last command."""

        def compile_file(source: Path, *more: str | Path) -> Result:
            standard = "-std=gnu2x" if source.suffix == ".c" else "-std=c++20"
            common = [standard, "-O2", "-pthread", f"-I{FOLDER}"]
            return execute([compiler_for(source), *common, source, *flags, *more], {"PCC_VERIFY_IR": "text"})

        with tempfile.TemporaryDirectory() as scratch:
            objects = {self.source.parent / name: Path(scratch, f"{k}.o") for k, name in enumerate(self.words("WITH"))}
            for part, target in objects.items():
                expect_success(f"compiling {part.name}", compile_file(part, "-c", "-o", target))
            libraries = [Path(scratch, "parts.a")] if objects else []
            if objects:
                expect_success("ar", execute(["ar", "rcs", *libraries, *objects.values()]))
            return compile_file(self.source, *libraries, "-lm", "-o", output)

    def build(self, compiler: str) -> None:
        self.executable.parent.mkdir(parents=True, exist_ok=True)
        for_c = compiler.removesuffix("c++") + "cc"
        flags = [*self.words("FLAGS"), *(["-c"] if self.refusals else [])]
        result = self.make(lambda source: for_c if source.suffix == ".c" else compiler, flags, self.executable)
        if self.refusals:
            self.check_refusals(result)
            return
        expect_success("the build", result)
        # The translator alone has no kernels that call into the parts.
        if not self.directive("WITH"):
            self.validate_spirv(Path(compiler).with_name("pcc-translate"))
        if not self.checks_itself:
            self.record_reference([word for word in flags if word not in PCC_ONLY_FLAGS])

    def validate_spirv(self, translator: Path) -> None:
        """All variants of all kernels, whether a run would reach them or not."""
        own = [word for word in self.words("FLAGS") if word in PCC_ONLY_FLAGS]
        flags = [word for word in self.words("FLAGS") if word.startswith(("-D", "-I", "-f"))]
        if "--stdpar" in own:
            own.remove("--stdpar")
            flags += ["-I", str(translator.parents[1] / "include" / "pcc" / "stdpar")]
        module = self.executable.with_suffix(".spv")
        arguments = [*own, str(self.source), "-o", str(module), "--", "-O2", f"-I{FOLDER}", *flags]
        result = execute([translator, "--emit=spirv", *arguments])
        if self.words("DEVICES") == ["cpu"] and "there is no kernel for a device" in result.stderr:
            return
        expect_success("pcc --emit=spirv", result)
        expect_success("spirv-val", execute(["spirv-val", module]))
        expect(not (faults := unportable_parts(module.read_bytes())), f"its SPIR-V has {', '.join(faults)}")

    def record_reference(self, flags: list[str]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            serial = Path(scratch, "serial")
            built = self.make(lambda source: "gcc" if source.suffix == ".c" else "g++", [*flags, "-O1", "-w"], serial)
            expect_success("the plain build", built)
            result = execute([serial, *self.words("ARGS")])
        expect_success("the serial build", result)
        self.reference.write_text(result.stdout)

    def check_refusals(self, result: Result) -> None:
        expect(result.returncode == 1, f"pcc-c++ exited with {result.returncode}, not 1\n{result.stderr}")
        found = re.findall(rf"{re.escape(self.source.name)}:(\d+):\d+: error: (.*)", result.stderr)
        errors = [(int(line), message) for line, message in found]
        for line, message in errors:
            expect(line in self.refusals, f"line {line} should be accepted: {message}")
        for wanted, pattern in self.refusals.items():
            refused = any(line == wanted and re.search(pattern, message) for line, message in errors)
            expect(refused, f"line {wanted} should be refused with /{pattern}/\n{result.stderr}")

    def run(self, device: str) -> None:
        with tempfile.TemporaryDirectory() as cache:
            self.run_with(device, [f"PCC_CACHE_DIR={cache}", *self.words("ENV")])
            for setting in self.words("AGAIN"):
                try:
                    self.run_with(device, [f"PCC_CACHE_DIR={cache}", *self.words("ENV"), setting])
                except Mismatch as problem:
                    raise Mismatch(f"with {setting}, {problem}") from problem

    def run_with(self, device: str, assignments: list[str]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            stats = Path(scratch, "stats.json")
            settings = {"PCC_DEVICE": device, "PCC_STATS": str(stats)}
            settings.update(word.partition("=")[::2] for word in assignments)
            result = execute([self.executable, *self.words("ARGS")], settings)
            self.check_messages(result)
            if self.directive("FAILS"):
                return
            expect(stats.exists(), "the program wrote no PCC_STATS file")
            self.check_stats(stats.read_text(), device.partition(":")[0])
        if not self.checks_itself:
            tolerance = float((self.words("TOLERANCE") or ["1e-9"])[0])
            difference = next(differences(result.stdout, self.reference.read_text(), tolerance), "")
            expect(not difference, difference)

    def check_messages(self, result: Result) -> None:
        if self.directive("FAILS"):
            reported = result.returncode > 0 or result.returncode == -signal.SIGABRT
            expect(reported, f"the program should report a failure, but exited with {result.returncode}")
        else:
            expect_success("the program", result)
        places = [rf"{re.escape(self.source.name)}:{line}\b" for line in self.marks("reported")]
        for pattern in self.directive("FAILS") + self.directive("WARNS") + places:
            expect(re.search(pattern, result.stderr), f"standard error lacks /{pattern}/\n{result.stderr[-4000:]}")

    def check_stats(self, text: str, backend: str) -> None:
        stats = json.loads(text)
        launches = {name: count for name, count in stats["launches"].items() if count}
        serial, wanted_serial = launches.pop("serial", 0), (self.words("SERIAL-LAUNCHES") or ["0"])[0]
        least, _, most = wanted_serial.partition("-")
        is_expected = int(least) <= serial <= int(most or least)
        expect(is_expected, f"{serial} launches ran in order on the host, not {wanted_serial}")
        expect(list(launches) == [backend], f"all launches should be on {backend}: {launches}")
        if backend != "cpu":
            for condition in self.directive("STATS"):
                expect(eval(condition, {"KiB": 2**10, "MiB": 2**20}, stats), f"'{condition}' is false: {stats}")
