#!/usr/bin/env python3
"""Times the survey example on one single-core rank and on several, and prints the efficiency. See docs/mpi.md."""

import argparse
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_star(path: Path, generator: random.Random) -> Path:
    """Stars differ eightfold in cost, so that equal shares would not do."""
    period = generator.uniform(0.1, 0.5)
    days = sorted(generator.uniform(0, 2000) for _ in range(generator.randint(50, 400)))
    magnitudes = [15 + math.sin(2 * math.pi * day / period) + generator.gauss(0, 0.1) for day in days]
    path.write_text("".join(f"{day},{magnitude},0.1\n" for day, magnitude in zip(days, magnitudes)))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("survey", type=Path, help="examples/mpi/survey.cpp, built")
    parser.add_argument("--ranks", type=int, default=8)
    parser.add_argument("--stars", type=int, default=400)
    parser.add_argument("--mpirun", default="mpirun.mpich")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        generator = random.Random(1)
        stars = [write_star(Path(scratch, f"{star}.csv"), generator) for star in range(options.stars)]

        def run(ranks: int) -> tuple[float, str]:
            """A second run on as many ranks finds nothing left to do."""
            results = Path(scratch, f"results-{ranks}")
            command = [options.mpirun, "-n", str(ranks), options.survey.resolve(), results, *stars]
            start = time.perf_counter()
            subprocess.run(command, env=os.environ | {"PCC_DEVICE": "cpu", "OMP_NUM_THREADS": "1"}, check=True)
            return time.perf_counter() - start, results.read_text()

        (alone, expected), (together, found), (start_up, _) = run(1), run(options.ranks), run(options.ranks)
    if found != expected:
        sys.exit("ranks.py: the results depend on the number of ranks")
    efficiency = alone / together / options.ranks
    print(f"1 rank: {alone:.2f} s, {options.ranks} ranks: {together:.2f} s, efficiency {efficiency:.2f}")
    print(f"Of the time on {options.ranks} ranks, {start_up:.2f} s go on starting and ending MPI.")


if __name__ == "__main__":
    main()
