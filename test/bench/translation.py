#!/usr/bin/env python3
"""Measures what `pcc-c++ -O2 -c` costs beside g++, in CPU time and object size, and how that grows."""

import argparse
import resource
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HEADERS = "#include <algorithm>\n#include <cmath>\n#include <cstdio>\n#include <vector>\n"
EACH_J = "for (int j = 0; j < n; ++j)"
EACH_K = "for (int k = 0; k < n; ++k)"
INNER_J = "for (int j = 1; j < n - 1; ++j)"
VARIED = [
    "y[i] = 2 * x[i] + y[i];",
    "sum += x[i] * y[i];",
    "if (x[i] > sum) sum = x[i], at = i;",
    "y[i] = std::exp(-x[i]) * std::sin(std::max(x[i], 0.5));",
    "y[i] = x[i] > 0 ? std::sqrt(x[i]) : 0;",
    "y[index[i]] += 1;",
    "y[i] = x[index[i]];",
    "y[index[i]] = x[i];",
    "for (int k = index[i]; k < index[i + 1]; ++k) y[i] += x[k] * x[index[k]];",
    "for (int k = 0; k < 9; ++k) y[i] += x[k] * x[i + k];",
    "{ double z = 0; int k = 0; while (k < 100 && z < 4) z = z * z + x[i], ++k; y[i] = k; }",
    f"{EACH_J} y[i * n + j] = x[i * n + j] + x[j];",
    f"{EACH_J} y[j * n + i] = x[i * n + j];",
    f"{INNER_J} y[i * n + j] = x[i * n + j - 1] + x[i * n + j + 1] + x[i * n + j + n];",
    f"{EACH_J} y[i] += x[i * n + j] * x[j];",
    f"{EACH_J} y[i] += x[j * n + i];",
    f"{EACH_J} y[i] += 1 / std::sqrt((x[i] - x[j]) * (x[i] - x[j]) + 1);",
    f"{EACH_J} sum = std::max(sum, std::abs(x[i * n + j] - y[i * n + j]));",
    "for (int j = 0; j <= i; ++j) y[i * n + j] = x[i] * x[j];",
    f"{EACH_J} {EACH_K} y[i * n + j] += x[i * n + k] * x[k * n + j];",
]
SIMPLE = ["y[i] = K * x[i] + y[i];", "y[i] = x[i] + K;", "y[i] *= K;", "sum += K * x[i] * y[i];"]


def file_of(bodies: list[str]) -> str:
    """Each loop has a function of its own, which does nothing else."""
    parameters = "const std::vector<double>& x, std::vector<double>& y, const std::vector<int>& index, int n, int& at"
    return HEADERS + "".join(
        f"double f{k}({parameters}) {{\n  double sum = 0;\n"
        f"  [[parallel]] for (int i = 0; i < n; ++i) {body}\n  return sum;\n}}\n"
        for k, body in enumerate(bodies)
    )


def simple_loops(count: int) -> str:
    return file_of([SIMPLE[k % len(SIMPLE)].replace("K", str(k + 2)) for k in range(count)])


def long_loop(statements: int) -> str:
    body = "".join(f"    a[{k} * n + i] += {k + 1} * x[i];\n" for k in range(statements))
    return (
        f"void f(double* a, const double* x, int n) {{\n  [[parallel]] for (int i = 0; i < n; ++i) {{\n{body}  }}\n}}\n"
    )


@dataclass
class Cost:
    seconds: float
    size: int


def cost_of(command: list[str], sources: list[Path], folder: Path) -> Cost:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    size = 0
    for source in sources:
        subprocess.run([*command, "-O2", "-w", "-c", str(source), "-o", str(folder / "out.o")], check=True)
        size += (folder / "out.o").stat().st_size
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, size)


class Bench:
    def __init__(self, compiler: str, folder: Path):
        self.compiler, self.folder = compiler, folder

    def compare(self, title: str, sources: list[Path], flags: list[str], pcc_flags: list[str]) -> Cost:
        theirs = cost_of(["g++", *flags], sources, self.folder)
        ours = cost_of([self.compiler, *pcc_flags, *flags], sources, self.folder)
        print(
            f"{title:<18}{theirs.seconds:7.2f} s{ours.seconds:7.2f} s{ours.seconds / theirs.seconds:7.1f}"
            f"{theirs.size / 1e3:8.0f} KB{ours.size / 1e3:7.0f} KB{ours.size / theirs.size:7.1f}",
            flush=True,
        )
        return ours

    def generated(self, title: str, text: str) -> Cost:
        source = self.folder / "loops.cpp"
        source.write_text(text)
        return self.compare(title, [source], [], [])

    def growth(self, things: str, make: Callable[[int], str], count: int) -> None:
        few, many = (self.generated(f"{n} {things}", make(n)) for n in (count, 10 * count))
        print(f"  ten times the {things}: {many.seconds / few.seconds:.1f} times the time, ", end="")
        print(f"{many.size / few.size:.1f} times the size")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["nests", "loops", "statements"], help="nests, loops, statements")
    parser.add_argument("--compiler", default=str(Path(__file__).parents[2] / "build/bin/pcc-c++"))
    parser.add_argument("--lulesh", type=Path, metavar="FOLDER", help="also build LULESH 2.0, from these sources")
    parser.add_argument("--count", type=int, default=20, help="of loops and of statements, before it grows tenfold")
    options = parser.parse_args()
    if unknown := set(options.cases) - {"nests", "loops", "statements", "lulesh"}:
        parser.error(f"no such case: {', '.join(unknown)}")
    lulesh = sorted(options.lulesh.glob("lulesh*.cc")) if options.lulesh else []
    if not lulesh and (options.lulesh or "lulesh" in options.cases):
        parser.error("--lulesh must name a folder with lulesh.cc")

    print("Targets: 3 times g++'s time and 10 times its size; 200 statements in 10 s; growth of at most 12.")
    print(f"{'':<18}{'g++':>9}{'pcc-c++':>9}{'ratio':>7}{'g++':>11}{'pcc-c++':>10}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.compiler, Path(folder))
        if lulesh:
            bench.compare("LULESH", lulesh, ["-fopenmp", "-DUSE_MPI=0"], ["--openmp"])
        if "nests" in options.cases:
            bench.generated(f"{len(VARIED)} varied nests", file_of(VARIED))
        if "loops" in options.cases:
            bench.growth("loops", simple_loops, options.count)
        if "statements" in options.cases:
            bench.growth("statements", long_loop, options.count)


if __name__ == "__main__":
    main()
