"""Nests whose inner loops reduce: rows and columns of a matrix, all pairs, and products."""

from dataclasses import replace

from model import Scope
from nests import Nests
from reductions import FOLDS, SELECTIONS, UNSIGNED, spell
from tree import Node, Parts, statement


class InnerFolds(Nests):
    def inner_folds(self, scope: Scope, term: str) -> tuple[str, Parts, list[str]]:
        """The declarations of some variables, their updates in an inner loop, and their values after it."""
        declarations, updates, values = "", [], []
        for _ in range(self.pick([1, 1, 1, 2])):
            fold, name = self.pick(FOLDS), self.name("s")
            t, update = self.pick(fold.types), self.pick(fold.updates)
            declarations += f"{t} {name} = {self.pick(fold.starts)};"
            if self.chance(0.2):
                update = self.pick(SELECTIONS).replace("#", f"long({scope.counters[-1]})")
                declarations += f"long {name}_at = 0;"
                values.append(f"U({name}_at)")
            updates.append(self.line(spell(update, name, t).replace("$x", f"({term})", 1), scope, 1))
            values.append(f"bits({name})")
        return declarations, [*updates], values

    def rows(self, outer: Scope) -> Parts:
        """A reduction along each row or column, dense or sparse."""
        grid, array, volume = outer.with_counter("j", self.m), self.pick(outer.inputs), self.n * self.m
        head, kind = self.header("j", self.m, 0.15), self.pick(["row", "row", "column", "sparse"])
        term = array.read("j * n + i" if kind == "column" else "i * m + j", volume)
        if kind == "sparse":
            head, grid = "for (int j = starts[i]; j < starts[i + 1]; ++j)", outer.with_counter("j", volume)
            grid = replace(grid, points=volume)
            term = f"{array.read('j', volume)} * {self.pick(outer.inputs).read(f'{array.read(0, 1)} % 7 + j % 9', 16)}"
        declarations, updates, values = self.inner_folds(grid, term + self.pick(["", " * $l", " + $x"]))
        if kind != "sparse" and self.chance(0.25):
            updates.append(self.effect(replace(grid, exits=())))
        keep = self.line(f"{self.point()} = {self.out.point.type}(({' + '.join(values)}) % 1000);", outer)
        after = outer.with_values(*values)
        more: Parts = self.pick(
            [[], [self.effect(after)], [self.header("j", self.m), self.effect(after.with_counter("j", self.m))]]
        )
        return [self.marked(0.1), "{", declarations, head, "{", *updates, "}", keep, statement(*more), "}"]

    def all_pairs(self, outer: Scope) -> Parts:
        """Every iteration goes through the same items, perhaps without its own."""
        grid, array = outer.with_counter("j", self.m), self.pick(outer.inputs)
        theirs = self.pick([array.read("j", self.m), array.read("2 * j + 1", self.m * 2)])
        term = f"({theirs} - {array.read('i', self.n)}) {self.pick('*+^')} {self.pick(outer.inputs).read('j', self.m)}"
        declarations, updates, values = self.inner_folds(replace(grid, inputs=(array,)), term)
        guard = self.pick(["", "", "if (long(j) == long(i)) continue;", "if (long(i) != long(j))"])
        keep = statement(f"{self.point()} = {self.out.point.type}(({' + '.join(values)}) % 1000);")
        more = self.effect(outer.with_values(*values)) if self.chance(0.3) else ""
        head = self.header("j", self.m, 0.1)
        return [self.marked(0.1), "{", declarations, head, "{", guard, "{", *updates, "}}", keep, more, "}"]

    def product(self, outer: Scope) -> Parts:
        n, m, p, target = self.n, self.m, self.p, self.out.plane
        left = self.pick(self.inputs).at(self.pick(["i * p + k", "i * p + k", "k * n + i"]), n * p)
        right = self.pick(self.inputs).at(self.pick(["k * m + j", "j * p + k"]), m * p)
        j = self.pick(
            [self.header("j", m, 0.1)] * 4
            + ["for (int j = int(i); j < m; ++j)", "for (int j = 0; j <= int(i) && j < m; ++j)"]
            + ["for (int j = 0; j < m - int(i); ++j)", self.dependent_header("j", m, outer)]
        )
        k, grid = self.header("k", p, 0.1), outer.with_counter("j", m)
        t, cell = self.pick([target.type, "float", "int"]), self.in_plane("j")
        in_place = self.chance(0.45)
        t = target.type if in_place else t
        if t in (*UNSIGNED, "UC"):  # a negative real has no such value
            left, right = f"int({left})", f"int({right})"
        form = self.pick(["@ * #"] * 3 + ["(@ - #) * (@ - #)"])
        term = form.replace("@", f"{t}({left})").replace("#", f"{t}({right})")
        if in_place:
            start = self.pick(["", f"{cell} = 0;", f"{cell} = {target.type}({target.as_unsigned(cell)} % 8);"])
            if self.chance(0.5):
                return [self.marked(0.1), j, "{", statement(start), k, statement(f"{cell} += {term};"), "}"]
            return [self.marked(0.1), "{", statement(j, "{", start, "}"), k, j, statement(f"{cell} += {term};"), "}"]
        if self.chance(0.5):
            declarations, updates, values = f"{t} s = 1;", list[str | Node]([statement(f"s += {term};")]), ["bits(s)"]
        else:
            both = f"U(int({left}) {self.pick('+*^')} int({right}))"
            declarations, updates, values = self.inner_folds(grid.with_counter("k", p), both)
        keep = statement(f"{cell} = {target.type}(({' + '.join(values)}) % 1000);")
        more = self.effect(grid.with_values(*values)) if self.chance(0.3) else ""
        return [self.marked(0.1), j, "{", declarations, k, "{", *updates, "}", keep, more, "}"]

    def convolution(self, outer: Scope) -> Parts:
        """Filters `i` along a line `j`, over p channels."""
        n, m, p, t = self.n, self.m, self.p, self.pick(["U", "float", "long"])
        taps, shift, step = self.pick([2, 3, 5]), self.pick([0, 1, 2]), self.pick([1, 1, 2])
        place = f"({step} * int(j) + d - {shift})"
        guard, place = self.pick(
            [
                (f"if ({place} >= 0 && {place} < m)", place),
                (f"if ({place} < 0 || {place} >= m) continue; else", place),
                ("", f"std::clamp({place}, 0, m - 1)"),
            ]
        )
        factors = [
            f"{t}({self.pick(self.inputs).read(index, below)} % 16)"
            for index, below in [(f"k * m + {place}", m * p), (f"(i * p + k) * {taps} + d", n * p * taps)]
        ]
        loops = [self.header("k", p, 0.1), f"for (int d = 0; d < {taps}; ++d)"]
        window = " ".join(self.random.sample(loops, 2))
        total = statement(f"{window} {guard} s += {' * '.join(self.random.sample(factors, 2))};")
        keep = statement(f"{self.in_plane('j')} = {self.out.plane.type}(bits(s) % 1000);")
        return [self.marked(0.1), self.header("j", m, 0.1), f"{{ {t} s = 1;", total, keep, "}"]

    def product_and_folds(self, outer: Scope) -> Parts:
        """Each iteration folds its row of a product, which it may keep and go through again."""
        n, m, p, grid = self.n, self.m, self.p, outer.with_counter("j", self.m)
        left, right = self.pick(self.inputs).read("i * p + k", n * p), self.pick(self.inputs).read("j * p + k", m * p)
        dot = f"U dot = 0; {self.header('k', p, 0.1)} dot += {left} {self.pick('*^')} {right};"
        declarations, updates, values = self.inner_folds(replace(grid, exits=()), "dot")
        store = f"{self.in_plane('j')} = {self.out.plane.type}(# % 1000);"
        first = self.pick(["", store.replace("#", "dot"), "row[j % 130] = dot;"])
        again = f"({values[0]} + {'row[j % 130]' if first.startswith('row') else 'U(j)'})"
        columns = self.header("j", m, 0.1)  # the same for both loops, or the second would read what is not set
        second = statement(columns, store.replace("#", again)) if self.chance(0.6) else ""
        keep = statement(f"{self.point()} = {self.out.point.type}(({' + '.join(values)}) % 1000);")
        head = f"{{ U row[130]; {declarations} {columns} {{ {dot} {first}"
        return [self.marked(0.1), head, *updates, "}", second, keep, "}"]

    def row_scan(self, outer: Scope) -> Parts:
        """The inner loop reads what it folds."""
        grid = replace(outer.with_counter("j", self.m), exits=())
        term = self.pick(outer.inputs).read("i * m + j", self.n * self.m)
        declarations, updates, values = self.inner_folds(grid, term)
        total = f"({' + '.join(values)}) % 1000"
        store = statement(f"{self.in_plane('j')} = {self.out.plane.type}(seen + {total});")
        keep = statement(f"{self.point()} = {self.out.point.type}({total});")
        head = f"{{ {declarations} {self.header('j', self.m, 0.1)} {{ const U seen = {self.pick(['0', total])};"
        return [self.marked(0.1), head, *updates, store, "}", keep, "}"]
