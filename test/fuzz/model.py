"""What a generator knows of the program so far: its sizes, its arrays, and the names that are in scope."""

from dataclasses import dataclass, field, replace

RUNS = 3
MOST_POINTS = 150_000
"""Bounds the iterations of a nest and the length of an array. So no sum of small values is inexact in `float`."""


@dataclass(frozen=True)
class Size:
    """An expression of type int, with its value in each run of a case."""

    text: str
    values: tuple[int, ...]

    def __str__(self) -> str:
        return self.text

    def __add__(self, other: "Size | int") -> "Size":
        other = as_size(other)
        return Size(f"({self} + {other})", tuple(x + y for x, y in zip(self.values, other.values)))

    def __mul__(self, other: "Size | int") -> "Size":
        other = as_size(other)
        return Size(f"{self} * {other}", tuple(x * y for x, y in zip(self.values, other.values)))

    @property
    def most(self) -> int:
        return max(self.values)

    def fits(self) -> bool:
        return self.most <= MOST_POINTS

    def in_this_run(self) -> str:
        return f"pick({', '.join(map(str, self.values))})"


def as_size(value: Size | int) -> Size:
    return value if isinstance(value, Size) else Size(str(value), (value,) * RUNS)


@dataclass(frozen=True)
class Counter:
    name: str
    size: Size  # it stays in [0, size)

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Holder:
    """A way to reach an array. In the texts, @ is its name, $T the type of what is stored and # an index."""

    declaration: str
    element: str = "@[#]"
    stored: str = "$T"
    memory: str = "fenced"  # the template of harness.hpp that owns it
    has_size: bool = False


POINTER = Holder("auto* @ = @_data.data();")
SPAN = Holder("std::span<$T> @(@_data.data(), @_data.size());", has_size=True)
VECTOR = Holder("auto& @ = @_data.values;", memory="in_vector", has_size=True)
FLAT_HOLDERS = [POINTER, SPAN, VECTOR]
CHECKED = replace(VECTOR, element="@.at(#)")
IN_ROWS = Holder("auto& @ = @_data.rows;", "@[(#) / 16][(#) % 16]", memory="in_rows")
HOLDERS = [
    *FLAT_HOLDERS * 6,
    replace(POINTER, element="(*(@ + (#)))"),
    CHECKED,
    replace(SPAN, element="@[#].value", stored="padded<$T>"),
    replace(POINTER, element="@[#].value", stored="padded<$T>"),
    Holder("const view<$T> @{@_data.data()};", "@(#)"),
    Holder("const backwards<$T> @{@_data.data() + @_data.size()};", "@(#)"),
]
AWKWARD_HOLDERS = [replace(SPAN, element="@[#].value", stored="packed<$T>"), IN_ROWS]


@dataclass(eq=False)
class Array:
    name: str
    type: str
    holder: Holder
    length: Size = field(default_factory=lambda: as_size(0))

    @property
    def is_real(self) -> bool:
        return self.type in ("float", "double")

    def need(self, length: Size | int) -> None:
        self.length = Size("", tuple(map(max, self.length.values, as_size(length).values)))

    def at(self, index: object, below: Size | int) -> str:
        self.need(below)
        return self.holder.element.replace("@", self.name).replace("#", str(index))

    def as_unsigned(self, element: str) -> str:
        # Without the sign, it could be the type of a function.
        return f"U(+long({element}))" if self.is_real else f"U(+{element})"

    def read(self, index: object, below: Size | int) -> str:
        return self.as_unsigned(self.at(index, below))


@dataclass(frozen=True)
class Scope:
    inputs: tuple[Array, ...] = ()  # no iteration writes them
    counters: tuple[Counter, ...] = ()
    values: tuple[str, ...] = ()  # of type U
    variables: tuple[str, ...] = ()  # integers that take any value of type U
    arrays: tuple[str, ...] = ()  # private, of 12 elements
    exits: tuple[str, ...] = ()
    points: Size = as_size(1)  # how often the code may run
    depth: int = 0

    def inside(self, *exits: str) -> "Scope":
        return replace(self, depth=self.depth + 1, exits=exits or self.exits)

    def with_values(self, *texts: str) -> "Scope":
        return replace(self, values=(*self.values, *texts))

    def with_variable(self, name: str) -> "Scope":
        return replace(self.with_values(f"U({name})", f"bits({name})"), variables=(*self.variables, name))

    def with_counter(self, name: str, size: Size) -> "Scope":
        return replace(self, counters=(*self.counters, Counter(name, size)), points=self.points * size)
