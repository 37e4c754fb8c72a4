"""Kernels for pcc::launch."""

from dataclasses import replace

from model import Array, Scope
from statements import Statements
from tree import Node, Parts, statement, value

WAIT = "context.barrier();"
EXCHANGES = [
    f"tile[me] = $x; {WAIT} $v += tile[$l % U(m)]; {WAIT}",
    f"if (me == 0) tile[0] = $x; {WAIT} verdict = tile[0]; {WAIT}",
    f"tile[me] = 0; {WAIT} std::atomic_ref(tile[$l % U(m)]) += $x; {WAIT} $v ^= tile[me]; {WAIT}",
]
SHUFFLES = [
    "$v += context.sub_group_shuffle($x, $x);",
    "if (context.sub_group_id() == verdict % 2) $v += context.sub_group_sum($x);",
]


class Launches(Statements):
    """n groups of m work-items. Barriers stand only where all of a group agree, though pcc cannot always see that."""

    inputs: list[Array]
    results: list[Array]

    def effect(self, scope: Scope) -> Node:
        array = self.results[0]
        mine = array.at("id", self.n * self.m)
        forms = [f"{mine} = {array.type}(({array.as_unsigned(mine)} + $x) % 1000);", "std::atomic_ref(count) += $x;"]
        return self.line(self.pick(forms), scope)

    def common_value(self, common: Scope) -> Node:
        x = self.pick(
            ["U(group)", "U(id / m)", self.inputs[0].read("group", self.n), "U(p)", "verdict", *common.values]
        )
        return value(x, f" + {self.random.randint(0, 3)}")

    def together(self, scope: Scope, common: Scope) -> Node:
        shuffles = all(size % 32 == 0 for size in self.m.values)
        parts: Parts = ["{\n"]
        for _ in range(self.random.randint(2, 3)):
            kind = self.random.random() * (0.65 if common.depth >= 2 else 1)
            test = Node(["(", self.common_value(common), f" % {self.random.randint(2, 3)} == 0)"], "(true)")
            if kind < 0.3:
                parts.append(self.line(self.pick(EXCHANGES + SHUFFLES * shuffles), scope, 1))
            elif kind < 0.55:
                parts.append(self.step(scope))
            elif kind < 0.65:
                parts.append(statement("if ", test, "{", self.effect(scope), f"{self.pick(common.exits)}; }}"))
            elif kind < 0.8:
                first, second = (self.together(scope, common.inside()) for _ in range(2))
                parts.append(statement("if ", test, first, statement("else ", second)))
            else:
                k = self.name("round")
                body = self.together(scope.with_values(k), common.inside("break", "continue", "return").with_values(k))
                parts.append(statement(f"for (U {k} = 0; {k} < ", self.common_value(common), f" % 4; ++{k})", body))
        return Node([*parts, "}"])

    def work_item(self) -> Scope:
        return Scope(tuple(self.inputs)).with_counter("me", self.m).with_counter("group", self.n)

    def groups(self) -> Parts:
        scope = replace(self.work_item(), arrays=("own",), depth=1).with_variable("u").with_variable("v")
        last = self.results[1]
        return [
            "pcc::launch(pcc::grid{n * m}.with_local(m), [&](pcc::kernel_context context) {\n",
            self.pick(["auto tile = context.local_array<U>(m);", "auto tile = context.local_array<U, 64>();"]),
            "\nconst std::size_t id = context.global_id(0), me = context.local_id(0), group = context.group_id(0);\n",
            "U u = U(id), v = 3, verdict = 0, own[12] = {};\n",
            self.together(scope, Scope(exits=("return",))),
            f"{last.at('id', self.n * self.m)} = {last.type}((u * 5 + v + own[1]) % 1000);\n}});",
        ]

    def plain_grid(self) -> Parts:
        """In two dimensions, with groups that need not divide it."""
        local = self.pick(["", "", ".with_local(8, 4)", ".with_local(3, 1)"])
        return [
            f"pcc::launch(pcc::grid{{m, n}}{local}, [&](pcc::kernel_context context) {{\n",
            "const std::size_t me = context.global_id(0), group = context.global_id(1), id = group * m + me;\n",
            self.block(replace(self.work_item(), exits=("return",))),
            "});",
        ]
