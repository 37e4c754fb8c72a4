"""Program text as a tree, whose parts can be replaced by simpler ones."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(eq=False)
class Node:
    parts: list["str | Node"] = field(default_factory=list)
    simplest: str | None = None  # what may stand in for it, if anything

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def reducible(self) -> Iterator["Node"]:
        if self.simplest is not None and str(self) != self.simplest:
            yield self
        for part in self.parts:
            if isinstance(part, Node):
                yield from part.reducible()

    def text_without(self, dropped: list["Node"]) -> str:
        if self in dropped:
            return self.simplest or ""
        return "".join(part.text_without(dropped) if isinstance(part, Node) else part for part in self.parts)


Parts = list[str | Node]


def value(*parts: str | Node) -> Node:
    """An expression of type U."""
    return Node(["(", *parts, ")"], "1U")


def statement(*parts: str | Node) -> Node:
    return Node([*parts, "\n"], "")
