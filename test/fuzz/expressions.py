"""Random expressions of type U, with no side effect, no undefined behaviour and no rounding.

In a form, $x stands for an expression, $l for a leaf, $c for a condition, $i for a signed integer in [-500, 500], $r
for a floating-point type, and $n for a narrow integer type. support.hpp has the other names.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import TypeVar

from model import IN_ROWS, Array, Scope, Size, as_size
from tree import Node, Parts, value

T = TypeVar("T")

CONSTANTS = ["0U", "1U", "2U", "5U", "255U", "0x80000000U", "0xFFFFFFFFU", "U('a')", "U(-2147483647 - 1)", "U(true)"]
ARITHMETIC = [
    *(f"$x {sign} $x" for sign in "++-**^&|"),
    "$x / ($x % 9 + 1)",
    "$x % ($x % 9 + 1)",
    "$x << $x % 32",
    "$x >> $x % 32",
    "$c ? $x : $x",
    "U($c)",
    "~$x",
    "-$x",
    "U(std::min($x, $x))",
    "U(std::max($x, $x))",
    "U(static_cast<$n>($x))",
]
CONVERSIONS = [
    "U((long(int($x)) * 3 - $x) / 7 >> 2)",
    "U($i / (int($l % 5) - 7) + $i % 7)",
    "U(int($x) >> $l % 32)",
    "U(int($x) / 4 + int($x) % 8)",
    "U(long(int($x) << $l % 32) >> 20)",
    "U((0x9E3779B97F4A7C15UL * $x + (0UL - $x)) >> $l % 64)",
    "U((0UL - $x) / (1UL + $l) % 1000003)",
    "U(static_cast<$n>($x) * static_cast<signed char>($l) >> 3)",
    "U(static_cast<$n>($x) < static_cast<$n>($x))",
    "U(int($x) < int($x)) + 2 * U(long(int($x)) < $l)",
    "U((-9223372036854775807L - 1 + $x) >> 61)",
    "U(std::abs($i)) + U(std::clamp($i, -3, 90))",
    "U(long(float($x)) >> 4)",
    "U(long(double(0UL - $x) * 0x1p-20))",
    "U(std::abs($r($x % 512) * 0.5F - $r($x % 64)))",
    *(f"U(long(std::{f}($r($i) / 4)))" for f in ("floor", "ceil", "trunc", "round", "rint", "lround")),
    *(f"U(long(std::{f}($r($i), $r(int($l % 9) + 1))))" for f in ("fmod", "remainder", "fmin", "fmax", "fdim")),
    "U(long(std::fma($r($i), $r($i), std::copysign(3.0, $r($i)))))",
    "U(std::sqrt(double($x % 4096))) + U(std::ldexp(1.0F, int($l % 20)))",
    "U(or_nan<$r>($x) < 9) + 2 * U(!(or_nan<$r>($x) >= 9)) + 4 * U(std::isnan(or_nan<$r>($l)))",
    "U(std::signbit(-$r($x % 2))) + 2 * U(std::isinf($r($l % 2) * 3e38F * 2.0F))",
    "std::bit_cast<U>(float($i) * 0.1F) + std::bit_cast<U>(1e-45F * float($l % 9))",
    "U(std::bit_cast<unsigned long>(double($i) / 3) >> 20)",
    "U(int(static_cast<_Float16>(float($x % 5000))))",
    *(f"U(std::{f}($x))" for f in ("popcount", "countl_zero", "countr_zero", "bit_width")),
    "U(std::countl_one(static_cast<unsigned char>($x))) + U(std::countr_zero(0UL + $l))",
    "U((static_cast<unsigned __int128>(0UL - $x) * (0x9E3779B97F4A7C15UL + $l)) >> (40 + $l % 50))",
    "U((static_cast<__int128>($i) * 0x7000000000000000L - $l) / 1000003 >> 30)",
    "std::rotl($x, $i)",
]
OBJECTS = [
    "mix($x, $x)",
    "mix($x)",
    "table[$x % 5] + U(letters[$l % 7]) + global",
    "pair{$x, $x}.swapped().difference()",
    "pair{$x, $l}.*($c ? &pair::first : &pair::second)",
    "($c ? pair{$l, 3} : pair{4, $l}).difference()",
    "(pair{$x, $l} + pair{$l, 1}).second",
    "derived($x, $l).both()",
    "fields($x, $i).folded()",
    "U(next(colour($x % 3)))",
    "byte_of($x, $l % 4)",
    "counted($x, $c)",
    "first_above($x % 40, $l)",
    "sum_of($x, short($l), 2L)",
    "twice([&](U e) { return e + $l; }, $x)",
    "[&](U e) { return e % 3 ? e : $x; }($x)",
    "[t = $x](auto e) mutable { t += e; return t * t; }($l)",
]
LIBRARY = [
    "std::gcd($x % 1000, $l % 60)",
    "std::array<U, 3>{$x, $l, 7}[$l % 3]",
    "U(std::max({$x, $l, 9U}))",
    "U(std::pair($x % 3, $l) < std::pair($l % 3, $l))",
    "std::get<1>(std::tuple($l, $x))",
    "($c ? std::optional<U>($x) : std::nullopt).value_or($l)",
    "either($x)",
    "median($x, $l, $l)",
    "U(long((std::complex<float>($i, 1) * std::complex<float>(2, $i)).real()))",
]


class Expressions:
    def __init__(self, random: Random, sizes: Sequence[Size]) -> None:
        self.random = random
        self.n, self.m, self.p = sizes
        self.names = 0
        # Most cases keep to a part of the language, so that they stay simple enough for the passes to take.
        self.forms = [ARITHMETIC] * 6 + [f for f in (CONVERSIONS, CONVERSIONS, OBJECTS, LIBRARY) if self.chance(0.35)]
        self.irregularity = self.pick([0, 0, 0.1, 0.25])

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, options: Sequence[T]) -> T:
        return self.random.choice(options)

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def part(self, letter: str, scope: Scope, depth: int) -> str | Node:
        match letter:
            case "x":
                return self.expression(scope, depth)
            case "l":
                return self.leaf(scope)
            case "c":
                return self.condition(scope, depth)
            case "i":
                return Node(["(int(", self.expression(scope, depth), " % 1001) - 500)"])
            case "r":
                return self.pick(["float", "double"])
        return self.pick(["signed char", "unsigned char", "short", "unsigned short", "bool"])

    def fill(self, form: str, scope: Scope, depth: int = 1) -> Parts:
        pieces = re.split(r"\$(\w)", form)
        return [self.part(piece, scope, depth) if k % 2 else piece for k, piece in enumerate(pieces)]

    def regular_element(self, array: Array, scope: Scope) -> str:
        v, w = self.random.choices(scope.counters, k=2)
        places = [
            *[(f"{v}", v.size)] * 4,
            *[(f"{v} * {w.size} + {w}", v.size * w.size)] * 6,
            (f"{v} + 1", v.size + 1),
            (f"2 * {v}", v.size * 2),
            (f"{v} + {w}", v.size + w.size),
            (f"{v} + {self.p}", v.size + self.p),
            (f"{v.size} - 1 - {v}", v.size),
            (f"{v} / 2", v.size),
            (f"({v} + 1) % {v.size}", v.size),
            (f"std::min<long>({v} + 2, {v.size} - 1)", v.size),
            (f"{v} & ~3", v.size),
            ("3", as_size(4)),
            (f"{self.p} - 1", self.p),
        ]
        if self.chance(0.12):
            guarded = [(f"{v} > 0", f"{v} - 1"), (f"{v} + 2 < {v.size}", f"{v} + 2"), (f"U({v}) - 1 < 9", f"{v} - 1")]
            guarded += [(f"long({v}) >= long({w})", f"{v} - {w}"), (f"{v} != {v.size} - 1", f"{v} + 1")]
            guard, index = self.pick(guarded)
            return f"{guard} ? {array.read(index, v.size)} : 7U"
        return array.read(*self.pick([place for place in places if place[1].fits()]))

    def load(self, scope: Scope) -> Node:
        array = self.pick(scope.inputs)
        # The host must be able to work out which rows a loop reaches.
        if scope.counters and (array.holder == IN_ROWS or not self.chance(self.irregularity)):
            return value(self.regular_element(array, scope))
        size = self.pick([self.n, self.m, as_size(29)])
        # An element may name its index twice, so the index is text.
        return value(array.read(f"{self.expression(scope, self.pick([0, 0, 1]))} % U({size})", size))

    def leaf(self, scope: Scope) -> Node:
        if self.chance(0.45):
            return self.load(scope)
        if scope.arrays and self.chance(0.3):
            return value(f"{self.pick(scope.arrays)}[", self.leaf(replace(scope, arrays=())), " % 12]")
        counters = [f"U({v})" for v in scope.counters]
        return value(self.pick([self.pick(CONSTANTS), "U(m)", *scope.values, *scope.values[-2:], *counters]))

    def expression(self, scope: Scope, depth: int = 2) -> Node:
        if depth <= 0 or self.chance(0.25):
            return self.leaf(scope)
        return value(*self.fill(self.pick(self.pick(self.forms)), scope, depth - 1))

    def condition(self, scope: Scope, depth: int = 1) -> Node:
        forms = ["$x % 3 == 0", "$x % 4 != 1", "$x < $l", "p > 2"]
        if depth > 0:
            forms += ["$c && $c", "$c || !$c"]
        if scope.counters:
            v, w = self.random.choices(scope.counters, k=2)
            forms += [f"int({v}) + 1 < {v.size}", f"{v} != 0", f"long({v}) <= long({w})", f"{v} >= 2 && $x % 2"]
            forms += [f"{v} % 2 == 1", f"{v} == 0 || {v} == {v.size} - 1", f"long({v}) == long({w}) + 1"]
        return Node(["(", *self.fill(self.pick(forms), scope, depth - 1), ")"], "(true)")
