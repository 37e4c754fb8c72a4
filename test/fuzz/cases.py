"""Random kernels with no undefined behaviour, whose results are exact in any order.

Arithmetic is unsigned, and floating-point values are small integers. support.hpp has the names that they use.
"""

from dataclasses import dataclass, replace
from random import Random

from tree import Node, statement, value

ELEMENTS = ["unsigned char", "short", "int", "unsigned", "long", "float", "float", "double"]
INDEX_TYPES = ["int", "int", "long", "unsigned", "std::size_t"]
SIZES = [1, 2, 3, 7, 16, 33, 64, 100, 130, 257]
INPUTS = ["a", "b", "c"]


@dataclass(frozen=True)
class Scope:
    counters: tuple[tuple[str, str], ...] = ()  # each with the size that it stays below
    values: tuple[str, ...] = ()  # of type U
    variables: tuple[str, ...] = ()  # the values that may be assigned
    arrays: tuple[str, ...] = ()  # private, of 12 elements
    exits: tuple[str, ...] = ()
    depth: int = 0

    def inside(self, *exits: str) -> "Scope":
        return replace(self, depth=self.depth + 1, exits=exits or self.exits)

    def with_variable(self, name: str) -> "Scope":
        return replace(self, values=(*self.values, name), variables=(*self.variables, name))

    def with_counter(self, name: str, size: str) -> "Scope":
        return replace(self, counters=(*self.counters, (name, size)))


class Generator:
    """Expressions, and statements whose only effects are those of `effect`."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.names = 0

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def load(self, scope: Scope) -> Node:
        array = self.random.choice(INPUTS)
        if not scope.counters or self.random.random() < 0.2:
            return value(f"U({array}[", self.expression(scope, 1), " % U(length)])")
        (v, v_size), (w, w_size) = self.random.choices(scope.counters, k=2)
        if self.random.random() < 0.1:
            return value(f"{v} > 0 ? U({array}[{v} - 1]) : 7U")
        forms = [v, v, f"{v} + 1", f"2 * {v}", f"{v} + {w}", f"{v_size} - 1 - {v}", f"{v} / 2", "3"]
        return value(f"U({array}[{self.random.choice(forms + 4 * [f'{v} * {w_size} + {w}'])}])")

    def leaf(self, scope: Scope) -> Node:
        if self.random.random() < 0.4:
            return self.load(scope)
        if scope.arrays and self.random.random() < 0.3:
            return value(f"{self.random.choice(scope.arrays)}[", self.leaf(replace(scope, arrays=())), " % 12]")
        constant = f"{self.random.choice([0, 1, 2, 5, 255, 1 << 31, 0xFFFFFFFF])}U"
        return value(self.random.choice([constant, "U(m)", *scope.values, *(f"U({v})" for v, _ in scope.counters)]))

    def expression(self, scope: Scope, depth: int = 2) -> Node:
        if depth == 0 or self.random.random() < 0.2:
            return self.leaf(scope)
        x, y = self.expression(scope, depth - 1), self.expression(scope, depth - 1)
        narrow = self.random.choice(["signed char", "unsigned char", "short", "bool"])
        forms: list[list[str | Node]] = [[x, f" {sign} ", y] for sign in "++-**^&|"]
        forms += [
            [x, self.random.choice([" / (", " % ("]), y, " % 9 + 1)"],
            [x, self.random.choice([" << ", " >> "]), y, " % 32"],
            [self.condition(scope, depth - 1), " ? ", x, " : ", y],
            [self.random.choice(["U(std::min(", "U(std::max(", "mix(U(0), mix("]), x, ", ", y, "))"],
            [f"U(static_cast<{narrow}>(", x, "))"],
            ["U((long(int(", x, ")) * 3 - ", y, ") / 7 >> 2)"],
            ["U(std::abs(float(", x, " % 512) * 0.5F - float(", y, " % 64)))"],
            ["U(pair{", x, ", ", y, "}.swapped().difference())"],
            ["[&](U z) { return z % 3 ? z : ", x, "; }(", y, ")"],
        ]
        return value(*self.random.choice(forms))

    def condition(self, scope: Scope, depth: int = 1) -> Node:
        x = self.expression(scope, depth)
        forms: list[list[str | Node]] = [[x, " % 3 == 0"], [x, " % 4 != 1"], [x, " < ", self.leaf(scope)]]
        if scope.counters:
            (v, size), (w, _) = self.random.choices(scope.counters, k=2)
            forms += [
                [f"int({v}) + 1 < {size}"],
                [f"{v} != 0"],
                [f"long({v}) <= long({w})"],
                [f"{v} >= 2 && ", x, " % 2"],
            ]
        return Node(["(", *self.random.choice(forms), ")"], "(true)")

    def header(self, counter: str, size: str, plain: bool = False) -> str:
        """Of a loop whose counter stays in [0, size)."""
        t = self.random.choice(INDEX_TYPES)
        forms = [f"{t} @ = 0; @ < {t}({size}); ++@"] * 4
        if not plain:
            forms += [
                f"int @ = {size} - 1; @ >= 0; --@",
                f"{t} @ = 1; @ <= {t}({size} - 1); @++",
                f"{t} @ = 0; @ < {t}({size}); @ += 3",
                f"{t} @ = 0; @ != {t}({size}); ++@",
            ]
        return f"for ({self.random.choice(forms).replace('@', counter)})"

    def loop(self, scope: Scope) -> Node:
        counter = self.name("k")
        inner = scope.inside("break", "continue")
        size = self.random.choice(["m", "m", "p", "4"] if len(scope.counters) < 2 else ["4", "3"])
        kind = self.random.random()
        body = self.block(inner.with_counter(counter, size))
        if kind < 0.65:
            return statement(self.header(counter, size), body)
        if kind < 0.85:
            limit = f"U({scope.counters[0][0]})" if scope.counters and kind < 0.75 else self.leaf(scope)
            return statement(
                f"for (int {counter} = 0, end = int(", limit, f" % U({size})); {counter} < end; ++{counter})", body
            )
        return statement(
            f"{{ int {counter} = -1; while (++{counter} < {size} && ", self.condition(scope), ")", body, "}"
        )

    def effect(self, scope: Scope) -> Node:
        raise NotImplementedError

    def step(self, scope: Scope) -> Node:
        kind = self.random.random() * (0.5 if scope.depth >= 3 else 1)
        if kind < 0.2 and scope.variables:
            target = self.random.choice(scope.variables)
            return statement(target, self.random.choice([" = ", " += ", " += ", " ^= "]), self.expression(scope), ";")
        if kind < 0.25 and scope.arrays:
            array = self.random.choice(scope.arrays)
            return statement(f"{array}[", self.leaf(scope), " % 12] += ", self.expression(scope, 1), ";")
        if kind < 0.45 or not scope.exits and kind < 0.5:
            return self.effect(scope)
        if kind < 0.5:
            return statement("if ", self.condition(scope), f" {self.random.choice(scope.exits)};")
        if kind < 0.65:
            otherwise = statement("else ", self.block(scope.inside())) if self.random.random() < 0.4 else ""
            return statement("if ", self.condition(scope), self.block(scope.inside()), otherwise)
        if kind < 0.7:
            first, second = self.block(scope.inside()), self.block(scope.inside())
            return statement("switch (", self.leaf(scope), " % 4) { case 0: ", first, "case 2: ", second, "break; }")
        return self.loop(scope)

    def block(self, scope: Scope) -> Node:
        parts: list[str | Node] = ["{\n"]
        if self.random.random() < (0.9 if scope.depth == 0 else 0.3):
            variable = self.name("v")
            parts += [f"U {variable} = ", self.expression(scope, 1), ";\n"]
            scope = scope.with_variable(variable)
        if self.random.random() < 0.08:
            scope = replace(scope, arrays=(*scope.arrays, self.name("own")))
            parts.append(f"U {scope.arrays[-1]}[12] = {{1, 2}};\n")
        parts += [self.step(scope) for _ in range(self.random.randint(1, 3 if scope.depth == 0 else 2))]
        return Node([*parts, self.effect(scope) if scope.depth == 0 else "", "}"])

    def function(self, kernel: list[str | Node]) -> Node:
        """The body of a function of the sizes n, m and p, which shows all that `kernel` may have changed."""
        parts: list[str | Node] = ["const int length = length_for(n, m, p);\n"]
        for array in [*INPUTS, "point", "row", "column", "bins"]:
            access = self.random.choice(["auto& @ = @_data", "auto* @ = @_data.data()", "std::span @(@_data)"])
            parts.append(f"auto {array}_data = filled<{self.random.choice(ELEMENTS)}>(length, {len(parts)}); ")
            parts.append(access.replace("@", array) + ";\n")
        parts += ["const std::vector<int> order = shuffled(n);\ntotals t;\n", *kernel]
        return Node([*parts, "\nshow(point_data, row_data, column_data, bins_data, t);\n"])


class LoopGenerator(Generator):
    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.point = random.choice(["i", "i", "i", "n - 1 - i", "2 * i + 1", "order[i]"])
        self.best = random.choice(["<", "<=", ">", ">="])
        self.bin_update = random.choice(["@ += small(@, #)", "@ = std::max(@, small(@, #))"])

    def own_element(self, scope: Scope) -> str:
        along = [v for v, size in scope.counters if size == "m"]
        places = [f"point[{self.point}]"] + [f"row[i * m + {v}]" for v in 3 * along]
        return self.random.choice(places + [f"column[{v} * n + i]" for v in along])

    def effect(self, scope: Scope) -> Node:
        x, own = self.expression(scope), self.own_element(scope)
        if self.random.random() < 0.6:
            forms: list[list[str | Node]] = [
                [f"put({own}, ", x, ");"],
                [f"put({own}, ", x, ");"],
                [f"put({own}, ", x, ");"],
                [f"{own} += small({own}, ", x, ");"],
                [f"put({own}, U({self.own_element(scope)}) + ", x, ");"],
                ["put(row[i * m + ", self.leaf(scope), " % U(m)], ", x, ");"],
            ]
            return statement(*self.random.choice(forms))
        before, after = self.bin_update.replace("@", "bins[bin]").split("#")
        forms = [
            ["t.sum += ", x, ";"],
            ["t.real_sum += ", x, " % 64;"],
            ["t.bits ^= ", x, ";"],
            ["t.least = std::min(t.least, U(", x, "));"],
            ["{ const U x = ", x, f" % 50; if (x {self.best} t.best) t.best = x, t.place = long(i); }}"],
            ["t.last = ", x, ";"],
            ["if ", self.condition(scope), " t.found = true;"],
            ["{ const U bin = ", self.leaf(scope), f" % 37; {before}", x, f"{after}; }}"],
            ["std::atomic_ref(t.count) += ", x, ";"],
            ["if (i == 1 && ", self.condition(scope), ') std::printf("%u\\n", U(', x, "));"],
        ]
        return statement(*self.random.choice(forms))

    def nest(self) -> list[str | Node]:
        """Apart from the first, the shapes are those that a schedule looks for."""
        outer = Scope(exits=("continue",)).with_counter("i", "n")
        shape = self.random.choice(["free", "free", "free", "map", "pair", "rows", "product"])
        head = "[[parallel]] " + self.header("i", "n", plain=shape == "product")
        grid = outer.with_counter("j", "m")
        if shape == "free":
            return [head, self.block(outer)]
        if shape == "map":
            return [head, "{", self.effect(outer), self.effect(outer), "}"]
        if shape == "pair":
            return [head, self.header("j", "m"), "{", self.effect(grid), self.effect(grid), "}"]
        t = self.random.choice(["U", "float", "double"])
        if shape == "rows":
            finish = self.effect(replace(outer, values=("U(s)",)))
            term = self.expression(grid, 1)
            return [head, f"{{ {t} s = 1; {self.header('j', 'm')} s += {t}(", term, " % 64);", finish, "}"]
        left, right = self.random.choice(["i * p + k", "k * n + i"]), self.random.choice(["k * m + j", "j * p + k"])
        term = value(f"{t}(a[{left}]) * {t}(b[{right}])")
        inner = f"{{ {t} s = 0; {self.header('k', 'p', plain=True)} s += "
        return [
            head,
            self.header("j", "m", plain=True),
            inner,
            term,
            ";",
            self.effect(replace(grid, values=("U(s)",))),
            "}",
        ]

    def with_race(self) -> list[str | Node]:
        """Iterations 0 and 1 meet, in a way that only the data shows."""
        race = self.random.choice(["shared[clash(order, i)] = U(i) + 1;", "shared[i] = shared[clash(order, i)] + 1;"])
        rest = self.block(Scope(exits=("continue",)).with_counter("i", "n"))
        return ["std::vector<U> shared(n);\n[[parallel]] ", self.header("i", "n", plain=True), "{", race, rest, "}"]


class LaunchGenerator(Generator):
    """n groups of m work-items. Barriers stand only where all of a group agree, though pcc cannot always see that."""

    def effect(self, scope: Scope) -> Node:
        x = self.expression(scope)
        forms: list[list[str | Node]] = [
            ["put(row[id], U(row[id]) + ", x, ");"],
            ["std::atomic_ref(t.count) += ", x, ";"],
        ]
        return statement(*self.random.choice(forms))

    def common_value(self, common: Scope) -> Node:
        x = self.random.choice(["U(group)", "U(id / m)", "U(a[group])", "U(p)", "verdict", *common.values])
        return value(x, f" + {self.random.randint(0, 3)}")

    def exchange(self, scope: Scope, shuffles: bool) -> Node:
        target, x, y = self.random.choice(scope.variables), self.expression(scope, 1), self.expression(scope, 1)
        wait = "context.barrier();"
        forms: list[list[str | Node]] = [
            ["tile[me] = ", x, f"; {wait} {target} += tile[", y, f" % U(m)]; {wait}"],
            ["if (me == 0) tile[0] = ", x, f"; {wait} verdict = tile[0]; {wait}"],
            [
                f"tile[me] = 0; {wait} std::atomic_ref(tile[",
                y,
                " % U(m)]) += ",
                x,
                f"; {wait} {target} ^= tile[me]; {wait}",
            ],
        ]
        if shuffles:
            forms += [
                [f"{target} += context.sub_group_shuffle(U(", x, "), ", y, ");"],
                [f"if (context.sub_group_id() == verdict % 2) {target} += context.sub_group_sum(U(", x, "));"],
            ]
        return statement(*self.random.choice(forms))

    def together(self, scope: Scope, common: Scope, shuffles: bool) -> Node:
        parts: list[str | Node] = ["{\n"]
        for _ in range(self.random.randint(2, 4 if common.depth == 0 else 3)):
            kind = self.random.random() * (0.65 if common.depth >= 2 else 1)
            test = Node(["(", self.common_value(common), f" % {self.random.randint(2, 3)} == 0)"], "(true)")
            if kind < 0.3:
                parts.append(self.exchange(scope, shuffles))
            elif kind < 0.55:
                parts.append(self.step(scope))
            elif kind < 0.65:
                parts.append(statement("if ", test, "{", self.effect(scope), f"{self.random.choice(common.exits)}; }}"))
            elif kind < 0.8:
                first, second = (self.together(scope, common.inside(), shuffles) for _ in range(2))
                parts.append(statement("if ", test, first, statement("else ", second)))
            else:
                k = self.name("round")
                inner = replace(common.inside("break", "continue", "return"), values=(*common.values, k))
                body = self.together(replace(scope, values=(*scope.values, k)), inner, shuffles)
                parts.append(statement(f"for (U {k} = 0; {k} < ", self.common_value(common), f" % 4; ++{k})", body))
        return Node([*parts, "}"])

    def kernel(self, shuffles: bool) -> list[str | Node]:
        scope = (
            Scope(counters=(("me", "m"), ("group", "n")), arrays=("own",), depth=2)
            .with_variable("x")
            .with_variable("y")
        )
        return [
            "pcc::launch(pcc::grid{n * m}.with_local(m), [&](pcc::kernel_context context) {\n",
            self.random.choice(["auto tile = context.local_array<U>(m);", "auto tile = context.local_array<U, 64>();"]),
            "\nconst std::size_t id = context.global_id(0), me = context.local_id(0), group = context.group_id(0);\n",
            "U x = U(id), y = 3, verdict = 0, own[12] = {};\n",
            self.together(scope, Scope(exits=("return",)), shuffles),
            "put(column[id], x * 5 + y + own[1]);\n});",
        ]


@dataclass
class Case:
    seed: int
    sizes: tuple[int, int, int]
    body: Node
    has_race: bool = False


def make_case(seed: int) -> Case:
    random = Random(seed)
    kind = random.random()
    if kind < 0.2:
        groups, size = LaunchGenerator(random), random.choice([1, 3, 20, 32, 64])
        return Case(
            seed, (random.randint(1, 4), size, random.choice(SIZES[:5])), groups.function(groups.kernel(size % 32 == 0))
        )
    loops = LoopGenerator(random)
    n, m, p = random.choice([*SIZES, 1000]), random.choice(SIZES), random.choice(SIZES[:8])
    if kind < 0.28:
        return Case(seed, (max(n, 2), m, p), loops.function(loops.with_race()), has_race=True)
    return Case(seed, (n, m, p), loops.function(loops.nest()))
