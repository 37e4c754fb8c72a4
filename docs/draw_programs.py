#!/usr/bin/env python3
"""Prints the first table of real_programs.md as a bar chart, in SVG."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

TITLE = "Speed of the unchanged OpenMP source through pcc, on an H200"
LEFT, PORT, TOP, PITCH, WIDTH = 230, 260, 58, 28, 800


@dataclass(frozen=True)
class Row:
    program: str
    port: str
    pcc: str

    def speed(self) -> float:
        """As a multiple of the port's. The figures are times in seconds, or else rates."""
        port, pcc = (float(figure.split()[0].replace(",", "")) for figure in (self.port, self.pcc))
        return port / pcc if self.port.endswith(" s") else pcc / port


def rows_of(page: str) -> list[Row]:
    table = re.findall(r"(?:^\|.*\n)+", page, re.MULTILINE)[0]
    return [Row(*(cell.strip() for cell in line.split("|")[1:4])) for line in table.splitlines()[2:]]


def shapes(rows: list[Row]) -> Iterator[str]:
    bottom = TOP + PITCH * len(rows)
    scale = PORT * min(1, 1.2 / max(row.speed() for row in rows))
    yield f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 8}" font-family="sans-serif" '
    yield 'font-size="13"><rect width="100%" height="100%" fill="white"/>'
    yield f'<text x="{WIDTH // 2}" y="20" text-anchor="middle" font-size="15">{TITLE}</text>'
    for place, row in enumerate(rows):
        y, length = TOP + PITCH * place, scale * row.speed()
        yield f'<text x="{LEFT - 10}" y="{y + 15}" text-anchor="end">{escape(row.program)}</text>'
        yield f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="20" fill="#2a78b5"/>'
        yield f'<text x="{LEFT + length + 8:.0f}" y="{y + 15}">{row.speed():.{1 if row.speed() < 0.1 else 0}%}</text>'
        yield f'<text x="{WIDTH - 10}" y="{y + 15}" text-anchor="end" fill="#555">{row.pcc} against {row.port}</text>'
    yield f'<path d="M{LEFT + scale:.0f} {TOP - 8}V{bottom}" stroke="black"/>'
    yield f'<text x="{LEFT + scale:.0f}" y="{TOP - 13}" text-anchor="middle">its hand-written CUDA port</text></svg>'


if __name__ == "__main__":
    print(*shapes(rows_of(Path(__file__).with_name("real_programs.md").read_text())), sep="\n")
