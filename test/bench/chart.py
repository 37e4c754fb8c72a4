"""Draws the ratios of bench.py as bars, in SVG."""

import math
from collections.abc import Iterator, Mapping
from html import escape

COLOURS = ["#2a78b5", "#e08a1e", "#6b6b6b", "#3d9a5b"]
LEFT, WIDTH, TOP, BAR, GAP = 230, 520, 64, 11, 9


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-size="{size}">{escape(words)}</text>'


def draw(ratios: Mapping[tuple[str, str], float]) -> str:
    """`ratios` has an entry for each loop and device. Bars start at 1, on a logarithmic scale."""
    loops, devices = (list(dict.fromkeys(names)) for names in zip(*ratios))
    low = math.floor(math.log2(min(0.5, *ratios.values())))
    high = math.ceil(math.log2(max(2, *ratios.values())))
    pitch = BAR * len(devices) + GAP
    bottom = TOP + pitch * len(loops)

    def x_of(ratio: float) -> float:
        return LEFT + WIDTH * (math.log2(ratio) - low) / (high - low)

    def shapes() -> Iterator[str]:
        yield '<rect width="100%" height="100%" fill="white"/>'
        yield text(LEFT, 20, "Speed of a plain loop through pcc, as a multiple of its peer's", size=14)
        for tick in (2.0**power for power in range(low, high + 1)):
            yield f'<path d="M{x_of(tick):.0f} {TOP - GAP}V{bottom}" stroke="{"black" if tick == 1 else "#ddd"}"/>'
            yield text(x_of(tick), bottom + 16, f"{tick:g}", "middle")
        for number, loop in enumerate(loops):
            yield text(LEFT - 12, TOP + pitch * number + (pitch - GAP) / 2 + 4, loop, "end")
        for number, device in enumerate(devices):
            fill = f'fill="{COLOURS[number % len(COLOURS)]}"'
            yield f'<rect x="{LEFT + 90 * number}" y="32" width="10" height="10" {fill}/>'
            yield text(LEFT + 90 * number + 15, 41, device)
            for place, loop in enumerate(loops):
                if ratio := ratios.get((loop, device)):
                    start, end = sorted([x_of(1), x_of(ratio)])
                    y = TOP + pitch * place + BAR * number
                    yield f'<rect x="{start:.1f}" y="{y}" width="{end - start:.1f}" height="{BAR - 1}" {fill}/>'
                    yield text(end + 4, y + BAR - 2, f"{ratio:.2f}", size=10)

    size = f'width="{LEFT + WIDTH + 50}" height="{bottom + 28}"'
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">', *shapes(), "</svg>\n"]
    return "\n".join(lines)
