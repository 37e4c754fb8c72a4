"""Prints the totals of a JUnit report from ctest as one line."""

import argparse
import re
import sys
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
    parser.add_argument("--no-skip", metavar="REGEX", help="fail if a test whose name has this was skipped")
    options = parser.parse_args()

    totals = Counter(options.also)
    missed = False
    if options.report.exists():
        for test in ElementTree.parse(options.report).iter("testcase"):
            name, result = test.get("name", ""), outcome(test)
            if result == "skipped" and options.no_skip and re.search(options.no_skip, name):
                print(f"error: {name} may not be skipped")
                missed, result = True, "failed"
            totals[result] += 1
    else:
        print("The tests did not run.")
        totals["failed"] += 1
    print(", ".join(f"{totals[kind]} {kind}" for kind in ("passed", "failed", "skipped")))
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
