"""Marked loop nests: in a free form, and in each shape that a pass looks for."""

from dataclasses import replace

from loops import Loops
from model import CHECKED, POINTER, SPAN, VECTOR, Scope, Size, as_size
from reductions import INTEGERS
from tree import Parts, statement


class Nests(Loops):
    def marked(self, oddness: float = 0.3) -> str:
        return "[[parallel]] " + self.header("i", self.n, oddness)

    def free(self, outer: Scope) -> Parts:
        return [self.marked(), self.block(outer)]

    def called(self, outer: Scope) -> Parts:
        """The marked loop is in a template, or runs on the host's threads."""
        if self.chance(0.3):
            scope = outer.with_values("unseen(U(i))") if self.chance(0.7) else outer
            return ['[[parallel("cpu", "independent")]] ', self.header("i", self.n), self.block(scope)]
        return ["for_each_index(n, [&](auto i) ", self.block(replace(outer, exits=("return",))), ");"]

    def stream(self, outer: Scope) -> Parts:
        return [self.marked(), "{", self.effects(outer), "}"]

    def elements(self, outer: Scope) -> Parts:
        """Over pointers or a range."""
        array = self.out.point
        if array.holder not in (POINTER, SPAN, VECTOR):
            return self.stream(outer)
        self.out.place, first = "i", f"&{array.at(0, self.n)}"
        head = self.pick(
            [
                f"(auto& each : std::span({first}, n)) {{ const long i = &each - {first};",
                f"(auto* at = {first}; at != {first} + n; ++at) {{ auto& each = *at; const long i = at - {first};",
                f"(int i = 0, back = n - 1; i < n; ++i, --back) {{ auto& each = ({first})[n - 1 - back];",
            ]
        )
        update = self.line(f"each = {array.type}(({array.as_unsigned('each')} + $x) % 1000);", outer)
        return [f"[[parallel]] for {head}", update, self.effect(outer), "}"]

    def adjacent(self, outer: Scope) -> Parts:
        """Loops with one header, which may be fused."""
        head, parts = self.marked(0.15), []
        for k in range(self.pick([2, 2, 3])):
            scope = self.start_nest() if k > 0 else outer
            self.out.kinds = self.pick([["own"], ["own"], ["own", "fold"]])
            parts.append(statement(head, "{", self.effects(scope.with_values(*self.earlier_results())), "}"))
        return [*parts]

    def earlier_results(self) -> list[str]:
        mine = [name for name, _, _ in self.out.accumulators]
        return [f"bits({name})" for name in self.shown[-2:] if name not in mine and name.startswith("r")]

    def plane(self, outer: Scope) -> Parts:
        grid = outer.with_counter("j", self.m)
        inner = self.dependent_header("j", self.m, outer) if self.chance(0.25) else self.header("j", self.m, 0.2)
        body = self.block(grid.inside()) if self.chance(0.2) else self.effects(grid)
        return [self.marked(0.2), inner, "{", body, "}"]

    def tiles(self, outer: Scope) -> Parts:
        side = self.pick(["4", "16", "p"])
        head = f"[[parallel]] for (int tile = 0; tile < n; tile += {side})"
        self.out.kinds = [kind for kind in self.out.kinds if kind != "print"]
        return [head, f"for (int i = tile; i < std::min(tile + {side}, n); ++i)", self.block(outer.inside())]

    def transpose(self, outer: Scope) -> Parts:
        across = "i * m + j" if self.out.by_columns else "j * n + i"
        reads = [self.pick(outer.inputs).read(across, self.n * self.m) for _ in range(self.pick([1, 1, 2]))]
        grid = outer.with_counter("j", self.m)
        store = self.line(f"{self.in_plane('j')} = {self.out.plane.type}(({' + '.join(reads)} + $l) % 1000);", grid)
        more = self.effect(grid.with_values(*reads)) if self.chance(0.4) else ""
        return [self.marked(0.1), self.header("j", self.m, 0.1), "{", store, more, "}"]

    def stencil(self, outer: Scope, axes: list[tuple[str, Size]]) -> Parts:
        source, target, volume = self.pick(outer.inputs), self.out.plane, as_size(1)
        for _, size in axes:
            volume *= size
        border = self.pick(["skip", "skip", "guard", "clamp", "wrap"])

        def place(moved: int = -1, by: int = 0) -> str:
            text = "0"
            for k, (v, size) in enumerate(axes):
                forms = {"clamp": f"std::clamp({v} + {by}, 0, {size} - 1)", "wrap": f"({v} + {size} + {by}) % {size}"}
                text = f"({text}) * {size} + ({forms.get(border, f'{v} + {by}') if k == moved else v})"
            return text

        places = [place(k, by) for k in range(len(axes)) for by in (-1, 1) if self.chance(0.85)]
        total = " + ".join(f"{k + 1} * {source.read(each, volume)}" for k, each in enumerate([place(), *places]))
        edge = int(border == "skip")
        heads = "".join(f"for (int {v} = {edge}; {v} < {size} - {edge}; ++{v})" for v, size in axes)
        inside = " && ".join(f"{v} > 0 && {v} < {size} - 1" for v, size in axes) if border == "guard" else "true"
        store = f"{target.at(place(), volume)} = {target.type}(s % 1000);"
        for v, size in axes[1:]:
            outer = outer.with_counter(v, size)
        more = self.fold(outer.with_values("s")) if self.chance(0.3) else ""
        return [f"[[parallel]] {heads} if ({inside}) {{ const U s = {total};", statement(store), more, "}"]

    def line_stencil(self, outer: Scope) -> Parts:
        return self.stencil(outer, [("i", self.n)])

    def plane_stencil(self, outer: Scope) -> Parts:
        return self.stencil(outer, [("i", self.n), ("j", self.m)])

    def box_stencil(self, outer: Scope) -> Parts:
        return self.stencil(outer, [("i", self.n), ("j", self.m), ("k", self.p)])

    def flat(self, outer: Scope) -> Parts:
        """One loop over a matrix, which divides to find its place."""
        t, grid = self.pick(["int", "U", "long", "std::size_t"]), outer.with_counter("j", self.m)
        head = f"for ({t} at = {self.pick(['0', '0', 'p'])}; at < {t}(n * m); ++at)"
        place = f"const {t} i = at / m, j = {self.pick(['at % m', 'at - i * m'])};"
        target = self.pick([self.in_plane("j"), self.out.plane.at("at", self.n * self.m)])
        store = self.line(f"{target} = {self.out.plane.type}($x % 1000);", grid)
        return [f"[[parallel]] {head} {{ {place}", store, self.fold(grid) if self.chance(0.3) else "", "}"]

    def filter(self, outer: Scope) -> Parts:
        """A stencil that is written as short loops."""
        reach, source = self.pick([1, 1, 2]), self.pick(outer.inputs)
        pitch, weights = self.m + 2 * reach, self.pick(outer.inputs).read(f"(dy + {reach}) * 5 + dx + {reach}", 25)
        point = source.read(f"(i + dy + {reach}) * {pitch} + j + dx + {reach}", (self.n + 2 * reach) * pitch)
        taps = "".join(f"for (int {d} = -{reach}; {d} <= {reach}; ++{d})" for d in ("dy", "dx"))
        guard = self.pick(["", "", "if (dx != 0 || dy != 0)", "if (int(i) + dy >= 0 && int(j) + dx < m)"])
        keep = f"{self.in_plane('j')} = {self.out.plane.type}(s % 1000);"
        total = statement(f"{taps} {guard} s += {point} * {weights};")
        return [self.marked(0.1), self.header("j", self.m, 0.1), "{ U s = 0;", total, keep, "}"]

    def imperfect(self, outer: Scope) -> Parts:
        """Several loops and statements, which may be split and reordered."""
        parts: Parts = []
        outer = replace(outer, exits=())
        for _ in range(self.pick([2, 2, 3])):
            loops = self.pick([[], ["j"], ["j"], ["j"], ["k", "j"], ["j", "k"]])
            scope, heads = outer, ""
            for v in loops:
                size = self.m if v == "j" else self.p
                if (scope.points * size).fits():
                    heads += self.dependent_header(v, size, scope) if self.chance(0.1) else self.header(v, size, 0.1)
                    scope = scope.with_counter(v, size)
            parts.append(statement(heads, "{", self.effects(scope), "}"))
        return [self.marked(0.1), "{", *parts, "}"]

    def recurrence(self, outer: Scope) -> Parts:
        """The inner loop must stay in order."""
        array, back = self.out.plane, self.pick(["1", "1", "2", "p"])
        earlier = array.as_unsigned(self.in_plane(f"(j - {back})"))
        head = self.pick([f"for (int j = {back}; j < m; ++j)", f"for (int j = m - 1; j >= {back}; --j)"])
        step = f"{self.in_plane('j')} = {array.type}(({earlier} + $x) % 1000);"
        return [self.marked(), head, "{", self.line(step, outer.with_counter("j", self.m), 1), "}"]

    def stepping(self, outer: Scope) -> Parts:
        """Variables that grow by the same amount in each turn of an inner loop, and may wrap."""
        amounts = ["1", "3", "p", "-p", "0x61C88647U", "0x9E3779B97F4A7C15UL", "U(p) * 0x30000000U", "3000000000L"]
        names = [self.name("at") for _ in range(2)]
        starts = "".join(f"{self.pick(INTEGERS)} {name} = {self.pick(['0', 'i', 'p'])};" for name in names)
        steps = [statement(f"{name} {self.pick(['+=', '-='])} {self.pick(amounts)};") for name in names]
        after = outer.with_values(*(f"bits({name})" for name in names * 2))
        grid = after.with_counter("j", self.m)
        keep = statement(f"{self.in_plane('j')} = {self.out.plane.type}(({' + '.join(after.values)}) % 1000);")
        body = self.random.sample([*steps, keep, self.effect(grid)], 4)
        return [self.marked(), "{", starts, self.header("j", self.m), "{", *body, "}", self.effect(after), "}"]

    def scratch(self, outer: Scope) -> Parts:
        """Every iteration fills one array, and then reads it."""
        array, grid = self.out.bins, outer.with_counter("j", self.m)
        if array.holder not in (POINTER, SPAN, VECTOR):
            return self.free(outer)
        others = tuple(each for each in outer.inputs if each is not array and each.holder != CHECKED) or tuple(
            self.inputs
        )
        outer, grid = replace(outer, inputs=others), replace(grid, inputs=others)
        self.out.kinds = [kind.replace("bin", "own") for kind in self.out.kinds]
        before = f"(j > 0 ? {array.read('j - 1', self.m)} : 0)" if self.chance(0.3) else "0"
        fill = self.fill(
            f"for (int j = 0; j < m; ++j) {array.at('j', self.m)} = {array.type}(({before} + $x) % 100);", grid
        )
        places = ["j", "m - 1 - j", "0"] + ["(U(j) * 7 + U(i)) % U(m)"] * array.holder.has_size
        grid = grid.with_values(*(array.read(self.pick(places), self.m) for _ in range(3)))
        keep = statement(f"{self.in_plane('j')} = {self.out.plane.type}({grid.values[-1]} % 1000);")
        return [self.marked(), "{", *fill, self.header("j", self.m), "{", keep, self.effect(grid), "}}"]

    def partial_scratch(self, outer: Scope) -> Parts:
        """Data decides how much of the array an iteration fills and reads."""
        array = self.out.bins
        if array.holder not in (SPAN, VECTOR) or any(each.holder == CHECKED for each in self.inputs):
            return self.scratch(outer)
        outer = replace(outer, inputs=tuple(self.inputs))
        grid, head = outer.with_counter("j", self.m), "for (int j = 0; j < used; ++j)"
        fill = self.fill(f"{head} {array.at('j', self.m)} = {array.type}($x % 100);", grid)
        read = array.read(self.pick(["j", "used - 1 - j", "j / 2"]), self.m)
        keep = f"{head} {self.in_plane('j')} = {self.out.plane.type}({read} % 1000);"
        return [self.marked(), *self.fill("{ const int used = int($l % U(m + 1));", outer), *fill, keep, "}"]

    def private_array(self, outer: Scope) -> Parts:
        """One that may be too large for a stack."""
        length = self.pick([40, 40, 300, 300, 1100])
        fill = self.line(
            f"for (int j = 0; j < 8; ++j) own[j * {length // 8}] = $x;", outer.with_counter("j", as_size(8))
        )
        scope = outer.with_values(*[f"own[{self.leaf(outer)} % 8 * {length // 8}]"] * 3)
        return [self.marked(), f"{{ U own[{length}];", *fill.parts, self.block(scope), "}"]
