"""Random statements. In a form, $b stands for a block, $v for a variable and $o for a private array."""

from dataclasses import replace

from expressions import Expressions
from model import Scope, Size, as_size
from tree import Node, Parts, statement

INDEX_TYPES = ["int", "int", "int", "long", "U", "std::size_t"]
VARIABLE_TYPES = ["U", "U", "U", "int", "UL", "short", "UC"]
ODD_HEADERS = [
    "int @ = # - 1; @ >= 0; --@",
    "$T @ = #; @-- > 0;",
    "$T @ = # - 1; @ > 0; @--",
    "$T @ = 1; @ <= $T(# - 1); @++",
    "$T @ = 0; @ < $T(#); @ += 3",
    "$T @ = 0; @ != $T(#); ++@",
    "$T @ = 0; @ + 1 < $T(#); ++@",
    "$T @ = p; @ < $T(#); ++@",
    "long @ = # - 1; @ > p; @ -= 2",
    "int @ = 0; # - 2 > @; @ = @ + 1",
    "int @ = # / 2; @ < #; @ += p",
]
ASSIGNMENTS = [
    *(f"$v {sign} $x;" for sign in ("=", "=", "+=", "+=", "-=", "^=", "*=", "|=")),
    "$v >>= $l % 8;",
    "{ auto& r = $v; r += $x; r ^= 5U; }",
    "{ U s = $l, t = $l; ($c ? s : t) += 3; std::swap(s, t); $v += s - 2 * t; }",
    "{ U s = $l; const U t = s++; $v += ++s * t; }",
    "$c && ($v += $l, true);",
    "[&] { if $c return; $v += $x; }();",
    "{ U s = $l; { const on_exit_step last{s}; s += $x; } $v ^= s; }",
]
ARRAY_STATEMENTS = [
    "$o[$l % 12] += $x;",
    "$o[3] = $x;",
    "{ U* q = $o + $l % 8; *q++ += $l; q[2] ^= *q; }",
    "for (U& each : $o) each = each * 3 + 1;",
    "{ U* q = $c ? $o + 5 : $o; q[$l % 7] = $x; }",
]


class Statements(Expressions):
    """Their only effects outside an iteration are those of `effect`."""

    def effect(self, scope: Scope) -> Node:
        raise NotImplementedError

    def part(self, letter: str, scope: Scope, depth: int) -> str | Node:
        match letter:
            case "b":
                return self.block(scope.inside())
            case "e":
                return self.effect(scope)
            case "v":
                return self.pick(scope.variables)
            case "o":
                return self.pick(scope.arrays)
        return super().part(letter, scope, depth)

    def line(self, form: str, scope: Scope, depth: int = 2) -> Node:
        return statement(*self.fill(form, scope, depth))

    def header(self, counter: str, size: Size, oddness: float = 0.35) -> str:
        """Of a loop whose counter stays in [0, size)."""
        form = self.pick(ODD_HEADERS) if self.chance(oddness) else "$T @ = 0; @ < $T(#); ++@"
        t = "short" if size.most < 100 and self.chance(0.03) else self.pick(INDEX_TYPES)
        form = form.replace("$T(#)", "#") if t == "int" else form
        return f"for ({form.replace('@', counter).replace('$T', t).replace('#', str(size))})"

    def dependent_header(self, counter: str, size: Size, scope: Scope) -> str:
        """Of a loop in [0, size) whose range follows another's counter."""
        other = f"int({self.pick(scope.counters)})"
        forms = [
            f"@ = {other}; @ < #; ++@",
            f"@ = {other} + 1; @ < #; ++@",
            f"@ = 0; @ < std::min({other}, #); ++@",
            f"@ = std::max({other} - 2, 0); @ < std::min({other} + 3, #); ++@",
            f"@ = 0; @ < # - {other}; ++@",
            f"@ = {other} % 2; @ < #; @ += 2",
        ]
        return f"for (int {self.pick(forms).replace('@', counter).replace('#', str(size))})"

    def inner_size(self, scope: Scope) -> Size | None:
        sizes = [self.m, self.m, self.m, self.p, self.p, as_size(self.pick([2, 3, 4, 20]))]
        sizes = [size for size in sizes if (scope.points * size).fits()]
        return self.pick(sizes) if sizes else None

    def loop(self, scope: Scope) -> Node:
        k, size = self.name("k"), self.inner_size(scope)
        if size is None:
            return self.effect(scope)
        body = self.block(scope.inside("break", "continue").with_counter(k, size))
        kind = self.random.random()
        if kind < 0.6:
            return statement(self.header(k, size), body)
        if kind < 0.72:
            return statement(self.dependent_header(k, size, scope), body)
        before, after = self.pick(
            [
                (f"for (int {k} = 0, end = int($l % U({size})); {k} < end; ++{k})", ""),
                (f"for (int {k} = int($l % U({size})); {k} < {size}; {k} = 2 * {k} + 1)", ""),
                (f"{{ int {k} = -1; while (++{k} < {size} && $c)", "}"),
                (f"{{ int {k} = 0; do", f"while (++{k} < {size} && $c); }}"),
                (f"{{ int {k} = 0; for (; {k} < {size}; ++{k})", f"$v += U({k}); }}" if scope.variables else "}"),
            ]
        )
        return statement(*self.fill(before, scope), body, *self.fill(after, scope))

    def choice(self, scope: Scope) -> Node:
        if self.chance(0.06):
            label = self.name("skip")
            inner = replace(scope, exits=(*scope.exits, f"goto {label}"))
            return self.line(f"{{ if $c goto {label}; $b {label}:; }}", inner)
        forms = ["if $c $b"] * 5 + ["if $c $b else $b"] * 3
        forms += [
            "switch ($l % 4) { case 0: $b case 2: $b break; }",
            "switch ($i % 3) { default: $b break; case -1: $b }",
        ]
        return self.line(self.pick(forms), scope, 1)

    def step(self, scope: Scope) -> Node:
        kind = self.random.random() * (0.58 if scope.depth >= 2 else 1)
        if kind < 0.2 and scope.variables:
            return self.line(self.pick(ASSIGNMENTS), scope)
        if kind < 0.27 and scope.arrays:
            return self.line(self.pick(ARRAY_STATEMENTS), scope, 1)
        if kind < 0.52 or (not scope.exits and kind < 0.58):
            return self.effect(scope)
        if kind < 0.58:
            return self.line(f"if $c {self.pick(scope.exits)};", scope, 1)
        return self.choice(scope) if kind < 0.75 else self.loop(scope)

    def block(self, scope: Scope) -> Node:
        parts: Parts = ["{\n"]
        if self.chance(0.8 if scope.depth == 0 else 0.25):
            variable = self.name("v")
            parts += self.fill(f"{self.pick(VARIABLE_TYPES)} {variable} = $x;\n", scope)
            scope = scope.with_variable(variable)
        if self.chance(0.07):
            scope = replace(scope, arrays=(*scope.arrays, self.name("own")))
            parts.append(f"U {scope.arrays[-1]}[12] = {{1, 2}};\n")
        parts += [self.step(scope) for _ in range(self.random.randint(1, 3 if scope.depth == 0 else 2))]
        return Node([*parts, self.effect(scope) if scope.depth == 0 else "", "}"])
