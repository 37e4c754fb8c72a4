"""run_page.py PAGE BUILD: does what a page of the manual shows, from top to bottom, in an empty folder."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from manual import ROOT, Block, blocks_of

COMPILERS = {"c": "pcc-cc -std=gnu2x", "cpp": "pcc-c++ -std=c++20"}


class Reader:
    """Has the folder and the environment of someone who types the page in."""

    def __init__(self, page: Path, build: Path, folder: Path) -> None:
        self.page, self.folder = page, folder
        self.environment = {
            **os.environ,
            "HOME": str(folder),
            "PATH": f"{build / 'bin'}:{os.environ['PATH']}",
            "PCC_BUILD_DIR": str(build),
            "PCC_SKIP_PACKAGES": "1",
            "ROOT": str(ROOT),
            "INPUTS": str(ROOT / "test/docs/Inputs"),
        }

    def run(self, line: int, commands: str, fails: bool = False) -> str:
        """Gives what the commands print. Variables that they export stay set for later blocks."""
        exported = self.folder / ".environment"
        exported.touch()
        script = f"trap 'env -0 > \"{exported}\"' EXIT\n{commands}"
        result = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if (result.returncode != 0) != fails:
            sys.exit(f"{self.page}:{line}: exit status {result.returncode} from\n{commands}\n{result.stdout}")
        self.environment = dict(entry.split("=", 1) for entry in exported.read_text().split("\0") if entry)
        return result.stdout

    def replay(self, block: Block) -> None:
        """Runs a transcript's commands. Each must print the lines that follow it, in that order unless it varies."""
        steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.text, re.MULTILINE)
        if not steps:
            sys.exit(f"{self.page}:{block.line}: this transcript has no command")
        for number, (command, shown) in enumerate(steps, 1):
            printed = self.run(block.line, command, fails="fails" in block.tags and number == len(steps))
            every_line = [" ".join(line.split()) for line in printed.splitlines()]
            lines = every_line if "varies" in block.tags else iter(every_line)
            for line in filter(None, (" ".join(line.split()) for line in shown.splitlines() if line != "...")):
                pattern = ".*".join(map(re.escape, line.split("...")))
                if "varies" in block.tags:
                    pattern = re.sub(r"\d+(\\\.\d+)?", r"[0-9.]+", pattern)
                if not any(re.fullmatch(pattern, each) for each in lines):
                    sys.exit(f"{self.page}:{block.line}: '{command}' did not print\n{line}\nIt printed:\n{printed}")

    def append(self, name: str, text: str) -> None:
        with (self.folder / name).open("a") as file:
            file.write(text)

    def edit(self, block: Block) -> None:
        """Applies a diff that has no line numbers."""
        file = self.folder / block.tags["edit"]
        lines = block.text.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        if file.read_text().count(old) != 1:
            sys.exit(f"{self.page}:{block.line}: {file.name} does not have these lines exactly once")
        file.write_text(file.read_text().replace(old, new))

    def follow(self, block: Block) -> None:
        if "skip" in block.tags or block.language == "text":
            return
        if "save" in block.tags:
            self.append(block.tags["save"], block.text)
        elif "edit" in block.tags:
            self.edit(block)
        elif block.language in COMPILERS:
            self.append(f"page.{block.language}", f'#line {block.line} "{self.page}"\n{block.text}')
        elif block.language == "console":
            self.replay(block)
        else:
            self.run(block.line, block.text)

    def compile_unsaved_code(self) -> None:
        for language, compiler in COMPILERS.items():
            source = self.folder / f"page.{language}"
            if source.exists():
                then = "-o page && ./page" if "int main(" in source.read_text() else "-fsyntax-only"
                self.run(1, f"{compiler} {source.name} {then}")


def main(page: Path, build: Path) -> None:
    blocks = blocks_of(page)
    commands = "\n".join(b.text for b in blocks if b.language in ("sh", "console") and "skip" not in b.tags)
    for block in blocks:
        # CMake reads its file without being told the name.
        if (name := block.tags.get("save")) and Path(name).stem.replace("CMakeLists", "cmake") not in commands:
            sys.exit(f"{page}:{block.line}: no command uses {name}")
    with tempfile.TemporaryDirectory() as folder:
        reader = Reader(page, build.resolve(), Path(folder))
        for block in blocks:
            reader.follow(block)
        reader.compile_unsaved_code()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
