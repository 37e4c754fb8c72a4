#!/usr/bin/env python3
"""Times the translator beside `clang++ -fsyntax-only`, on generated files with 50 and 500 loops."""

import argparse
import resource
import subprocess
import tempfile
from pathlib import Path

HEADERS = "#include <algorithm>\n#include <cmath>\n#include <cstdio>\n#include <vector>\n"
BODIES = [
    "y[i] = K * x[i] + y[i];",
    "sum += x[i] * y[i] + K;",
    "if (x[i] * K > sum) sum = x[i] * K, at = i;",
    "for (int j = 1; j < n - 1; ++j) y[i * n + j] = K * (x[i * n + j - 1] + x[i * n + j + 1] + x[i * n + j + n]);",
    "for (int j = 0; j < n; ++j) y[i] += K * x[i * n + j] * x[j];",
    "for (int j = 0; j < n; ++j) for (int k = 0; k < n; ++k) y[i * n + j] += K * x[i * n + k] * x[k * n + j];",
    "y[i] = std::exp(-K * x[i]) * std::sin(std::max(x[i], 0.5));",
    "y[static_cast<int>(x[i]) % K] += 1;",
]
LINES_FOR_EACH_LOOP = 40


def source(loops: int) -> str:
    """Each loop has a function and a constant of its own, and host code around it."""
    text = HEADERS
    for k in range(loops):
        text += f"double f{k}(const std::vector<double>& x, std::vector<double>& y, int n, int& at) {{\n"
        text += "  double sum = 0;\n"
        text += f"  [[parallel]] for (int i = 0; i < n; ++i) {BODIES[k % len(BODIES)].replace('K', str(k + 2))}\n"
        text += "".join(f"  sum = std::min(sum, y[{line}] * n);\n" for line in range(LINES_FOR_EACH_LOOP - 5))
        text += "  return sum;\n}\n"
    return text


def cpu_seconds(*command: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pcc", default=str(Path(__file__).parents[2] / "build/bin/pcc"))
    parser.add_argument("--clang", default="clang++-22")
    options = parser.parse_args()
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for loops in (50, 500):
            file = Path(folder) / "loops.cpp"
            file.write_text(source(loops))
            peer = cpu_seconds(options.clang, "-std=c++20", "-w", "-fsyntax-only", str(file))
            times.append(cpu_seconds(options.pcc, "--no-spirv", str(file), "-o", f"{folder}/out.cpp"))
            print(f"{loops} loops: pcc {times[-1]:.2f} s, clang++ {peer:.2f} s")
            if loops == 50:
                print(f"  {times[0] / (2 * peer + 1):.2f} of twice Clang's time plus a second (target: at most 1)")
    print(f"  {times[1] / times[0]:.1f} times as long for ten times the loops (target: at most 12)")


if __name__ == "__main__":
    main()
