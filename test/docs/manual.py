"""Reads a page of the manual: its code blocks, its headings and its links. docs/testing.md describes the tags."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^( *)```([^\n]*)\n(.*?)^\1```$|^<!-- run: ([^\n]*) -->$", re.MULTILINE | re.DOTALL)
RUNNABLE = {"c", "cpp", "sh", "console"}
REASONS_TO_SKIP = {"installs", "builds-pcc", "runs-tests", "benchmark", "needs-gpu", "needs-data"}


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    tags: dict[str, str]
    text: str
    hidden: bool = False


def blocks_of(page: Path) -> list[Block]:
    """The page's blocks and hidden commands, in order. Raises ValueError for a block that nothing would test."""
    text = page.read_text()
    blocks = []
    for found in BLOCK.finditer(text):
        line = text.count("\n", 0, found.start()) + 1
        if found[4]:
            blocks.append(Block(line, "sh", {}, found[4], hidden=True))
            continue
        language, *words = found[2].split() or [""]
        tags = {name: value for name, _, value in (word.partition("=") for word in words)}
        if unknown := tags.keys() - {"save", "edit", "skip", "fails", "varies"}:
            raise ValueError(f"{page}:{line}: unknown tag '{unknown.pop()}'")
        if "skip" in tags and tags["skip"] not in REASONS_TO_SKIP:
            raise ValueError(f"{page}:{line}: a reason to skip is one of {sorted(REASONS_TO_SKIP)}")
        if language not in RUNNABLE | {"text"} and not tags.keys() & {"save", "edit", "skip"}:
            raise ValueError(f"{page}:{line}: nothing runs this block: give it 'save=FILE', or the language 'text'")
        blocks.append(Block(line + 1, language, tags, textwrap.dedent(found[3])))
    return blocks


def prose_of(page: Path) -> str:
    return BLOCK.sub("", page.read_text())


def anchors_of(page: Path) -> set[str]:
    """The anchors that GitHub makes of the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page: Path) -> list[str]:
    """The page's relative links."""
    return re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
