"""Prints the totals of a JUnit report from ctest as one line."""

import argparse
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(test: ElementTree.Element) -> str:
    skipped = test.find("skipped")
    if test.get("status") == "disabled" or (skipped is not None and skipped.get("message", "").startswith("SKIP_")):
        return "skipped"
    # ctest also files under "skipped" a test whose program or fixture could not be built.
    return "passed" if test.get("status") == "run" else "failed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("--also", choices=["passed", "failed"], action="append", default=[], help="another result")
    options = parser.parse_args()

    totals = Counter(options.also)
    if options.report.exists():
        totals.update(map(outcome, ElementTree.parse(options.report).iter("testcase")))
    else:
        print("The tests did not run.")
        totals["failed"] += 1
    print(", ".join(f"{totals[kind]} {kind}" for kind in ("passed", "failed", "skipped")))


if __name__ == "__main__":
    main()
