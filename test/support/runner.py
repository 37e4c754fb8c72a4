"""The options of the runners that build programs, perhaps to run them on another machine."""

import argparse
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"


def add_build_options(parser: argparse.ArgumentParser, folder: str, in_stages: bool = True) -> None:
    """`folder` is the default for --out, below the build's `test`."""
    parser.add_argument("--compiler", default=str(BUILD / "bin/pcc-c++"), help="PCC_CXX picks its host compiler")
    parser.add_argument(
        "--out", type=lambda text: Path(text).resolve(), default=BUILD / "test" / folder, help="holds the executables"
    )
    if not in_stages:
        return
    stage = parser.add_mutually_exclusive_group()
    stage.add_argument("--build-only", action="store_true", help="fill the --out folder and run nothing")
    stage.add_argument("--run-only", action="store_true", help="run what the --out folder holds; needs no compiler")
