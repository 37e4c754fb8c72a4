"""Loops whose iterations may depend on each other."""

from dataclasses import replace

from inner_folds import InnerFolds
from model import Scope, Size
from tree import Parts


class Races(InnerFolds):
    def hidden_race(self, outer: Scope) -> Parts:
        """Iterations 0 and 1 meet, in a way that only the data shows."""
        self.declarations.append("std::vector<U> shared(n + 1);")
        self.shown.append("digest(shared)")
        race = self.pick(
            [
                "shared[clash(order, i)] = U(i) + 1;",
                "shared[i] = shared[clash(order, i)] + 1;",
                "shared[clash(order, i)] = shared[clash(order, i)] * 3 + U(i) + 1;",
                "if (order[i] >= 0) shared[i + 1] = shared[i] + 1;",
            ]
        )
        return ["[[parallel]] for (int i = 0; i < n; ++i) {", race, self.block(outer), "}"]

    def shared_update(self, outer: Scope) -> Parts:
        """Of an element that data picks, in no way that commutes. The answer must be right if data repeats it."""
        array, index = self.out.bins, self.pick(["order[i]", f"{self.pick(self.inputs).read('i', self.n)} % 37"])
        element, mine = array.at("bin", self.n + 37), f"{self.point()} = {self.out.point.type}"
        old = array.as_unsigned(element)
        forms = [
            f"{element} = {array.type}(({old} * 3 + $l) % 1000);",
            f"{mine}({old} % 1000); {element} += 1;",
            f"if ({old} % 3 == $l % 3) {element} = {array.type}(i % 100);",
        ]
        scope = replace(outer, inputs=tuple(self.inputs))
        return [self.marked(), f"{{ const auto bin = {index};", self.line(self.pick(forms), scope), "}"]

    def affine_index(self, scope: Scope) -> tuple[str, Size]:
        text, below = self.pick([("0", self.p * 0), ("1", self.p * 0 + 1), ("p", self.p), ("n", self.n)])
        for v in scope.counters:
            factors = [self.p * 0 + self.pick([1, 1, 2, 3, 40]), self.m, self.m + 1, self.p, self.n]
            factor = self.pick([each for each in factors if (each * v.size).most < 30000])
            term = self.pick([f"{v}"] * 6 + [f"({v.size} - 1 - {v})", "0"])
            text, below = f"{text} + {term} * {factor}", below + factor * v.size
        return text, below + 1

    def dependence(self, outer: Scope) -> Parts:
        """Affine accesses to one array. Unless pcc reports a dependence, the answer must be right."""
        array, scope, inner = self.out.plane, outer, ""
        if self.chance(0.6):
            inner = self.dependent_header("j", self.m, outer) if self.chance(0.2) else self.header("j", self.m, 0.2)
            scope = outer.with_counter("j", self.m)
        place, below = self.affine_index(scope)
        near = (f"{place} + {self.pick(['1', 'p', 'm', 'n', 'n * m'])}", below + self.n * self.m + self.p)
        (to, to_below), (source, source_below) = self.random.sample([(place, below), near, self.affine_index(scope)], 2)
        guard = self.pick(["", "", "", "if (i >= p)", "if (i != 0)", "if (i < 2)", "if (p > 2)"])
        store = (
            f"{guard} {array.at(to, to_below)} = {array.type}(({array.read(source, source_below)} * 3 + $l) % 1000);"
        )
        return [self.marked(0.2), inner, "{", self.line(store, replace(scope, exits=())), "}"]
