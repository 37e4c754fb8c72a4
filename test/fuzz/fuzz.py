#!/usr/bin/env python3
"""Compares random kernels on each device with their serial build, and shrinks what differs. See docs/testing.md."""

import argparse
import os
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from batch import Program, Tools
from cases import Case, make_case
from settings import CHECKING, settings_for
from shrink import shrink

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from runner import add_build_options

REFUSAL = "error: iterations of this parallel loop"


def without_refused(cases: list[Case], program: Program) -> list[Case]:
    """Those with a planted dependence go first and alone, so that the others are translated only once."""
    planted = [case for case in cases if case.race == "affine"]
    refused = {each.seed for each in program.translate(planted) if REFUSAL in each.detail}
    return [case for case in cases if case.seed not in refused]


def fuzz(seeds: range, tools: Tools, options: argparse.Namespace, deadline: float) -> Counter[str]:
    """Returns the number of failures, and of the nests that gave the right answer on each device."""
    program, failures = Program(f"seeds{seeds.start}", tools), []
    if time.monotonic() >= deadline:
        return Counter()
    if not options.run_only:
        failures = program.build(without_refused([make_case(seed) for seed in seeds], program))
    turn = seeds.start // options.batch
    settings = [each for device in options.device.split(",") for each in settings_for(device, turn, options.variants)]
    for setting in [] if options.build_only else [CHECKING, *settings]:
        failures += program.run(setting, deadline)
    first_of_each = {failure.seed: failure for failure in reversed(failures)}
    for seed, failure in sorted(first_of_each.items()):
        print(f"seed {seed}, {failure.setting or 'build'}:\n  {failure.detail}", flush=True)
        if not options.run_only:
            small = Program(f"failure{seed}", tools)
            shrink(make_case(seed), failure, small, options.shrink_seconds)
            print(f"  see {small.source}", flush=True)
    return program.compared + Counter(failed=len(first_of_each))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first case; the others follow it")
    parser.add_argument("--count", type=int, default=300, help="how many cases")
    parser.add_argument("--batch", type=int, default=150, help="cases in one program")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after this long")
    parser.add_argument("--device", default="cpu,oclgrind", help="values of PCC_DEVICE, `oclgrind` or `races`")
    parser.add_argument("--variants", type=int, default=1, help="how many settings a program gets on a device, up to 6")
    parser.add_argument("--optimise", action="store_true", help="compile the host's code as a user would")
    parser.add_argument("--spirv", action="store_true", help="embed SPIR-V, for the devices that take it")
    parser.add_argument("--host", default=os.environ.get("PCC_CXX", "clang++-22"), help="the host compiler")
    parser.add_argument("--shrink-seconds", type=float, default=120, help="for each failure")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    add_build_options(parser, "fuzz")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    deadline = time.monotonic() + options.seconds
    tools = Tools(options.compiler, options.host, options.optimise, options.spirv, options.out)
    tools.out.mkdir(parents=True, exist_ok=True)
    os.environ["PCC_CACHE_DIR"] = str(tools.out / "cache")
    os.environ.setdefault("PCC_VERIFY_IR", "1")
    os.environ["POCL_CACHE_DIR"] = str(tools.out / "pocl")
    if not options.run_only:
        tools.prepare()
    seeds = range(options.seed, options.seed + options.count)
    batches = [seeds[k : k + options.batch] for k in range(0, len(seeds), options.batch)]
    with ThreadPoolExecutor(options.jobs) as pool:
        totals = sum(pool.map(lambda batch: fuzz(batch, tools, options, deadline), batches), Counter[str]())
    failed, declined = totals.pop("failed", 0), totals.pop("declined", 0)
    right = ", ".join(f"{count} on {title}" for title, count in totals.items() if title)
    print(f"seeds {seeds.start} to {seeds.stop - 1}: {failed} failed; nests right: {right or 0}; declined: {declined}")
    return 1 if failed or not (right or options.build_only) else 0


if __name__ == "__main__":
    sys.exit(main())
