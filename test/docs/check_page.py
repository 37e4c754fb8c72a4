"""check_page.py PAGE COMPILER: checks the links and the C++ in a page of the manual.

The page's `cpp` blocks together make one source file. If it has a `main`, it is also run.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def check_links(page: Path, text: str) -> None:
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text))
    for target in re.findall(r"\]\(([^):#]+)[)#]", prose):
        if not (page.parent / target).exists():
            sys.exit(f"{page} links to {target}, which is not there")


def check_code(page: Path, text: str, compiler: str) -> None:
    source = ""
    for block in BLOCK.finditer(text):
        if block[1] == "cpp":
            line = text.count("\n", 0, block.start(2)) + 1
            source += f'#line {line} "{page}"\n{block[2]}'
    if not source:
        return
    with tempfile.TemporaryDirectory() as scratch:
        file, program = Path(scratch, "page.cpp"), Path(scratch, "page")
        file.write_text(source)
        runs = "int main(" in source
        subprocess.run([compiler, "-std=c++20", file, *(["-o", program] if runs else ["-fsyntax-only"])], check=True)
        if runs:
            subprocess.run([program], cwd=scratch, check=True)


def main(page: Path, compiler: str) -> None:
    text = page.read_text()
    check_links(page, text)
    check_code(page, text, compiler)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
