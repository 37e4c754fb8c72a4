"""check_manual.py PAGE...: follows every relative link and anchor, and counts the blocks that are run and skipped."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from manual import anchors_of, blocks_of, links_of


def broken_links(page: Path) -> Iterator[str]:
    for link in links_of(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists():
            yield f"{page} links to {path}, which is not there"
        elif anchor and anchor not in anchors_of(target):
            yield f"{page} links to {link}, but {target.name} has no such heading"


def main(pages: list[Path]) -> int:
    counts = Counter(
        f"skipped: {block.tags['skip']}" if "skip" in block.tags else "text" if block.language == "text" else "run"
        for page in pages
        for block in blocks_of(page)
        if not block.hidden
    )
    for kind, count in sorted(counts.items()):
        print(f"{count:3} blocks {kind}")
    faults = [fault for page in pages for fault in broken_links(page)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]]))
